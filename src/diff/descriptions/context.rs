//! What else changed in a tool and its file, as far as that explains the edit of a description.
//!
//! An order that leaves with the parameter that it names is no second problem, and neither is a stated default that
//! follows the schema's. All names here are in lower case.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::clauses::Stems;
use super::lexicon::stem;
use super::texts::texts_under;
use super::values::{StatedValue, ValueKind};
use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Side, Step};
use crate::rules::Rule;

/// An order is looked for in no more than this many other descriptions of its tool.
const MAX_OTHER_DESCRIPTIONS: usize = 200;

/// The tools that left the file or were renamed.
pub struct FileChanges {
    gone: FxHashSet<String>,
    /// The stems of old and new names.
    renamed: FxHashSet<String>,
}

impl FileChanges {
    pub fn new(comparison: &Comparison, differences: &[Difference]) -> Self {
        let gone = &tool_names(&comparison.old) - &tool_names(&comparison.new);
        let renames = differences.iter().filter(|difference| difference.fact.rule == Rule::ToolRenamed);
        Self { gone, renamed: renames.flat_map(stems_of_both_names).collect() }
    }
}

/// The differences of one tool's input.
#[derive(Default)]
pub struct ToolChanges<'d> {
    gone: FxHashSet<String>,
    added: FxHashSet<String>,
    /// The stems of old and new names.
    renamed: FxHashSet<String>,
    /// The other differences, by the parameter's path without any `[]` at its end.
    by_param: FxHashMap<String, Vec<&'d Difference>>,
    /// The paths that gained `deprecated: true`. `None` is the tool itself.
    deprecated: FxHashSet<Option<String>>,
}

impl<'d> ToolChanges<'d> {
    pub fn new(differences: &'d [Difference]) -> Self {
        let mut changes = Self::default();
        for difference in differences {
            if difference.fact.rule == Rule::MarkedDeprecated {
                changes.deprecated.insert(difference.param());
            }
            if difference.in_output {
                continue;
            }
            let Some(path) = difference.param() else { continue };
            match difference.fact.rule {
                Rule::ParamRemoved => changes.gone.extend(param_name(difference)),
                Rule::OptionalParamAdded | Rule::RequiredParamAdded => {
                    changes.added.extend(param_name(difference))
                }
                Rule::ParamRenamed => {
                    changes.renamed.extend(stems_of_both_names(difference));
                    changes.gone.extend(param_name(difference));
                }
                Rule::DescriptionEdited => {}
                _ => {
                    let path = path.trim_end_matches("[]").to_owned();
                    changes.by_param.entry(path).or_default().push(difference);
                }
            }
        }
        changes
    }
}

/// Some parameters, in the form in which an order may name them.
#[derive(Default)]
pub struct ParamNames {
    /// Of their whole names, and of the parts between underscores.
    pub stems: Stems,
    /// Whether the parameter whose description was edited is one of them.
    pub has_described_param: bool,
}

pub struct EditContext<'a> {
    pub comparison: &'a Comparison,
    pub file: &'a FileChanges,
    pub tool: &'a ToolChanges<'a>,
    /// The `description-edited` that is being judged.
    pub edited: &'a Difference,
}

impl<'a> EditContext<'a> {
    /// Whether a tool or another parameter of this name was removed or renamed.
    pub fn is_gone(&self, name: &str) -> bool {
        self.file.gone.contains(name)
            || (self.tool.gone.contains(name) && param_name(self.edited).as_deref() != Some(name))
    }

    pub fn is_new_parameter(&self, name: &str) -> bool {
        self.tool.added.contains(name)
    }

    pub fn is_stem_of_renamed(&self, stem: &str) -> bool {
        self.tool.renamed.contains(stem) || self.file.renamed.contains(stem)
    }

    pub fn has_new_deprecated_flag(&self) -> bool {
        self.tool.deprecated.contains(&self.edited.param())
    }

    pub fn params_made_optional(&self) -> ParamNames {
        self.params_with(Rule::ParamNowOptional)
    }

    pub fn params_made_required(&self) -> ParamNames {
        self.params_with(Rule::ParamNowRequired)
    }

