//! `stale-reference`: names that a change took away and that prompts, lists, code or recorded calls still use.

mod copies;
mod namesakes;
mod registrations;
mod repository;
mod written;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::repository::check_repository;
use self::written::OldLines;
use super::{Cause, Context, FileAnalysis, Finding};
use crate::acceptance::Target;
use crate::dialects::Tool;
use crate::diff::{Comparison, Difference, Fact, Side, Step, Undo, Wording, dotted};
use crate::files::Source;
use crate::index::{Mention, MentionKind, Searcher, Symbol, in_descriptions, parameters};
use crate::rules::Rule;
use crate::text::clip;

/// Up to this many names are looked for one by one, before anything dearer.
const FEW_NAMES: usize = 8;

/// A name that is gone.
pub struct Gone {
    symbol: Symbol,
    new_name: Option<String>,
    comparison: usize,
    old_tool: Tool,
    new_tool: Option<Tool>,
}

#[derive(Clone)]
pub struct Stale {
    pub mention: Mention,
    /// Its words, with the old name and the new one as its values.
    pub fact: Arc<Fact>,
    pub is_from_search: bool,
}

impl Gone {
    pub(super) fn of(index: usize, comparison: &Comparison, difference: &Difference) -> Option<Self> {
        let (fact, old_tool, new_tool) = (&difference.fact, difference.old_tool?, difference.new_tool);
        let path = match (fact.rule, &fact.step) {
            (Rule::ToolRemoved, _) => Vec::new(),
            (Rule::ToolRenamed, _) if matches!(fact.undo[..], [Undo::ToolName]) => Vec::new(),
            (Rule::ParamRemoved | Rule::ParamRenamed, Some(Step::Name(name))) if !name.is_empty() => {
                difference.steps().cloned().collect()
            }
            _ => return None,
        };
        let tool = comparison.old.name_of(&old_tool).to_owned();
        let renamed = new_tool.map(|new| comparison.new.name_of(&new).to_owned()).filter(|new| *new != tool);
        let is_rename = matches!(fact.rule, Rule::ToolRenamed | Rule::ParamRenamed);
        let new_name = fact.after.as_str().filter(|_| is_rename).map(str::to_owned);
        Some(Self {
            symbol: Symbol { tool, new_tool: renamed, path },
            new_name,
            comparison: index,
            old_tool,
            new_tool,
        })
    }

    fn fact(&self, kind: MentionKind) -> Fact {
        let name = self.symbol.name();
        let fate = self
            .new_name
            .as_ref()
            .map_or("was removed".to_owned(), |new| format!("is now `{}`", clip(new, 200)));
        let place = match kind {
            MentionKind::Call => "a recorded call",
            MentionKind::Code => "a string in code",
            MentionKind::Declaration | MentionKind::List | MentionKind::Prose => "text",
        };
        let summary = format!("{place} still names `{}`, which {fate}", clip(name, 200));
        Fact::new(Rule::StaleReference, Wording::Whole(summary)).values(name, self.new_name.clone())
    }
}

fn target(tool: &str, path: &[Step]) -> Target {
    Target {
        rule: Rule::StaleReference,
        tool: tool.to_owned(),
        param: (!path.is_empty()).then(|| dotted(path.iter())),
    }
}

/// The names of a side's tools and of their parameters, as far as they are asked for.
struct Declared<'s> {
    side: &'s Side,
    tools: FxHashMap<&'s str, Vec<&'s Tool>>,
    parameters: FxHashMap<&'s str, FxHashSet<Vec<Step>>>,
}

impl<'s> Declared<'s> {
    fn new(side: &'s Side) -> Self {
        let mut tools: FxHashMap<_, Vec<_>> = FxHashMap::default();
        side.file.tools.iter().for_each(|tool| tools.entry(side.name_of(tool)).or_default().push(tool));
        Self { side, tools, parameters: FxHashMap::default() }
    }

    /// A call gives a parameter's whole path, and prose only its name.
    fn has(&mut self, symbol: &Symbol, kind: MentionKind) -> bool {
        let Some(name) = symbol.param() else { return self.tools.contains_key(symbol.tool.as_str()) };
        let mut namesakes = std::iter::once(&symbol.tool)
            .chain(&symbol.new_tool)
            .filter_map(|name| self.tools.get_key_value(name.as_str()));
        namesakes.any(|(name_of_tool, tools)| {
            let paths = self.parameters.entry(name_of_tool).or_insert_with(|| {
                let paths = tools.iter().flat_map(|tool| parameters(self.side, tool));
                paths.flat_map(|(path, own)| [path, vec![Step::Rest, Step::Name(own.name)]]).collect()
            });
            match kind {
                MentionKind::Call => paths.contains(&symbol.path),
                _ => paths.contains(&[Step::Rest, Step::Name(name.to_owned())][..]),
            }
        })
    }
}

