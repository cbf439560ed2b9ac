//! One thing that is wrong with one version of a tool.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::place::Place;
use super::rows::Row;
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};
use crate::text::{FileRange, clip};

/// The one right way to mend a fault. Each is about the fault's own schema and keyword.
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
    /// Lists the parameter in this object's `required`, in place of its own flag.
    RequireInParent(NodeId),
    ConstAsEnum,
    /// Writes `[T, "null"]` as `T` with `nullable: true`.
    NullAsFlag,
    /// Writes draft 4's exclusive flag as a bound.
    ExclusiveAsNumber,
}

pub struct Fault<'t> {
    pub rule: Rule,
    pub row: Option<&'static Row>,
    /// `None` for the tool itself, and for a parameter in a dialect's own syntax.
    pub place: Option<usize>,
    /// The parameter that it is about, if that has no place.
    pub name: Option<String>,
    /// The schema, parameter or tool that has the keyword, or lacks it.
    pub holder: Node<'t>,
    pub keyword: &'t str,
    /// With the row and the keyword, it tells this fault from another at the same place.
    pub detail: String,
    pub range: FileRange,
    /// Follows the name of the place or the parameter; for the tool itself, it stands alone.
    pub problem: String,
    pub repair: Option<Repair>,
}

impl<'t> Fault<'t> {
    /// Points at the keyword's value, or else at the holder.
    pub fn on(holder: Node<'t>, keyword: &'t str, problem: impl Into<String>) -> Self {
        let value = holder.entry(keyword).map(|value| value.target().value_range());
        Self {
            rule: Rule::ProviderRejects,
            row: None,
            place: None,
            name: None,
            holder,
            keyword,
            detail: String::new(),
            range: value.unwrap_or_else(|| holder.label_range()),
            problem: problem.into(),
            repair: None,
        }
    }

    pub fn at(index: usize, place: &Place<'t>, keyword: &'t str, problem: impl Into<String>) -> Self {
        let stating = place.parts().map(|part| part.0).find(|part| part.entry(keyword).is_some());
        let holder = stating.unwrap_or(if keyword.is_empty() { place.node } else { place.content() });
        Self { place: Some(index), ..Self::on(holder, keyword, problem) }
    }

    pub fn pointing_at(self, node: Node<'_>) -> Self {
        Self { range: node.value_range(), ..self }
    }

    /// Points at the keyword, and not at its value.
    pub fn on_key(self) -> Self {
        Self { range: self.holder.entry(self.keyword).map_or(self.range, Node::label_range), ..self }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn repaired_by(self, repair: impl Into<Option<Repair>>) -> Self {
        Self { repair: repair.into(), ..self }
    }

    /// Equal for the same fault in two versions of a place.
    pub fn kind(&self) -> (Rule, &'static str, &'t str, &str) {
        (self.rule, self.row.map_or("", |row| row.id), self.keyword, &self.detail)
    }
}

/// What no draft allows is `invalid-schema` alone, though a provider refuses it too.
pub fn drop_repeats(faults: &mut Vec<Fault<'_>>) {
    let invalid = faults.iter().filter(|fault| fault.rule == Rule::InvalidSchema);
    let invalid = FxHashSet::from_iter(invalid.map(|fault| (fault.place, fault.keyword)));
    faults.retain(|fault| {
        fault.row.is_none()
            || ![fault.keyword, ""].iter().any(|keyword| invalid.contains(&(fault.place, keyword)))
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
