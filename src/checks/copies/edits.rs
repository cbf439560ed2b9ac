//! The tools that a change edited, added or removed, and the unchanged files that may hold copies of them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lists::Entry;
use crate::checks::samples::is_sample_in_docs;
use crate::checks::{Context, FileAnalysis};
use crate::dialects::ToolFile;
use crate::error::Error;
use crate::files::SourceKind;
use crate::index::{
    PartPath, Searcher, Section, Symbol, is_fixture, is_kept_current, is_searched, scan, tools_in,
};
use crate::rules::Rule;
use crate::text::FileId;

pub(super) struct ToolEdit<'s> {
    /// The position of its analysis, and of its comparison in that.
    pub analysis: usize,
    pub comparison: usize,
    pub old: Option<Entry<'s>>,
    pub new: Option<Entry<'s>>,
}

/// Whether the edits of this file are ones that copies should follow. Deleting a copy leaves no other behind.
pub(super) fn is_followed_by_copies(analysis: &FileAnalysis) -> bool {
    let pair = &analysis.pair;
    (pair.is_code() || !pair.is_deleted) && is_kept_current(&pair.new) && !is_sample_in_docs(pair.path())
}

pub(super) fn edits_of(position: usize, analysis: &FileAnalysis) -> Vec<ToolEdit<'_>> {
    let pairing = &analysis.pairing;
    let mut tools = Vec::from_iter(pairing.pairs.iter().map(|&(old, new)| (0, Some(old), Some(new))));
    tools.extend(analysis.arrivals.iter().map(|&(comparison, old, new)| (comparison, Some(old), Some(new))));
    tools.extend(pairing.removed.iter().map(|&old| (0, Some(old), None)));
    tools.extend(pairing.added.iter().map(|&new| (0, None, Some(new))));
    let mut edits = Vec::new();
    for (index, old, new) in tools {
        let comparison = &analysis.comparisons[index];
        if old.zip(new).is_some_and(|(old, new)| comparison.is_untouched(&old, &new)) {
            continue;
        }
        edits.push(ToolEdit {
            analysis: position,
            comparison: index,
            old: old.map(|tool| Entry::new(&comparison.old, tool)),
            new: new.map(|tool| Entry::new(&comparison.new, tool)),
        });
    }
    edits
}

/// The old path and the new name of each parameter of this tool that was renamed.
pub(super) fn renamed_parameters(analysis: &FileAnalysis, tool: &str) -> Vec<(PartPath, String)> {
    let mut renames = Vec::new();
    for finding in &analysis.findings {
        if finding.rule() == Rule::ParamRenamed
            && finding.target.tool == tool
            && !finding.primitive().is_prompt_or_resource()
            && let (Some(difference), Some(name)) = (finding.difference(), finding.fact().after.as_str())
        {
            let path = PartPath { section: Section::Input, steps: difference.steps().cloned().collect() };
            renames.push((path, name.to_owned()));
        }
    }
    renames
}

/// The tool files with one of these names that no analysis is of. With `needs_all_code`, every source file with tools.
pub(super) fn unchanged_files(
    names: &FxHashSet<&str>,
    needs_all_code: bool,
    analyses: &[FileAnalysis],
    context: &Context<'_>,
) -> Result<Vec<Arc<ToolFile>>, Error> {
    let settings = &context.policy.settings;
    let analysed: FxHashSet<&str> = analyses.iter().map(|analysis| analysis.pair.path()).collect();
    let paths = context.paths;
    let is_unchanged = |path: &str| !analysed.contains(path) && !paths.contains(path);
    let searcher = Searcher::new(names.iter().map(|name| Symbol::tool(name)).collect());
    let is_wanted = |path: &str| is_unchanged(path) && is_searched(path, settings);
    let (found, _) = scan(context.new, &|bytes| searcher.may_match(bytes), &is_wanted, &|source| {
        let is_code = SourceKind::of(source.path()).language().is_some();
        Some((source.file, if is_code { None } else { tools_in(source, settings) }))
    })?;

    let is_code_in_use =
        |file: FileId| SourceKind::of(file.path()).language().is_some() && !is_fixture(file.path());
    let has_code = needs_all_code || found.iter().any(|(file, _)| is_code_in_use(*file));
    let mut files: Vec<Arc<ToolFile>> = found.into_iter().filter_map(|(_, tools)| tools).collect();
    if has_code {
        let code = (context.code_tools)()?;
        files.extend(code.files.into_iter().filter(|file| is_unchanged(file.tree.file().path())));
    }
    files.retain(|file| is_kept_current(file) && !is_sample_in_docs(file.tree.file().path()));
    Ok(files)
}
