//! What else an edit did to a tool, as far as that explains a change of its descriptions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::judge::Context;
use super::lexicon::stem;
use super::texts::texts_under;
use super::values::{Kind, Stated};
use crate::diff::{Comparison, Difference, Step};
use crate::rules::Rule;

/// An order is looked for in no more than this many other descriptions of its tool.
const MAX_TEXTS: usize = 200;

/// The tools that left the file or were renamed. Names are in lower case.
#[derive(Default)]
pub struct FileChanges {
    gone: FxHashSet<String>,
    renamed: FxHashSet<String>,
}

impl FileChanges {
    pub fn new(comparison: &Comparison, differences: &[Difference]) -> Self {
        let [old, new] = [&comparison.old, &comparison.new].map(|side| {
            side.file.tools.iter().map(|tool| side.name_of(tool).to_lowercase()).collect::<FxHashSet<_>>()
        });
        let renames = differences.iter().filter(|difference| difference.fact.rule == Rule::ToolRenamed);
        Self { gone: &old - &new, renamed: renames.flat_map(both_names).map(|name| stem(&name)).collect() }
    }
}

fn both_names(rename: &Difference) -> impl Iterator<Item = String> {
    let names = ["old_name", "new_name"].into_iter();
    names.filter_map(|key| Some(rename.fact.details.get(key)?.as_str()?.to_lowercase()))
}

/// The differences of one tool's input. Names are in lower case.
#[derive(Default)]
pub struct ToolChanges<'d> {
    gone: FxHashSet<String>,
    added: FxHashSet<String>,
    renamed: FxHashSet<String>,
    /// By the parameter's path, less any `[]` at its end.
    by_param: FxHashMap<String, Vec<&'d Difference>>,
}

impl<'d> ToolChanges<'d> {
    pub fn new(differences: &'d [Difference]) -> Self {
        let mut changes = Self::default();
        for difference in differences.iter().filter(|difference| !difference.in_output) {
            let Some(param) = difference.param() else { continue };
            match difference.fact.rule {
                Rule::ParamRemoved => changes.gone.extend(own_name(difference)),
                Rule::OptionalParamAdded | Rule::RequiredParamAdded => {
                    changes.added.extend(own_name(difference))
                }
                Rule::ParamRenamed => {
                    changes.renamed.extend(both_names(difference).map(|name| stem(&name)));
                    changes.gone.extend(own_name(difference));
                }
                Rule::DescriptionEdited => {}
                _ => changes
                    .by_param
                    .entry(param.trim_end_matches("[]").to_owned())
                    .or_default()
                    .push(difference),
            }
        }
        changes
    }
}

fn own_name(difference: &Difference) -> Option<String> {
    match difference.steps().last()? {
        Step::Name(name) => Some(name.to_lowercase()),
        _ => None,
    }
}

/// The context of one edited description.
pub struct Surroundings<'a> {
    pub comparison: &'a Comparison,
    pub file: &'a FileChanges,
    pub tool: &'a ToolChanges<'a>,
    pub edited: &'a Difference,
}

impl Surroundings<'_> {
    /// The differences of the described parameter; for the tool's own description, those of all.
    fn differences(&self) -> Vec<&Difference> {
        match self.edited.param() {
            Some(param) => self.tool.by_param.get(param.trim_end_matches("[]")).cloned().unwrap_or_default(),
            None => self.tool.by_param.values().flatten().copied().collect(),
        }
    }
}

impl Context for Surroundings<'_> {
    fn is_gone(&self, name: &str) -> bool {
        let is_own = || own_name(self.edited).as_deref() == Some(name);
        (self.tool.gone.contains(name) && !is_own()) || self.file.gone.contains(name)
    }

    fn is_new_parameter(&self, name: &str) -> bool {
        self.tool.added.contains(name)
    }

    fn is_renamed(&self, stem: &str) -> bool {
        self.tool.renamed.contains(stem) || self.file.renamed.contains(stem)
    }

    fn turned(&self, optional: bool) -> Vec<String> {
        let rule = if optional { Rule::ParamNowOptional } else { Rule::ParamNowRequired };
        let turned = self.differences().into_iter().filter(|difference| difference.fact.rule == rule);
        let names: Vec<String> = turned.filter_map(own_name).collect();
        let own = self.edited.param().filter(|_| !names.is_empty()).map(|_| String::new());
        let parts = names.iter().flat_map(|name| name.split('_').chain([name.as_str()]));
        parts.map(stem).chain(own).collect()
    }

    fn other_texts(&self, in_new: bool) -> Vec<&str> {
        let (side, tool) = match in_new {
            true => (&self.comparison.new, self.edited.new_tool),
            false => (&self.comparison.old, self.edited.old_tool),
        };
        let Some(contract) = tool.map(|tool| side.contract(&tool)) else { return Vec::new() };
        if !self.edited.path.is_empty() {
            return contract.notes.descriptions.iter().map(|&id| side.node(id).text()).collect();
        }
        let described = texts_under(side, contract.input, "").into_iter().filter(|text| !text.is_name);
        described.take(MAX_TEXTS).map(|text| text.node.text()).collect()
    }

    fn schema_says(&self, old: &Stated, new: &Stated) -> bool {
        let is_own = self.edited.param().is_some();
        self.differences().into_iter().any(|difference| {
            let fact = &difference.fact;
            let shows = |value: &serde_json::Value, stated: &Stated| {
                let text = value.to_string().to_lowercase();
                let mut parts = text.split(|c: char| !c.is_alphanumeric() && !".-_".contains(c));
                parts.any(|part| part.trim_end_matches(".0") == stated.value)
                    || text.contains(&format!("\"{}\"", stated.value))
            };
            let shows_either = || shows(&fact.before, old) || shows(&fact.after, new);
            match (old.kind, fact.rule) {
                (Kind::Default, Rule::DefaultChanged) => is_own || shows_either(),
                (Kind::Maximum | Kind::Minimum, Rule::ConstraintTightened | Rule::ConstraintRelaxed) => {
                    shows_either()
                }
                (Kind::Choice, Rule::EnumNarrowed) => is_own || shows(&fact.before, old),
                (Kind::Choice | Kind::Format(_), Rule::TypeChanged) => is_own,
                (Kind::Format(_), Rule::ConstraintTightened) => {
                    is_own && ["format", "pattern"].iter().any(|key| fact.changes_keyword(key))
                }
                _ => false,
            }
        })
    }
}
