//! The search of the whole repository for names that are gone.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline_lines::BaselineLines;
use super::copies_of_code::{self, NameInCode};
use super::failing_calls::failing_calls;
use super::source_code::CurrentCode;
use super::{Gone, interim_names, lost_values, namesakes, own_file};
use crate::calls::is_cassette;
use crate::checks::copies::LeftBehind;
use crate::checks::recorded_calls::{ChangedTools, may_break_calls};
use crate::checks::{Context, FileAnalysis, Finding};
use crate::dialects::ToolFile;
use crate::diff::{Side, Step};
use crate::error::Error;
use crate::files::{Source, SourceKind};
use crate::index::{
    Certainty, DeclaredTools, Lookalikes, Mention, MentionKind, PrefixOwner, Searcher, Symbol, ToolsInCode,
    is_fixture, prefix_owner, scan, side_of, tools_in,
};
use crate::rules::Rule;
use crate::text::{clip, count};

/// A name that is gone, with the position of its analysis.
pub(super) type GoneIn = (usize, Gone);

/// A finding, with the position of its analysis.
pub(super) type FindingIn = (usize, Finding);

/// A file that has the name of a searched tool.
pub(super) struct SearchedFile {
    pub source: Arc<Source>,
    pub tools: Option<Arc<ToolFile>>,
    /// Whether it has a recorded call of a searched tool.
    pub has_calls: bool,
    /// Each with its position among the names that are gone.
    mentions: Vec<(usize, Mention)>,
    /// In source code that is no test: the positions of the tools that it names in any way.
    tools_in_code: Vec<usize>,
}

fn is_switched_on(analysis: &FileAnalysis) -> bool {
    analysis.settings.severity(Rule::StaleReference).is_some()
}

/// Adds the findings to `analyses`, and gives notes for the report.
pub fn check_repository(
    analyses: &mut [FileAnalysis],
    left_behind: &LeftBehind,
    context: &Context<'_>,
) -> Result<Vec<String>, Error> {
    let mut gone: Vec<GoneIn> = Vec::new();
    for (position, analysis) in analyses.iter().enumerate().filter(|(_, analysis)| is_switched_on(analysis)) {
        gone.extend(analysis.gone.iter().map(|name| (position, name.clone())));
    }
    gone.extend(interim_names::find(&gone, analyses, context));
    let mut changed_tools =
        ChangedTools::of(analyses, &|analysis, finding| is_switched_on(analysis) && may_break_calls(finding));
    if gone.is_empty() && changed_tools.names().next().is_none() {
        return Ok(Vec::new());
    }

    // A path that ends in no name matches no parameter, so these symbols find only the calls of their tools.
    let calls_only = changed_tools
        .names()
        .map(|name| Symbol { path: vec![Step::Rest, Step::Items], ..Symbol::tool(name) });
    let searcher =
        Searcher::new(gone.iter().map(|(_, gone)| gone.stale_symbol()).chain(calls_only).collect());
    let (mut files, unread) = search(analyses, &searcher, gone.len(), context)?;
    let code = CurrentCode::for_search(files.iter().map(|file| &*file.source), analyses, context)?;
    for file in files.iter_mut().filter(|file| SourceKind::of(file.source.path()).language().is_some()) {
        file.mentions = code.mentions(&searcher, &file.source, context.new);
        file.mentions.retain(|(position, _)| *position < gone.len());
        file.tools = code.offered.file(file.source.file).cloned();
        if code.known.covers_language_of(file.source.path()) {
            file.tools_in_code.clear();
        }
    }

    let data_files = files.iter().filter_map(|file| file.tools.as_ref()).filter(|file| file.code.is_none());
    let in_use = data_files.chain(&code.offered.files).filter(|file| !is_fixture(file.tree.file().path()));
    let sides: Vec<Side> = in_use.map(|file| side_of(file, context.new)).collect();
    let tools = DeclaredTools::new(&sides);
    let mut findings =
        failing_calls(analyses, &files, &searcher, &mut changed_tools, &tools, left_behind, context);

    let mut judge = MentionJudge {
        context,
        tools: &tools,
        code: &code.known,
        left_behind,
        lookalikes: Lookalikes::new(&searcher, &tools, files.iter().map(|file| &*file.source)),
        baseline_lines: BaselineLines::new(context),
        code_with_tool: tools_that_code_keeps(&files, &gone, analyses),
    };
    findings.extend(judge.findings(analyses, &files, &gone, &searcher));
    for analysis in analyses.iter_mut() {
        judge.review_own_file(analysis);
    }
    findings.extend(lost_values::find(analyses, left_behind, context)?);
    add_findings(analyses, findings);

    let mut notes = Vec::new();
    if let Some(first) = unread.first() {
        let files = count(unread.len(), "file");
        notes.push(format!("{files} could not be searched for stale names (first: {first})"));
    }
    for (name, path) in judge.code_with_tool {
        if let Some(path) = path {
            let name = clip(&name, 200);
            notes.push(format!(
                "`{name}` may live on in {path}, so the places that name it are not called stale"
            ));
        }
    }
    Ok(notes)
}

