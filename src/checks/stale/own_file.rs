//! The stale names in a data file with tools itself. They are found on each keystroke, with no search.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Gone;
use super::baseline_lines::BaselineLines;
use crate::checks::{Context, FileAnalysis};
use crate::dialects::Tool;
use crate::files::{FileTree, Source};
use crate::index::{
    Certainty, DeclaredTools, Lookalikes, Mention, Searcher, parameters, uses_in_own_source, uses_in_own_tool,
};

/// With no more names than this, a plain search for each is quicker than building a searcher.
const FEW_NAMES: usize = 8;

/// The search of the repository may later drop these findings, if the name lives on elsewhere.
pub fn check_own_file(analysis: &mut FileAnalysis, context: &Context<'_>) {
    let gone = names_that_may_remain(analysis);
    if gone.is_empty() {
        return;
    }
    let mut mentions = in_own_tools(analysis, &gone, context.new);
    mentions.extend(in_rest_of_file(analysis, &gone));

    let mut baseline_lines = BaselineLines::new(context);
    let mut seen = FxHashSet::default();
    let mut findings = Vec::new();
    for (gone, mention) in mentions {
        let comparison = &analysis.comparisons[gone.comparison];
        let Some(tree) = comparison.new.links().tree(mention.range.file) else { continue };
        let old_tree = comparison.old.links().tree(mention.range.file).unwrap_or(&comparison.old.file.tree);
        if seen.insert((&gone.symbol, mention.range))
            && !baseline_lines.change_wrote(gone, &mention, tree.text(), Some(old_tree))
        {
            findings.extend(analysis.finding_for_mention(gone, mention, false, context));
        }
    }
    analysis.findings.extend(findings);
    analysis.relate_mentions();
}

fn names_that_may_remain(analysis: &FileAnalysis) -> Vec<&Gone> {
    if analysis.gone.len() > FEW_NAMES {
        return analysis.gone.iter().collect();
    }
    let links = analysis.own().new.links();
    let is_in_text = |name: &str| {
        analysis.text().contains(name) || links.sources().any(|source| source.text().contains(name))
    };
    analysis.gone.iter().filter(|gone| is_in_text(gone.symbol.name())).collect()
}

/// Where the descriptions and templates of a tool still use a parameter that it lost.
pub(super) fn in_own_tools<'g>(
    analysis: &FileAnalysis,
    gone: &[&'g Gone],
    files: &dyn FileTree,
) -> Vec<(&'g Gone, Mention)> {
    let mut by_tool: FxHashMap<_, (Tool, Vec<&Gone>)> = FxHashMap::default();
    for &gone in gone.iter().filter(|gone| gone.symbol.param().is_some()) {
        if let Some(tool) = gone.new_tool {
            by_tool.entry((tool.entry, tool.via)).or_insert((tool, Vec::new())).1.push(gone);
        }
    }
    let mut found = Vec::new();
    for (tool, lost) in by_tool.into_values() {
        let side = &analysis.comparisons[lost[0].comparison].new;
        let names: Vec<&str> = lost.iter().map(|gone| gone.stale_name()).collect();
        let uses = match side.file.code {
            Some(_) => names.iter().map(|name| uses_in_own_source(side, &tool, name, files)).collect(),
            None => uses_in_own_tool(side, &tool, &names),
        };
        if uses.iter().all(Vec::is_empty) {
            continue;
        }
        // The tool may still have a parameter of that name, at another depth.
        let kept: FxHashSet<String> =
            parameters(side, &tool).into_iter().map(|(_, property)| property.name).collect();
        for (gone, mentions) in lost.into_iter().zip(uses) {
            if !kept.contains(gone.stale_name()) {
                found.extend(mentions.into_iter().map(|mention| (gone, mention)));
            }
        }
    }
    found
}

/// The mentions that any file could have: in toolsets, comments and the descriptions of other tools.
fn in_rest_of_file<'g>(analysis: &FileAnalysis, gone: &[&'g Gone]) -> Vec<(&'g Gone, Mention)> {
    let side = &analysis.own().new;
    let source = Source::of_tree(&side.file.tree);
    let searcher = Searcher::new(gone.iter().map(|gone| gone.symbol.clone()).collect());
    let mentions = searcher.mentions(&source, Some(&side.file));
    if mentions.is_empty() {
        return Vec::new();
    }
    let tools = DeclaredTools::new([side]);
    let linked = side.links().sources().map(|linked| &**linked);
    let lookalikes = Lookalikes::new(&searcher, &tools, linked.chain([&source]));
    let mut found = Vec::new();
    for (position, mention) in mentions {
        let symbol = &gone[position].symbol;
        if !tools.has(symbol, mention.kind)
            && let Some(mention) = lookalikes.weigh(symbol, mention, source.text(), &[&analysis.pair.old])
            && mention.certainty != Certainty::Possible
        {
            found.push((gone[position], mention));
        }
    }
    found
}
