//! The jsonschema crate's verdict on a call, before and after.

use std::cell::OnceCell;
use std::rc::Rc;

use jsonschema::error::ValidationErrorKind as Refusal;
use jsonschema::{Draft, Registry, ValidationError, Validator};
use serde_json::Value;

use super::export::{UnknownPolicy, export};
use crate::dialects::Tool;
use crate::diff::{Comparison, Side};

/// How a call must fail, to be the witness of one difference and not of another.
#[derive(Clone, Copy)]
pub(super) enum Blame<'a> {
    /// It carries a parameter that is no longer declared; nothing need reject it.
    Undeclared,
    /// It lacks this required parameter.
    Missing(&'a str),
    /// The value itself is refused.
    Value,
    /// The value, or anything in it, is refused.
    Inside,
}

/// A schema that is compiled when it is first used: the new one is not, for a removed or renamed parameter.
struct Exported {
    schema: Value,
    asserts_formats: bool,
    validator: OnceCell<Option<Validator>>,
}

impl Exported {
    /// Reuses `previous` if it has the same schema, as when many tools have the same parameters.
    fn new(schema: Value, asserts_formats: bool, previous: Option<&Rc<Self>>) -> Rc<Self> {
        let same = previous.filter(|previous| previous.schema == schema).cloned();
        same.unwrap_or_else(|| Rc::new(Self { schema, asserts_formats, validator: OnceCell::new() }))
    }

    fn validator(&self) -> Option<&Validator> {
        self.validator.get_or_init(|| compile(&self.schema, self.asserts_formats)).as_ref()
    }
}

pub(super) struct CallValidator {
    old: Rc<Exported>,
    new: Rc<Exported>,
    /// A schema that names its draft is also held to that draft, as it is written.
    as_written: [Option<Validator>; 2],
}

/// Compiles a schema that is known to be valid in 2020-12. jsonschema checks a root against its meta-schema, which is
/// slow for 2020-12. So the root given to it is a draft 4 `$ref` to the schema.
pub fn compile(schema: &Value, asserts_formats: bool) -> Option<Validator> {
    const URI: &str = "json-schema:///tool";
    debug_assert!(jsonschema::draft202012::meta::is_valid(schema), "{schema}");
    let resource = Draft::Draft202012.create_resource_ref(schema);
    let registry = Registry::new().add(URI, resource).ok()?.prepare().ok()?;
    let options = jsonschema::draft4::options().offline().with_registry(&registry);
    options.should_validate_formats(asserts_formats).build(&serde_json::json!({"$ref": URI})).ok()
}

/// Takes every call that the tool may take: parts that are not known, and formats, refuse nothing.
pub fn lenient_validator(side: &Side, tool: &Tool) -> Option<Validator> {
    let mut budget = usize::MAX;
    compile(&export(side, tool, UnknownPolicy::Accepts, &mut budget)?, false)
}

/// A validator for the tool's schema exactly as the file has it, if its `$schema` names an earlier draft.
fn as_written(side: &Side, tool: &Tool) -> Option<Validator> {
    let node = side.node(side.contract(tool).input_node?);
    node.str("$schema").filter(|draft| !draft.contains("2020-12"))?;
    jsonschema::options().offline().should_validate_formats(false).build(&node.to_value()).ok()
}

impl CallValidator {
    pub fn new(
        comparison: &Comparison,
        [old, new]: [&Tool; 2],
        previous: Option<&Self>,
        budget: &mut usize,
    ) -> Option<Self> {
        let old_schema = export(&comparison.old, old, UnknownPolicy::Rejects, budget)?;
        let new_schema = export(&comparison.new, new, UnknownPolicy::Accepts, budget)?;
        let validator = Self {
            // Validators differ on formats, so a witness has to hold for both kinds.
            old: Exported::new(old_schema, true, previous.map(|previous| &previous.old)),
            new: Exported::new(new_schema, false, previous.map(|previous| &previous.new)),
            as_written: [as_written(&comparison.old, old), as_written(&comparison.new, new)],
        };
        validator.old.validator().is_some().then_some(validator)
    }

    /// Whether the old schema took the call.
    pub fn accepted(&self, call: &Value) -> bool {
        self.old.validator().is_some_and(|old| old.is_valid(call))
            && self.as_written[0].as_ref().is_none_or(|old| old.is_valid(call))
    }

    /// Whether the new schema refuses the call in the way that `blame` says, at the JSON pointer `pointer`.
    pub fn fails_now(&self, call: &Value, pointer: &str, blame: Blame<'_>) -> bool {
        if let Blame::Undeclared = blame {
            return true;
        }
        let Some(new) = self.new.validator() else { return false };
        !new.is_valid(call)
            && new.iter_errors(call).any(|error| is_to_blame(&error, pointer, blame))
            && self.as_written[1].as_ref().is_none_or(|new| !new.is_valid(call))
    }
}

fn is_under(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn is_to_blame(error: &ValidationError<'_>, pointer: &str, blame: Blame<'_>) -> bool {
    let at = error.instance_path().as_str();
    match (error.kind(), blame) {
        (Refusal::BacktrackLimitExceeded { .. }, _) => false,
        (Refusal::AnyOf { context } | Refusal::OneOfNotValid { context }, _) if is_under(pointer, at) => {
            context.iter().flatten().any(|inner| is_to_blame(inner, pointer, blame))
        }
        // These name the parent of the value that they reject.
        (Refusal::UnevaluatedProperties { .. } | Refusal::UnevaluatedItems { .. }, _) => {
            is_under(pointer, at)
        }
        (Refusal::Required { property }, Blame::Missing(name)) => at == pointer && property == name,
        (Refusal::Required { .. }, Blame::Value) | (_, Blame::Missing(_)) => false,
        (Refusal::FalseSchema, _) | (_, Blame::Inside) => is_under(at, pointer),
        _ => at == pointer,
    }
}
