//! Fixes in source code. The tree of such a tool file is generated JSON, so no other fix may be given one.
//!
//! A revert compares the old and the new syntax trees of the changed files. That gives steps, each of which undoes
//! one edit to a parameter, a field, an argument, a link of a chain, a sentence or a statement. A search then
//! finds the fewest steps that clear the finding, by analysing what each set of them would leave.

mod align;
mod comments;
mod differ;
mod faults;
mod items;
mod list;
mod names;
mod pieces;
mod revision;
mod search;

pub(super) use comments::insert_comments;

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use self::pieces::Step;
use self::revision::{ParsedFile, Revision};
use self::search::Search;
use super::name;
use super::verify::Patched;
use crate::analysis::FixInput;
use crate::checks::Finding;
use crate::code::Tier;
use crate::files::{Source, SourceKind};
use crate::rules::Rule;
use crate::text::{FileId, FileRange};

/// Of the changed files that no trail leads to, this many are compared: those nearest to the tool's.
const MAX_OTHER_FILES: usize = 40;

/// Undoes `findings` and as little else as can be. They are of `analysis`.
pub(super) fn revert(analysis: &FixInput, findings: &[&Finding]) -> Option<Patched> {
    let trails: Vec<Vec<Tier>> = findings.iter().map(|finding| analysis.tiers(finding)).collect();
    let mut related = FxHashSet::from_iter([analysis.pair.file]);
    related.extend(findings.iter().map(|finding| finding.range.file));
    related.extend(
        trails.iter().flatten().flat_map(|tier| tier.old.iter().chain(&tier.new)).map(|range| range.file),
    );

    let files = parse_changed_files(analysis, &related);
    let revision = Revision::of(&files);
    let mut ranked: Vec<usize> = (0..revision.steps.len()).collect();
    ranked.sort_by_cached_key(|&position| {
        let step = &revision.steps[position];
        let is_marked = findings.iter().any(|finding| meets(step.new, finding.range));
        let distance = trails.iter().filter_map(|tiers| distance(step, tiers)).min();
        let is_elsewhere = !is_marked && distance.is_none();
        (
            is_elsewhere,
            !related.contains(&step.new.file),
            distance.unwrap_or_default(),
            !is_marked,
            step.size(),
        )
    });
    let chosen = Search::new(analysis, findings, &revision).run(&ranked)?;
    Patched::analyse(analysis, revision.patch(&chosen)?)
}

fn parse_changed_files(analysis: &FixInput, related: &FxHashSet<FileId>) -> Vec<ParsedFile> {
    let tool_path = analysis.pair.path();
    let language = SourceKind::of(tool_path).language();
    let paths = analysis.workspace.changed_paths().iter();
    let mut files: Vec<FileId> = paths
        .filter(|path| SourceKind::of(path).language() == language)
        .map(|path| FileId::new(path))
        .collect();
    files.sort_by_cached_key(|file| {
        let shared_folders = file.path().split('/').zip(tool_path.split('/')).take_while(|(a, b)| a == b);
        (!related.contains(file), Reverse(shared_folders.count()))
    });
    let parsed = files.into_iter().filter_map(|file| ParsedFile::of(&analysis.workspace, file));
    parsed.take(related.len() + MAX_OTHER_FILES).collect()
}

fn meets(first: FileRange, second: FileRange) -> bool {
    first.file == second.file && first.span.touches(second.span)
}

/// The first tier with code that the step edits, and the length of the shortest such code.
fn distance(step: &Step, tiers: &[Tier]) -> Option<(usize, usize)> {
    let overlaps = |own: FileRange, range: &FileRange| {
        own.file == range.file && own.span.start < range.span.end && range.span.start < own.span.end
    };
    tiers.iter().enumerate().find_map(|(position, tier)| {
        let old = tier.old.iter().filter(|range| step.old.is_some_and(|own| overlaps(own, range)));
        let new = tier.new.iter().filter(|range| overlaps(step.new, range));
        Some((position, old.chain(new).map(|range| range.span.end - range.span.start).min()?))
    })
}

/// The name that a revert of this finding takes out of a declaration.
pub(super) fn new_name(finding: &Finding) -> Option<&str> {
    match finding.rule() {
        Rule::ToolRenamed | Rule::ParamRenamed => finding.fact().after.as_str(),
        Rule::RequiredParamAdded | Rule::OptionalParamAdded => {
            finding.target.param.as_deref()?.rsplit('.').next()
        }
        _ => None,
    }
}

/// For a title: the names that `findings` brought, and that the code still has more often than the baseline.
pub(super) fn note_on_names(before: &FixInput, after: &FixInput, findings: &[&Finding]) -> String {
    let mut left = Vec::new();
    for finding in findings.iter().filter(|finding| finding.is_in_code) {
        let Some(new_name) = new_name(finding) else { continue };
        let is_left_in = |file: FileId| {
            let old = before.workspace.old().files.read(file.path()).ok().flatten();
            let [was, is] = [old, after.workspace.source(file)]
                .map(|source| names::occurrences(new_name, file, source.as_deref().map_or("", Source::text)));
            is > was
        };
        if !left.contains(&name(new_name))
            && [finding.tool_file, finding.range.file].into_iter().any(is_left_in)
        {
            left.push(name(new_name));
        }
    }
    if left.is_empty() { String::new() } else { format!(" (the body still uses {})", left.join(", ")) }
}
