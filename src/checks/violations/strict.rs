//! OpenAI's strict mode has one way to write a tool: every object is closed, and an optional parameter is
//! required and allows null. Differences are reread for what they mean there.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::in_force::is_openai_strict;
use crate::contract::{Schema, SchemaId, Types};
use crate::diff::{Comparison, Difference, Fact, Step, Undo, Wording};
use crate::rules::Rule;
use crate::settings::FileSettings;

/// What a difference means in strict mode.
enum Meaning {
    /// The same as anywhere else.
    Usual,
    NoChange,
    OptionalParamAdded,
    NowOptional,
    NowRequired,
}

/// On which sides the tool is strict.
#[derive(Clone, Copy)]
struct Strictness {
    old: bool,
    new: bool,
}

/// `None` if the difference is only strict mode's way to write the same tool.
pub fn reread_strict(
    comparison: &Comparison,
    settings: &FileSettings,
    mut difference: Difference,
) -> Option<Difference> {
    let (Some(old), Some(new), false) = (difference.old_tool, difference.new_tool, difference.in_output)
    else {
        return Some(difference);
    };
    if old.primitive.is_prompt_or_resource() {
        return Some(difference);
    }
    let strict = Strictness {
        old: is_openai_strict(&comparison.old, &old, settings),
        new: is_openai_strict(&comparison.new, &new, settings),
    };
    if !strict.old && !strict.new {
        return Some(difference);
    }
    match meaning(comparison, &difference, strict) {
        Meaning::Usual => {}
        Meaning::NoChange => return None,
        Meaning::OptionalParamAdded => {
            let fact = reword(&mut difference, Rule::OptionalParamAdded, "added (optional: it allows null)");
            fact.details.insert("required".to_owned(), false.into());
        }
        Meaning::NowOptional => {
            let fact =
                reword(&mut difference, Rule::ParamNowOptional, "is no longer required: it allows null");
            set_status(fact, "required", "optional");
        }
        Meaning::NowRequired => {
            let fact =
                reword(&mut difference, Rule::ParamNowRequired, "is now required: it no longer allows null");
            set_status(fact, "optional", "required");
        }
    }
    Some(difference)
}

fn reword<'d>(difference: &'d mut Difference, rule: Rule, predicate: &str) -> &'d mut Fact {
    let fact = Arc::make_mut(&mut difference.fact);
    fact.rule = rule;
    fact.wording = Wording::Subject(predicate.to_owned());
    fact.note = None;
    fact
}

fn set_status(fact: &mut Fact, before: &str, after: &str) {
    fact.before = before.into();
    fact.after = after.into();
    fact.details.clear();
}

fn meaning(comparison: &Comparison, difference: &Difference, strict: Strictness) -> Meaning {
    let fact = &difference.fact;
    let (was_nullable, is_nullable) = match fact.undo.first() {
        Some(Undo::Param { old, new, .. }) => (
            old.as_ref().is_some_and(|old| allows_null(&comparison.old.schemas.get(old.schema))),
            new.as_ref().is_some_and(|new| allows_null(&comparison.new.schemas.get(new.schema))),
        ),
        _ => (false, false),
    };
    match fact.rule {
        Rule::RequiredParamAdded if strict.new && is_nullable => Meaning::OptionalParamAdded,
        Rule::ParamNowRequired if strict.new && is_nullable => Meaning::NoChange,
        Rule::ParamNowOptional if strict.old && was_nullable => Meaning::NoChange,
        Rule::ObjectClosed if strict.new && !was_a_map(fact) => Meaning::NoChange,
        Rule::ConstraintRelaxed if strict.old && only_opens_object(fact) => Meaning::NoChange,
        Rule::TypeWidened | Rule::TypeChanged | Rule::EnumBroadened | Rule::EnumNarrowed => {
            meaning_of_null(comparison, difference, strict).unwrap_or(Meaning::Usual)
        }
        _ => Meaning::Usual,
    }
}

/// Whether the old object had a schema for its undeclared keys. Closing it takes those values away.
fn was_a_map(fact: &Fact) -> bool {
    fact.shapes.as_ref().is_some_and(|[old, _]| old.rest != SchemaId::ANY)
}

fn only_opens_object(fact: &Fact) -> bool {
    fact.before.as_object().is_some_and(|keywords| keywords.keys().eq(["additionalProperties"]))
}

/// `None` unless the difference is a parameter that gained or lost null, and nothing else.
fn meaning_of_null(comparison: &Comparison, difference: &Difference, strict: Strictness) -> Option<Meaning> {
    let [.., object, parameter] = &difference.path[..] else { return None };
    let (Step::Name(name), old_object) = parameter.step.as_ref()? else { return None };
    let old = comparison.old.schemas.get(parameter.old);
    let new = comparison.new.schemas.get(parameter.new);
    let is_about_type = matches!(difference.fact.rule, Rule::TypeWidened | Rule::TypeChanged);
    let differs_only_in_null = if is_about_type {
        old.types() - Types::NULL == new.types() - Types::NULL
    } else {
        enum_without_null(&old) == enum_without_null(&new)
    };
    if !differs_only_in_null {
        return None;
    }
    let was_required = old_object.property(name)?.required;
    let new_object = comparison.new.schemas.get(object.new);
    let mut new_properties = new_object.shapes.iter().flat_map(|shape| &shape.properties);
    let is_required = new_properties.find(|property| property.schema == parameter.new)?.required;

    // Where both the type and the enum change, only the difference of the type is reported.
    let is_reported = was_required && is_required && (is_about_type || old.types() == new.types());
    let new_status = match (allows_null(&old), allows_null(&new)) {
        (false, true) if strict.new && is_required => Meaning::NowOptional,
        (true, false) if strict.old && was_required => Meaning::NowRequired,
        _ => return None,
    };
    Some(if is_reported { new_status } else { Meaning::NoChange })
}

fn allows_null(schema: &Schema) -> bool {
    schema.types() != Types::ANY && schema.shapes.iter().any(|shape| shape.live_types().meets(Types::NULL))
}

/// `None` if some branch takes any value of its type.
fn enum_without_null(schema: &Schema) -> Option<FxHashSet<&str>> {
    let mut keys = FxHashSet::default();
    for shape in schema.shapes.iter().filter(|shape| shape.types != Types::NULL) {
        let values = shape.values.as_ref()?.iter().filter(|allowed| !allowed.value.is_null());
        keys.extend(values.map(|allowed| allowed.key.as_str()));
    }
    Some(keys)
}
