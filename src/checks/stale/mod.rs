//! `stale-reference`: names that a change took away and that prompts, lists, code or recorded calls still use.

mod allow_lists;
mod baseline_lines;
mod copies_of_code;
mod failing_calls;
mod interim_names;
mod lost_values;
mod namesakes;
mod own_file;
mod registrations;
mod repository;
mod source_code;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use self::allow_lists::check_allow_lists;
pub(super) use self::own_file::check_own_file;
pub(super) use self::repository::check_repository;
use super::{Cause, Context, FileAnalysis, Finding};
use crate::acceptance::Target;
use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Fact, Step, Undo, Wording, dotted};
use crate::index::{Mention, MentionKind, Symbol};
use crate::rules::Rule;
use crate::text::clip;

/// A tool or a parameter whose name is gone, by a removal or a rename.
#[derive(Clone)]
pub struct Gone {
    /// With the name that the baseline has.
    symbol: Symbol,
    /// `None` if it was removed.
    new_name: Option<String>,
    /// A name that it had after the baseline and before `new_name`. That one is then searched for.
    interim_name: Option<String>,
    /// The position of its comparison in the analysis.
    comparison: usize,
    old_tool: Tool,
    new_tool: Option<Tool>,
}

/// The cause of a `stale-reference` finding.
#[derive(Clone)]
pub struct Stale {
    pub mention: Mention,
    /// Its text, with the stale name and the new one as its values.
    pub fact: Arc<Fact>,
    /// Whether only the search of the repository finds it.
    pub is_from_search: bool,
}

fn takes_a_name_away(rule: Rule) -> bool {
    matches!(rule, Rule::ToolRemoved | Rule::ToolRenamed | Rule::ParamRemoved | Rule::ParamRenamed)
}

fn stale_target(tool: &str, path: &[Step]) -> Target {
    let param = if path.is_empty() { None } else { Some(dotted(path.iter())) };
    Target { rule: Rule::StaleReference, tool: tool.to_owned(), param }
}

impl Gone {
    /// `position` is that of `comparison` in the analysis.
    pub(super) fn of(position: usize, comparison: &Comparison, difference: &Difference) -> Option<Self> {
        let (fact, old_tool, new_tool) = (&difference.fact, difference.old_tool?, difference.new_tool);
        let path = match (fact.rule, &fact.step) {
            (Rule::ToolRemoved, _) => Vec::new(),
            (Rule::ToolRenamed, _) if matches!(fact.undo[..], [Undo::ToolName]) => Vec::new(),
            (Rule::ParamRemoved | Rule::ParamRenamed, Some(Step::Name(name))) if !name.is_empty() => {
                difference.steps().cloned().collect()
            }
            _ => return None,
        };
        let old_tool_name = comparison.old.name_of(&old_tool);
        let new_tool_name = new_tool.map(|tool| comparison.new.name_of(&tool));
        let symbol = Symbol {
            tool: old_tool_name.to_owned(),
            new_tool: new_tool_name.filter(|name| *name != old_tool_name).map(str::to_owned),
            path,
        };
        let new_name = match fact.rule {
            Rule::ToolRenamed | Rule::ParamRenamed => fact.after.as_str().map(str::to_owned),
            _ => None,
        };
        Some(Self { symbol, new_name, interim_name: None, comparison: position, old_tool, new_tool })
    }

    /// The name that is stale wherever it still stands.
    fn stale_name(&self) -> &str {
        self.interim_name.as_deref().unwrap_or(self.symbol.name())
    }

    fn stale_symbol(&self) -> Symbol {
        self.symbol.with_name(self.stale_name())
    }

    fn fact(&self, kind: MentionKind) -> Fact {
        let fate = match &self.new_name {
            Some(new_name) => format!("is now `{}`", clip(new_name, 200)),
            None => "was removed".to_owned(),
        };
        let place = match kind {
            MentionKind::Call => "a recorded call",
            MentionKind::Code => "a string in code",
            MentionKind::Declaration => "a placeholder",
            MentionKind::List | MentionKind::Prose => "text",
        };
        let summary = format!("{place} still names `{}`, which {fate}", clip(self.stale_name(), 200));
        Fact::new(Rule::StaleReference, Wording::Whole(summary))
            .values(self.stale_name(), self.new_name.clone())
    }
}

impl FileAnalysis {
    fn stale_finding(&self, target: Target, stale: Stale, context: &Context<'_>) -> Option<Finding> {
        self.finding_elsewhere(target, stale.mention.range, Cause::Mention(stale), context)
    }

    fn finding_for_mention(
        &self,
        gone: &Gone,
        mention: Mention,
        is_from_search: bool,
        context: &Context<'_>,
    ) -> Option<Finding> {
        let stale = Stale { mention, fact: Arc::new(gone.fact(mention.kind)), is_from_search };
        let finding =
            self.stale_finding(stale_target(&gone.symbol.tool, &gone.symbol.path), stale, context)?;
        Some(Finding {
            comparison: gone.comparison,
            old_tool: Some(gone.old_tool),
            new_tool: gone.new_tool,
            ..finding
        })
    }

    /// Gives each removal and rename the places that still have the name, as its related places.
    fn relate_mentions(&mut self) {
        let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for finding in self.findings.iter().filter(|finding| finding.mention().is_some()) {
            let Target { tool, param, .. } = finding.target.clone();
            places.entry((tool, param)).or_default().push((finding.range, finding.summary()));
        }
        for finding in self.findings.iter_mut().filter(|finding| takes_a_name_away(finding.rule())) {
            let Target { tool, param, .. } = finding.target.clone();
            finding.related = places.remove(&(tool, param)).unwrap_or_default();
        }
    }
}
