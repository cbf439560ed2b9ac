//! The search of the whole repository, for names that are gone and for recorded calls that now fail.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::{self, InCode};
use super::written::OldLines;
use super::{Declared, Stale, namesakes, target};
use crate::calls::{Call, Replay, is_cassette};
use crate::checks::recorded_calls::{ChangedTools, may_break_calls};
use crate::checks::{Context, FileAnalysis, Finding};
use crate::dialects::ToolFile;
use crate::diff::{Fact, Side, Step, Wording, dotted};
use crate::error::Error;
use crate::files::{Source, SourceKind};
use crate::index::{
    Mention, MentionKind, Searcher, Symbol, is_fixture, is_searched, scan, side_of, tools_in,
};
use crate::rules::Rule;
use crate::text::{Span, clip, count};

/// A file that names one of the tools.
struct Naming {
    source: Arc<Source>,
    tools: Option<Arc<ToolFile>>,
    mentions: Vec<(usize, Mention)>,
    has_calls: bool,
    /// The tools that it names in any way, if it is source code and no test.
    in_code: Vec<usize>,
}

/// Each finding, with the position of its analysis.
type Found = Vec<(usize, Finding)>;

pub fn check_repository(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Result<Vec<String>, Error> {
    let is_on = |analysis: &FileAnalysis| analysis.settings.severity(Rule::StaleReference).is_some();
    let of_analyses = analyses.iter().enumerate().filter(|(_, analysis)| is_on(analysis));
    let gone =
        Vec::from_iter(of_analyses.flat_map(|(index, own)| own.gone.iter().map(move |gone| (index, gone))));
    let mut changed =
        ChangedTools::of(analyses, &|analysis, finding| is_on(analysis) && may_break_calls(finding));
    if gone.is_empty() && changed.names().next().is_none() {
        return Ok(Vec::new());
    }

    // A symbol with a path and no parameter finds a tool's calls, and no mention.
    let called =
        changed.names().map(|name| Symbol { path: vec![Step::Rest, Step::Items], ..Symbol::tool(name) });
    let searcher = Searcher::new(gone.iter().map(|(_, gone)| gone.symbol.clone()).chain(called).collect());
    let settings = &context.policy.settings;
    let wanted = |path: &str| {
        (!gone.is_empty() || SourceKind::of(path).may_hold_calls()) && is_searched(path, settings)
    };
    let compared = FxHashMap::from_iter(analyses.iter().map(|own| (own.pair.file, &own.pair.new)));
    let (files, unread) = scan(context.new, &searcher, &wanted, &|source| {
        // A file that was compared is parsed already.
        let own = compared.get(&source.file).filter(|own| own.tree.text() == source.text());
        let source = &own.map_or_else(|| source.clone(), |own| Arc::new(Source::of_tree(&own.tree)));
        let known = own.filter(|own| !is_cassette(&own.tree)).map(|&own| own.clone());
        let (tools, mut has_calls) = (known.or_else(|| tools_in(source, settings)), false);
        let mut mentions = searcher.mentions(source, tools.as_deref(), &mut |_, _| has_calls = true);
        mentions.retain(|(symbol, _)| *symbol < gone.len());
        let is_code = SourceKind::of(source.path()).is_code() && !is_fixture(source.path());
        let in_code = if is_code { searcher.tools_named(source.text()) } else { Vec::new() };
        (tools.is_some() || has_calls || !mentions.is_empty() || !in_code.is_empty()).then(|| Naming {
            source: source.clone(),
            tools,
            mentions,
            has_calls,
            in_code,
        })
    })?;
    let mut notes = Vec::from_iter(unread.first().map(|first| {
        format!("{} could not be searched for stale names (first: {first})", count(unread.len(), "file"))
    }));

    let live = files.iter().filter(|file| !is_fixture(file.source.path()));
    let sides = Vec::from_iter(live.filter_map(|file| Some(side_of(file.tools.as_ref()?, context.new))));
    let mut living = Living::new(&sides, context);
    let in_code = files.iter().flat_map(|file| {
        let strings = file.mentions.iter().filter(|(_, mention)| mention.kind == MentionKind::Code);
        let strings = FxHashSet::from_iter(strings.map(|(symbol, _)| symbol));
        let gone = &gone;
        file.in_code.iter().map(move |symbol| {
            let (analysis, gone) = gone[*symbol];
            InCode { code: &file.source, analysis, gone, is_string: strings.contains(symbol) }
        })
    });
    let copied = copies::living(&Vec::from_iter(in_code), analyses);
    living.in_code.extend(copied.into_iter().map(|(name, path)| (name, Some(path))));
    let mut found = failing_calls(analyses, &files, &searcher, &mut changed, &sides, context);
    let mut seen = FxHashSet::default();
    for (index, analysis) in analyses.iter().enumerate() {
        seen.extend(
            analysis
                .findings
                .iter()
                .filter(|own| own.mention().is_some())
                .map(|own| (index, own.target.clone(), own.range)),
        );
    }
    for file in &files {
        let declared =
            file.mentions.iter().filter(|(_, own)| namesakes::is_declared_by_test(&file.source, own));
        let declared = FxHashSet::from_iter(declared.map(|(symbol, _)| symbol));
        let mut is_outside = FxHashMap::default();
        for &(symbol, mention) in file.mentions.iter().filter(|(symbol, _)| !declared.contains(symbol)) {
            let (index, gone) = gone[symbol];
            let analysis = &analyses[index];
            let is_namesakes = file.tools.as_ref().is_some_and(|own| own.has_tool(&gone.symbol.tool));
            if file.source.file != analysis.pair.file
                && !is_namesakes
                && !namesakes::is_text_of_saved_run(file.source.path(), &mention)
                && !*is_outside.entry(index).or_insert_with(|| {
                    namesakes::is_outside_example(analysis.pair.old_file.path(), &file.source)
                })
                && !living.has(&gone.symbol, mention.kind)
                && !living.old_lines.wrote(gone, &mention, file.source.text(), None)
            {
                found.extend(
                    analysis.finding_for(gone, mention, true, context).map(|finding| (index, finding)),
                );
            }
        }
    }
    found.retain(|(index, finding)| seen.insert((*index, finding.target.clone(), finding.range)));

    for analysis in analyses.iter_mut() {
        analysis.findings.retain(|finding| {
            let kind =
                finding.mention().filter(|_| finding.target.param.is_none()).map(|stale| stale.mention.kind);
            kind.is_none_or(|kind| !living.has(&Symbol::tool(&finding.target.tool), kind))
        });
    }
    found.into_iter().for_each(|(index, finding)| analyses[index].findings.push(finding));
    for analysis in analyses {
        analysis.sort();
        analysis.relate_mentions();
    }
    let mut in_code =
        Vec::from_iter(living.in_code.into_iter().filter_map(|(name, path)| Some((name, path?))));
    in_code.sort();
    notes.extend(in_code.into_iter().map(|(name, path)| {
        format!(
            "`{}` may live on in {path}, so the places that name it are not called stale",
            clip(&name, 200)
        )
    }));
    Ok(notes)
}

/// The names that are still in use somewhere.
struct Living<'s> {
    declared: Vec<Declared<'s>>,
    /// Which of those have a tool of each name.
    declaring: FxHashMap<&'s str, Vec<usize>>,
    old_lines: OldLines<'s>,
    in_code: FxHashMap<String, Option<&'s str>>,
}

