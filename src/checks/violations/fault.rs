//! One thing that is wrong with one version of a tool.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::rows::Row;
use super::subschema::Subschema;
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};
use crate::text::{FileRange, clip};

/// The one right way to mend a fault. Each acts on the schema and the keyword that the fault names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Repair {
    /// Gives the keyword this value.
    Set(Value),
    Remove,
    /// Gives the keyword another name.
    Respell(&'static str),
    /// Puts a value in place of a scalar.
    Replace(NodeId, Value),
    /// Takes an item out of a list.
    Unlist(NodeId),
    /// Lists the parameter in this object's `required`, and lets it be null.
    RequireNullable(NodeId),
    /// Lists the parameter in this object's `required`, in place of its `required: true`.
    RequireInParent(NodeId),
    /// Writes `const: x` as `enum: [x]`.
    ConstAsEnum,
    /// Writes `[T, "null"]` as `T` with `nullable: true`.
    NullAsFlag,
    /// Writes draft 4's exclusive flag as a bound.
    ExclusiveAsNumber,
}

/// Tells a fault from others of the same row and keyword.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Detail {
    None,
    /// The value at fault, as text.
    Value(String),
    /// The `syntax::Kind` of a value that should be a schema.
    Kind(u8),
    QuotedNumber,
    QuotedBoolean,
    Collection {
        is_map: bool,
        is_empty: bool,
    },
    /// Which of a row's several conditions is not met.
    Condition(usize),
}

/// Equal for the same fault in two versions of a schema.
#[derive(PartialEq, Eq, Hash)]
pub struct FaultKind<'t> {
    rule: Rule,
    row: Option<&'static str>,
    keyword: &'t str,
    detail: Detail,
}

pub struct Fault<'t> {
    pub rule: Rule,
    /// The row of a provider that it breaks.
    pub row: Option<&'static Row>,
    /// The index of its subschema. `None` for the tool itself, and for a parameter in a dialect's own syntax.
    pub subschema: Option<usize>,
    /// The parameter that it is about, if that has no subschema.
    pub name: Option<String>,
    /// The schema, parameter or tool that has the keyword, or lacks it.
    pub holder: Node<'t>,
    /// Empty for a fault of the whole holder.
    pub keyword: &'t str,
    pub detail: Detail,
    pub range: FileRange,
    /// Words that follow the name of the schema or the parameter. For the tool itself, they stand alone.
    pub problem: String,
    pub repair: Option<Repair>,
}

impl<'t> Fault<'t> {
    /// A fault of a tool or of a parameter's entry. It points at the keyword's value, or else at the holder.
    pub fn on(holder: Node<'t>, keyword: &'t str, problem: impl Into<String>) -> Self {
        let range = match holder.entry(keyword) {
            Some(value) => value.target().value_range(),
            None => holder.label_range(),
        };
        Self {
            rule: Rule::ProviderRejects,
            row: None,
            subschema: None,
            name: None,
            holder,
            keyword,
            detail: Detail::None,
            range,
            problem: problem.into(),
            repair: None,
        }
    }

    pub fn in_schema(schema: &Subschema<'t>, keyword: &'t str, problem: impl Into<String>) -> Self {
        let holder = match schema.parts().find(|(part, _)| part.entry(keyword).is_some()) {
            Some((part, _)) => part,
            None if keyword.is_empty() => schema.node,
            None => schema.content(),
        };
        Self { subschema: Some(schema.index), ..Self::on(holder, keyword, problem) }
    }

    pub fn pointing_at(self, node: Node<'_>) -> Self {
        Self { range: node.value_range(), ..self }
    }

    /// Points at the keyword, and not at its value.
    pub fn pointing_at_key(self) -> Self {
        Self { range: self.holder.entry(self.keyword).map_or(self.range, Node::label_range), ..self }
    }

    pub fn about_value(self, value: impl Into<String>) -> Self {
        Self { detail: Detail::Value(value.into()), ..self }
    }

    pub fn repaired_by(self, repair: impl Into<Option<Repair>>) -> Self {
        Self { repair: repair.into(), ..self }
    }

    pub fn kind(&self) -> FaultKind<'t> {
        FaultKind {
            rule: self.rule,
            row: self.row.map(|row| row.id),
            keyword: self.keyword,
            detail: self.detail.clone(),
        }
    }
}

/// What no draft allows is reported as `invalid-schema` alone, though a provider refuses it too.
pub fn drop_repeats(faults: &mut Vec<Fault<'_>>) {
    let invalid = faults.iter().filter(|fault| fault.rule == Rule::InvalidSchema);
    let invalid: FxHashSet<_> = invalid.map(|fault| (fault.subschema, fault.keyword)).collect();
    faults.retain(|fault| {
        let is_invalid =
            invalid.contains(&(fault.subschema, fault.keyword)) || invalid.contains(&(fault.subschema, ""));
        fault.row.is_none() || !is_invalid
    });
}

/// A user's text, in a message.
pub fn quoted(text: &str) -> String {
    format!("`{}`", clip(text, 60))
}

/// A value, in a message.
pub fn shown(value: Node<'_>) -> String {
    clip(&value.to_value().to_string(), 60)
}
