//! `copy-differs`: a tool stands in several files, and a change reached only some of them.

mod drift;
mod edits;
mod left_behind;
mod lists;
mod today;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use self::drift::{Drift, DriftKind, KeywordDrift};
use self::edits::{ToolEdit, edits_of, is_followed_by_copies, unchanged_files};
use self::left_behind::{CopySearch, Lag};
use self::lists::{Entry, ToolLists};
pub use self::today::check_copies_today;
use super::{Cause, Context, FileAnalysis, Finding};
use crate::acceptance::Target;
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Fact, Side};
use crate::error::Error;
use crate::index::{PartPath, Section, place_of_name, side_of};
use crate::rules::Rule;
use crate::text::{FileId, FileRange};

/// The cause of a `copy-differs` finding.
pub struct StaleCopy {
    pub drift: Drift,
    pub fact: Fact,
    pub file: Arc<ToolFile>,
    /// The copy. For a list that lacks the tool, the last tool of that list.
    pub tool: Tool,
    /// The file whose edit the copy should follow.
    pub original_file: FileId,
    /// The tool as it is there now. `None` if it was removed.
    pub original: Option<(Arc<ToolFile>, Tool)>,
}

/// The file and the name of each copy that a change left behind.
pub(super) type LeftBehind = FxHashSet<(FileId, String)>;

/// What a finding belongs to.
struct Owner<'a> {
    analysis: &'a FileAnalysis,
    comparison: usize,
    old_tool: Option<Tool>,
    new_tool: Option<Tool>,
    name: &'a str,
}

pub(super) fn needs_search(analysis: &FileAnalysis) -> bool {
    // A new data file had no copies. New code may add a tool to a server that has some.
    let may_have_copies = !analysis.pair.is_new || !analysis.arrivals.is_empty();
    // With the rule off, the copies still decide which names are stale.
    let is_wanted = analysis.settings.severity(Rule::CopyDiffers).is_some() || !analysis.gone.is_empty();
    (may_have_copies || analysis.pair.is_code())
        && is_wanted
        && analysis.findings.iter().any(|finding| finding.difference().is_some())
        && is_followed_by_copies(analysis)
}