impl<'s> Living<'s> {
    fn new(sides: &'s [Side], context: &'s Context<'s>) -> Self {
        let (declared, mut declaring) =
            (Vec::from_iter(sides.iter().map(Declared::new)), FxHashMap::<_, Vec<_>>::default());
        for (index, own) in declared.iter().enumerate() {
            own.tools.keys().for_each(|&name| declaring.entry(name).or_default().push(index));
        }
        Self { declared, declaring, old_lines: OldLines::new(context), in_code: FxHashMap::default() }
    }

    fn has(&mut self, symbol: &Symbol, kind: MentionKind) -> bool {
        let names = std::iter::once(&symbol.tool).chain(&symbol.new_tool);
        let mut files = names.filter_map(|name| self.declaring.get(name.as_str())).flatten();
        files.any(|&index| self.declared[index].has(symbol, kind))
            || (symbol.path.is_empty()
                && self
                    .in_code
                    .entry(symbol.tool.clone())
                    .or_insert_with(|| self.old_lines.code_that_gains(&symbol.tool))
                    .is_some())
    }
}

/// The calls that fail for another reason than a name, and that no other tool of that name takes.
fn failing_calls(
    analyses: &[FileAnalysis],
    files: &[Naming],
    searcher: &Searcher,
    changed: &mut ChangedTools<'_>,
    sides: &[Side],
    context: &Context<'_>,
) -> Found {
    let (mut found, mut current) = (Found::new(), FxHashMap::<String, Vec<Replay>>::default());
    let mut replay = |call: &Call<'_>, mention_at: &dyn Fn(Span) -> Mention| {
        let Some((name, arguments)) = searcher.tool_of(call).zip(call.arguments()) else { return };
        for tool in changed.named(name) {
            let Some(verdict) = tool.judge(call, &arguments) else { continue };
            let causes = verdict.broken_by.iter().filter_map(|&position| tool.difference(position));
            let causes = causes.filter(|own| {
                !matches!(
                    own.fact.rule,
                    Rule::ToolRemoved | Rule::ToolRenamed | Rule::ParamRemoved | Rule::ParamRenamed
                )
            });
            let mut faults =
                Vec::from_iter(causes.map(|own| (own.steps().cloned().collect(), own.summary())));
            faults.extend(verdict.unexplained.into_iter().map(|path| {
                let cause = format!("the new schema refuses `{}`", clip(&dotted(path.iter()), 200));
                (path, cause)
            }));
            let namesakes = || {
                let tools =
                    sides.iter().flat_map(|side| side.file.tools.iter().map(move |tool| (side, tool)));
                tools
                    .filter(|(side, tool)| side.name_of(tool) == name)
                    .map(|(side, tool)| Replay::unchanged(side, tool))
                    .collect()
            };
            if faults.is_empty()
                || current
                    .entry(name.to_owned())
                    .or_insert_with(namesakes)
                    .iter()
                    .any(|other| other.judge(call, &arguments).is_some())
            {
                continue;
            }
            for (path, cause) in faults {
                let place = call
                    .places_of(&path)
                    .first()
                    .copied()
                    .filter(|_| !path.is_empty())
                    .unwrap_or(call.place());
                let fact = Fact::new(
                    Rule::StaleReference,
                    Wording::Whole(format!("a recorded call now fails: {cause}")),
                );
                let stale =
                    Stale { mention: mention_at(place.span), fact: Arc::new(fact), is_from_search: true };
                let finding = analyses[tool.analysis].stale_finding(target(name, &path), stale, context);
                found.extend(finding.map(|finding| {
                    (tool.analysis, Finding { old_tool: Some(tool.old), new_tool: tool.new, ..finding })
                }));
            }
        }
    };
    for file in files.iter().filter(|file| file.has_calls) {
        searcher.mentions(&file.source, file.tools.as_deref(), &mut replay);
    }
    found
}