/// The first `gone_count` symbols of the searcher are names that are gone. Also gives the unreadable paths.
fn search(
    analyses: &[FileAnalysis],
    searcher: &Searcher,
    gone_count: usize,
    context: &Context<'_>,
) -> Result<(Vec<SearchedFile>, Vec<String>), Error> {
    let settings = &context.policy.settings;
    let is_searched = context.searched_paths();
    let is_wanted =
        |path: &str| (gone_count > 0 || SourceKind::of(path).may_hold_calls()) && is_searched(path);
    let compared =
        FxHashMap::from_iter(analyses.iter().map(|analysis| (analysis.pair.file, &analysis.pair.new)));
    scan(context.new, &|bytes| searcher.may_match(bytes), &is_wanted, &|source| {
        let is_code = SourceKind::of(source.path()).is_code() && !is_fixture(source.path());
        let tools_in_code = if is_code { searcher.tools_named(source.text()) } else { Vec::new() };
        // Its mentions are found once the tools of source code are known.
        if SourceKind::of(source.path()).language().is_some() {
            let source = source.clone();
            return Some(SearchedFile {
                source,
                tools: None,
                has_calls: false,
                mentions: Vec::new(),
                tools_in_code,
            });
        }
        let (source, tools) = match compared.get(&source.file) {
            // A file that was compared is parsed already.
            Some(&file) if file.tree.text() == source.text() && !is_cassette(&file.tree) => {
                (Arc::new(Source::of_tree(&file.tree)), Some(file.clone()))
            }
            _ => (source.clone(), tools_in(source, settings)),
        };
        let mut has_calls = false;
        let mut mentions =
            searcher.mentions_and_calls(&source, tools.as_deref(), &mut |_, _| has_calls = true);
        mentions.retain(|(position, _)| *position < gone_count);
        // With only calls to look for, no other file matters.
        if gone_count == 0 && tools.is_none() && !has_calls {
            return None;
        }
        Some(SearchedFile { source, tools, has_calls, mentions, tools_in_code })
    })
}

/// The tools that went from a test's copy or a generated list, each with the source file that still has it.
fn tools_that_code_keeps(
    files: &[SearchedFile],
    gone: &[GoneIn],
    analyses: &[FileAnalysis],
) -> BTreeMap<String, Option<&'static str>> {
    let mut names = Vec::new();
    for file in files.iter().filter(|file| !file.tools_in_code.is_empty()) {
        let strings = file.mentions.iter().filter(|(_, mention)| mention.kind == MentionKind::Code);
        let strings: FxHashSet<usize> = strings.map(|(position, _)| *position).collect();
        for position in &file.tools_in_code {
            let (analysis, gone) = &gone[*position];
            if gone.interim_name.is_none() {
                let is_string = strings.contains(position);
                names.push(NameInCode { code: &file.source, analysis: *analysis, gone, is_string });
            }
        }
    }
    copies_of_code::tools_still_in_code(&names, analyses)
        .into_iter()
        .map(|(name, path)| (name, Some(path)))
        .collect()
}

/// Leaves out a finding that its analysis has already.
fn add_findings(analyses: &mut [FileAnalysis], findings: Vec<FindingIn>) {
    let mut seen = FxHashSet::default();
    for (position, analysis) in analyses.iter().enumerate() {
        let stale = analysis.findings.iter().filter(|finding| finding.mention().is_some());
        seen.extend(stale.map(|finding| (position, finding.target.clone(), finding.range)));
    }
    for (position, finding) in findings {
        if seen.insert((position, finding.target.clone(), finding.range)) {
            analyses[position].findings.push(finding);
        }
    }
    for analysis in analyses {
        analysis.sort();
        analysis.relate_mentions();
    }
}

/// Decides which mentions of a name that is gone are stale.
struct MentionJudge<'s> {
    context: &'s Context<'s>,
    /// The tools that are in use now.
    tools: &'s DeclaredTools<'s>,
    code: &'s ToolsInCode,
    left_behind: &'s LeftBehind,
    lookalikes: Lookalikes<'s>,
    baseline_lines: BaselineLines<'s>,
    /// For each tool that was asked about, the source file in which it may live on.
    code_with_tool: BTreeMap<String, Option<&'s str>>,
}