    fn params_with(&self, rule: Rule) -> ParamNames {
        let mut params = ParamNames::default();
        for difference in self.schema_differences() {
            if difference.fact.rule == rule
                && let Some(name) = param_name(difference)
            {
                params.stems.insert(stem(&name));
                params.stems.extend(name.split('_').map(stem));
                params.has_described_param = self.edited.param().is_some();
            }
        }
        params
    }

    /// The differences of the described parameter. For the tool's description, those of all its parameters.
    fn schema_differences(&self) -> Vec<&'a Difference> {
        match self.edited.param() {
            Some(path) => self.tool.by_param.get(path.trim_end_matches("[]")).cloned().unwrap_or_default(),
            None => self.tool.by_param.values().flatten().copied().collect(),
        }
    }

    pub fn other_old_descriptions(&self) -> Vec<&'a str> {
        self.other_descriptions(&self.comparison.old, self.edited.old_tool)
    }

    pub fn other_new_descriptions(&self) -> Vec<&'a str> {
        self.other_descriptions(&self.comparison.new, self.edited.new_tool)
    }

    /// Where an order may move: from a parameter's description to the tool's, and from the tool's to any parameter's.
    fn other_descriptions(&self, side: &'a Side, tool: Option<Tool>) -> Vec<&'a str> {
        let Some(tool) = tool else { return Vec::new() };
        let contract = side.contract(&tool);
        if !self.edited.path.is_empty() {
            return contract.notes.descriptions.iter().map(|&id| side.node(id).text()).collect();
        }
        let descriptions = texts_under(side, contract.input, "").into_iter().filter(|text| !text.is_name);
        descriptions.take(MAX_OTHER_DESCRIPTIONS).map(|text| text.node.text()).collect()
    }

    /// Whether a difference of the schema already reports this change of a value.
    pub fn is_reported_by_schema(&self, old: &StatedValue, new: &StatedValue) -> bool {
        // The differences of a described parameter are all about it. A tool's must show the value itself.
        let describes_param = self.edited.param().is_some();
        self.schema_differences().into_iter().any(|difference| {
            let fact = &difference.fact;
            match (old.kind, fact.rule) {
                (ValueKind::Default, Rule::DefaultChanged) => {
                    describes_param || holds_value(&fact.before, old) || holds_value(&fact.after, new)
                }
                (
                    ValueKind::Maximum | ValueKind::Minimum,
                    Rule::ConstraintTightened | Rule::ConstraintRelaxed,
                ) => holds_value(&fact.before, old) || holds_value(&fact.after, new),
                (ValueKind::Choice, Rule::EnumNarrowed) => describes_param || holds_value(&fact.before, old),
                (ValueKind::Choice | ValueKind::Format(_), Rule::TypeChanged) => describes_param,
                (ValueKind::Format(_), Rule::ConstraintTightened) => {
                    describes_param && (fact.changes_keyword("format") || fact.changes_keyword("pattern"))
                }
                _ => false,
            }
        })
    }
}

/// Whether the stated value stands anywhere in a JSON value.
fn holds_value(json: &Value, stated: &StatedValue) -> bool {
    let text = json.to_string().to_lowercase();
    let mut tokens = text.split(|c: char| !c.is_alphanumeric() && !".-_".contains(c));
    tokens.any(|token| token.trim_end_matches(".0") == stated.value)
        || text.contains(&format!("\"{}\"", stated.value))
}

fn tool_names(side: &Side) -> FxHashSet<String> {
    side.file.tools.iter().map(|tool| side.name_of(tool).to_lowercase()).collect()
}

fn stems_of_both_names(rename: &Difference) -> impl Iterator<Item = String> {
    let names = ["old_name", "new_name"].into_iter().filter_map(|key| rename.fact.details.get(key)?.as_str());
    names.map(|name| stem(&name.to_lowercase()))
}

/// The last name of the difference's path.
fn param_name(difference: &Difference) -> Option<String> {
    match difference.steps().last()? {
        Step::Name(name) => Some(name.to_lowercase()),
        _ => None,
    }
}