/// Adds the findings to the analyses of the files that were edited.
pub(super) fn check(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Result<LeftBehind, Error> {
    let edited = analyses.iter().enumerate().filter(|(_, analysis)| needs_search(analysis));
    let edits: Vec<ToolEdit<'_>> =
        edited.flat_map(|(position, analysis)| edits_of(position, analysis)).collect();
    if edits.is_empty() || context.is_of_two_files {
        return Ok(LeftBehind::default());
    }
    let unchanged = unchanged_sides(&edits, analyses, context)?;
    let mut lists = ToolLists::default();
    for analysis in analyses.iter().filter(|analysis| is_followed_by_copies(analysis)) {
        lists.add_file(&analysis.own().old, &analysis.own().new);
    }
    for [old, new] in &unchanged {
        lists.add_file(old, new);
    }

    let search = CopySearch::new(&lists);
    let (mut left_behind, mut findings) = (LeftBehind::default(), Vec::new());
    for edit in &edits {
        let analysis = &analyses[edit.analysis];
        let Some(name) = edit.old.as_ref().or(edit.new.as_ref()).map(Entry::name) else { continue };
        let [old_tool, new_tool] = [&edit.old, &edit.new].map(|entry| entry.as_ref().map(|entry| entry.tool));
        let owner = Owner { analysis, comparison: edit.comparison, old_tool, new_tool, name };
        for Lag { copy, drifts } in search.lags(edit, analysis) {
            // The tool may be among those that cannot be read.
            if edit.old.is_none() && copy.is_code() && !(context.code_tools)()?.unread.is_empty() {
                continue;
            }
            if edit.old.is_some() {
                left_behind.insert((copy.file(), copy.name().to_owned()));
            }
            let found = findings_for(&owner, (analysis.pair.file, edit.new.as_ref()), copy, drifts, context);
            findings.extend(found.into_iter().map(|finding| (edit.analysis, finding)));
        }
    }
    add_findings(analyses, findings);
    Ok(left_behind)
}

/// The old and the new side of each unchanged file that may have a copy. What it refers to may have changed.
fn unchanged_sides(
    edits: &[ToolEdit<'_>],
    analyses: &[FileAnalysis],
    context: &Context<'_>,
) -> Result<Vec<[Side; 2]>, Error> {
    let mut names: FxHashSet<&str> =
        edits.iter().filter_map(|edit| edit.old.as_ref()).map(Entry::name).collect();
    // A list that should have a new tool has the tools that stood beside it.
    let mut adds_to_code = false;
    for edit in edits.iter().filter(|edit| edit.old.is_none()) {
        let pair = &analyses[edit.analysis].pair;
        names.extend(pair.old.tools.first().map(|tool| pair.old.name_of(tool)));
        adds_to_code |= pair.is_code();
    }
    let code = if adds_to_code { (context.code_tools)()?.files } else { Vec::new() };
    let all_old_code =
        analyses.iter().map(|analysis| &analysis.pair.old).filter(|old| adds_to_code && old.code.is_some());
    for file in code.iter().chain(all_old_code) {
        names.extend(file.tools.first().map(|tool| file.name_of(tool)));
    }
    let files = unchanged_files(&names, adds_to_code, analyses, context)?;
    Ok(files.iter().map(|file| [side_of(file, context.old), side_of(file, context.new)]).collect())
}

/// The name of the nearest parameter that the copy has on this path, else of the tool.
fn place_of(drift: &Drift, copy: &Entry<'_>, context: &Context<'_>) -> FileRange {
    let is_missing_tool = drift.path.section == Section::Tool && matches!(drift.kind, DriftKind::Missing);
    if is_missing_tool
        && !copy.is_code()
        && let Some(key) = copy.side.node(copy.tool.entry).parent().and_then(|list| list.key())
    {
        return key.range();
    }
    let mut outwards = std::iter::successors(Some(drift.path.clone()), PartPath::parent);
    let property = outwards.find_map(|path| copy.outline().part(&path)?.property.as_ref());
    match property {
        Some(property) if !copy.is_code() => property.name_range(),
        Some(property) => place_of_name(copy.side, &copy.tool, property.name_node, context.new),
        None => place_of_name(copy.side, &copy.tool, copy.tool.name, context.new),
    }
}

fn findings_for(
    owner: &Owner<'_>,
    (original_file, original): (FileId, Option<&Entry<'_>>),
    copy: &Entry<'_>,
    drifts: Vec<Drift>,
    context: &Context<'_>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for drift in drifts {
        let target = Target { rule: Rule::CopyDiffers, tool: owner.name.to_owned(), param: drift.param() };
        let range = place_of(&drift, copy, context);
        let cause = Cause::Copy(Arc::new(StaleCopy {
            fact: drift.fact(owner.name, original_file.path()),
            drift,
            file: copy.side.file.clone(),
            tool: copy.tool,
            original_file,
            original: original.map(|entry| (entry.side.file.clone(), entry.tool)),
        }));
        if let Some(finding) = owner.analysis.finding_elsewhere(target, range, cause, context) {
            let Owner { comparison, old_tool, new_tool, .. } = *owner;
            findings.push(Finding { comparison, old_tool, new_tool, ..finding });
        }
    }
    findings
}

/// A copy that lags behind several files is reported once, against source code if that is among them.
fn add_findings(analyses: &mut [FileAnalysis], mut findings: Vec<(usize, Finding)>) {
    findings.sort_by_key(|(position, _)| !analyses[*position].pair.is_code());
    let (mut seen, mut grown) = (FxHashSet::default(), FxHashSet::default());
    for (position, finding) in findings {
        if seen.insert((finding.target.clone(), finding.range)) {
            analyses[position].findings.push(finding);
            grown.insert(position);
        }
    }
    for position in grown {
        analyses[position].sort();
    }
}