impl FileAnalysis {
    /// An override for the file that has the mention goes before one for the tool's file.
    fn stale_finding(&self, target: Target, stale: Stale, context: &Context<'_>) -> Option<Finding> {
        let (range, settings) = (stale.mention.range, &context.policy.settings);
        let finding = self.finding(target, range, Cause::Mention(stale))?;
        match settings.for_file(range.file.path()).severity(Rule::StaleReference) {
            own if own == settings.severity(Rule::StaleReference) => Some(finding),
            own => Some(Finding { severity: own?, ..finding }),
        }
    }

    fn finding_for(
        &self,
        gone: &Gone,
        mention: Mention,
        is_from_search: bool,
        context: &Context<'_>,
    ) -> Option<Finding> {
        let stale = Stale { mention, fact: Arc::new(gone.fact(mention.kind)), is_from_search };
        let finding = self.stale_finding(target(&gone.symbol.tool, &gone.symbol.path), stale, context)?;
        Some(Finding {
            comparison: gone.comparison,
            old_tool: Some(gone.old_tool),
            new_tool: gone.new_tool,
            ..finding
        })
    }

    /// Gives each removal and rename the places that still have the name.
    fn relate_mentions(&mut self) {
        let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for finding in self.findings.iter().filter(|finding| finding.mention().is_some()) {
            let Target { tool, param, .. } = finding.target.clone();
            places.entry((tool, param)).or_default().push((finding.range, finding.summary()));
        }
        let takes_name = |finding: &&mut Finding| {
            matches!(
                finding.rule(),
                Rule::ToolRemoved | Rule::ToolRenamed | Rule::ParamRemoved | Rule::ParamRenamed
            )
        };
        for finding in self.findings.iter_mut().filter(takes_name) {
            let Target { tool, param, .. } = finding.target.clone();
            finding.related = places.remove(&(tool, param)).unwrap_or_default();
        }
    }

    /// Each mention in the descriptions of the tool that lost the parameter, with the position of what is gone.
    fn in_own_descriptions(&self, wanted: &[usize]) -> Vec<(usize, Mention)> {
        let mut by_tool: FxHashMap<_, (Tool, Vec<usize>)> = FxHashMap::default();
        for &index in wanted {
            if let Some(tool) =
                self.gone[index].new_tool.filter(|_| self.gone[index].symbol.param().is_some())
            {
                by_tool.entry((tool.entry, tool.via)).or_insert((tool, Vec::new())).1.push(index);
            }
        }
        let mut found = Vec::new();
        for (tool, indexes) in by_tool.into_values() {
            let side = &self.comparisons[self.gone[indexes[0]].comparison].new;
            let names = Vec::from_iter(indexes.iter().map(|&index| self.gone[index].symbol.name()));
            let mentioned = in_descriptions(side, &tool, &names);
            if mentioned.iter().any(|mentions| !mentions.is_empty()) {
                let kept = FxHashSet::from_iter(parameters(side, &tool).into_iter().map(|(_, own)| own.name));
                let gone = indexes
                    .into_iter()
                    .zip(mentioned)
                    .filter(|(index, _)| !kept.contains(self.gone[*index].symbol.name()));
                found.extend(
                    gone.flat_map(|(index, mentions)| {
                        mentions.into_iter().map(move |mention| (index, mention))
                    }),
                );
            }
        }
        found
    }
}

/// The mentions in the tool file itself. A search may yet find that the name lives on elsewhere.
pub(super) fn check_own_file(analysis: &mut FileAnalysis, context: &Context<'_>) {
    let side = &analysis.own().new;
    let texts = || std::iter::once(analysis.text()).chain(side.links().sources().map(|source| source.text()));
    let may_stand = |gone: &Gone| {
        analysis.gone.len() > FEW_NAMES || texts().any(|text| text.contains(gone.symbol.name()))
    };
    let wanted = Vec::from_iter((0..analysis.gone.len()).filter(|&index| may_stand(&analysis.gone[index])));
    if wanted.is_empty() {
        return;
    }
    let searcher = Searcher::new(wanted.iter().map(|&index| analysis.gone[index].symbol.clone()).collect());
    let mut declared = Declared::new(side);
    let around = searcher.mentions(&Source::of_tree(&side.file.tree), Some(&side.file), &mut |_, _| {});
    let around = around.into_iter().map(|(position, mention)| (wanted[position], mention));
    let around = around.filter(|(index, mention)| !declared.has(&analysis.gone[*index].symbol, mention.kind));

    let (mut old_lines, mut seen) = (OldLines::new(context), FxHashSet::default());
    let mut found = Vec::new();
    for (index, mention) in analysis.in_own_descriptions(&wanted).into_iter().chain(around) {
        let gone = &analysis.gone[index];
        let comparison = &analysis.comparisons[gone.comparison];
        let Some(tree) = comparison.new.links().tree(mention.range.file) else { continue };
        let old_file = &comparison.old.file.tree;
        let old = comparison.old.links().tree(mention.range.file).unwrap_or(old_file);
        if seen.insert((&gone.symbol, mention.range))
            && !old_lines.wrote(gone, &mention, tree.text(), Some(old))
        {
            found.extend(analysis.finding_for(gone, mention, false, context));
        }
    }
    analysis.findings.extend(found);
    analysis.relate_mentions();
}