impl MentionJudge<'_> {
    fn findings(
        &mut self,
        analyses: &[FileAnalysis],
        files: &[SearchedFile],
        gone: &[GoneIn],
        searcher: &Searcher,
    ) -> Vec<FindingIn> {
        // A name that an unchanged file uses was there before the work began, so it is no interim name.
        let unchanged = files.iter().filter(|file| !self.context.paths.contains(file.source.path()));
        let in_unchanged: FxHashSet<usize> =
            unchanged.flat_map(|file| &file.mentions).map(|(position, _)| *position).collect();
        let is_real =
            |position: usize| gone[position].1.interim_name.is_none() || !in_unchanged.contains(&position);

        let mut findings = Vec::new();
        for file in files.iter().filter(|file| !file.mentions.is_empty()) {
            if self.context.new.is_binary(file.source.path()) {
                continue;
            }
            let test_tools = file
                .mentions
                .iter()
                .filter(|(_, mention)| namesakes::is_declared_by_test(&file.source, mention));
            let test_tools: FxHashSet<usize> = test_tools.map(|(position, _)| *position).collect();
            let mut is_outside_example = FxHashMap::default();
            for &(position, mention) in &file.mentions {
                let (analysis_position, gone) = &gone[position];
                let analysis = &analyses[*analysis_position];
                let is_outside = *is_outside_example.entry(analysis_position).or_insert_with(|| {
                    namesakes::is_outside_example(analysis.pair.old_file.path(), &file.source)
                });
                if is_outside || test_tools.contains(&position) || !is_real(position) {
                    continue;
                }
                if let Some(mention) =
                    self.stale_mention(analysis, gone, searcher.symbol(position), file, mention)
                    && let Some(finding) = analysis.finding_for_mention(gone, mention, true, self.context)
                {
                    findings.push((*analysis_position, finding));
                }
            }
        }
        for (position, (analysis_position, gone)) in gone.iter().enumerate() {
            let analysis = &analyses[*analysis_position];
            let is_interim = gone.interim_name.is_some();
            // `check_own_file` has seen to the other names of a data file.
            if !(is_interim || analysis.pair.is_code()) || !is_real(position) {
                continue;
            }
            for (gone, mention) in own_file::in_own_tools(analysis, &[gone], self.context.new) {
                if !is_interim && self.change_wrote_in_source(gone, &mention) {
                    continue;
                }
                let finding = analysis.finding_for_mention(gone, mention, true, self.context);
                findings.extend(finding.map(|finding| (*analysis_position, finding)));
            }
        }
        findings
    }

    fn change_wrote_in_source(&mut self, gone: &Gone, mention: &Mention) -> bool {
        let Ok(Some(source)) = self.context.new.read(mention.range.file.path()) else { return false };
        self.baseline_lines.change_wrote(gone, mention, source.text(), None)
    }

    /// The mention with its final certainty, if it is stale. `symbol` has the stale name of `gone`.
    fn stale_mention(
        &mut self,
        analysis: &FileAnalysis,
        gone: &Gone,
        symbol: &Symbol,
        file: &SearchedFile,
        mention: Mention,
    ) -> Option<Mention> {
        let (text, is_interim) = (file.source.text(), gone.interim_name.is_some());
        if file.source.file == analysis.pair.file {
            // `check_own_file` has seen to the other names of a data file.
            if !is_interim && !analysis.pair.is_code() {
                return None;
            }
        } else if file.tools.as_ref().is_some_and(|tools| tools.has_tool(&symbol.tool)) {
            // What a namesake's file says is about that namesake.
            return None;
        }
        let mention = self.lookalikes.weigh(symbol, mention, text, &[&analysis.pair.old])?;
        if mention.certainty == Certainty::Possible
            || self.is_declared(symbol, &mention, text, &analysis.pair.old)
        {
            return None;
        }
        // The change wrote every mention of an interim name, in code too.
        if is_interim {
            return Some(mention);
        }
        if self.lives_in_code(symbol) || self.baseline_lines.change_wrote(gone, &mention, text, None) {
            return None;
        }
        Some(mention)
    }

    /// Whether some tool file still has the symbol, and the mention does not name the server of `lost_by`. A copy
    /// that was left behind does not count.
    fn is_declared(&self, symbol: &Symbol, mention: &Mention, text: &str, lost_by: &ToolFile) -> bool {
        let mut declaring = self.tools.files_with(symbol, mention.kind);
        declaring.retain(|file| {
            !symbol.tool_names().any(|name| self.left_behind.contains(&(file.tree.file(), name.to_owned())))
        });
        if declaring.is_empty() {
            return false;
        }
        mention
            .server
            .is_none_or(|server| prefix_owner(server.of(text), &[lost_by], &declaring) != PrefixOwner::Ours)
    }

    fn lives_in_code(&mut self, symbol: &Symbol) -> bool {
        if !symbol.path.is_empty() {
            return false;
        }
        let known = self.code_with_tool.entry(symbol.tool.clone());
        known.or_insert_with(|| self.baseline_lines.code_that_gains(&symbol.tool, self.code)).is_some()
    }

    /// Drops the findings of `check_own_file` about a tool whose name, as the search has shown, is still in use.
    fn review_own_file(&mut self, analysis: &mut FileAnalysis) {
        let pair = &analysis.pair;
        analysis.findings.retain(|finding| {
            let Some(stale) = finding.mention() else { return true };
            if finding.target.param.is_some() {
                return true;
            }
            let (symbol, text) = (Symbol::tool(&finding.target.tool), pair.new.tree.text());
            let weighed = self.lookalikes.weigh(&symbol, stale.mention, text, &[&pair.old]);
            weighed.is_some_and(|mention| mention.certainty != Certainty::Possible)
                && !self.is_declared(&symbol, &stale.mention, text, &pair.old)
                && !self.lives_in_code(&symbol)
        });
    }
}
