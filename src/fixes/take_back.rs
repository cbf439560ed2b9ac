//! When a revert undoes a rename, the mentions that were given the new name get the old one back.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Workspace;
use crate::checks::Finding;
use crate::dialects::ToolFile;
use crate::diff::Side;
use crate::files::{FileTree, Overlay, Source};
use crate::index::{
    DeclaredTools, Lookalikes, Mention, MentionKind, Searcher, Symbol, is_fixture, is_searched,
    keeps_structure, replace_mentions, side_of, tools_in, uses_in_own_tool, whole_words,
};
use crate::rules::Rule;
use crate::text::{Edit, FileId, SourceChange, Span, apply_edits, edits_between, line_end, line_start};

/// A rename that the findings report.
struct Rename {
    old: Symbol,
    new: Symbol,
    tool_file: FileId,
}

/// A changed file as the revert leaves it.
struct RevertedFile {
    source: Arc<Source>,
    tools: Option<Arc<ToolFile>>,
}

fn renames_among(findings: &[&Finding]) -> Vec<Rename> {
    let mut new_tool_names = FxHashMap::default();
    for finding in findings.iter().filter(|finding| finding.rule() == Rule::ToolRenamed) {
        new_tool_names.insert((finding.tool_file, &finding.target.tool), finding.fact().after.as_str());
    }
    let mut renames = Vec::new();
    for finding in findings {
        let (Some(difference), Some(new_name)) = (finding.difference(), finding.fact().after.as_str()) else {
            continue;
        };
        let mut old = Symbol::tool(&finding.target.tool);
        match finding.rule() {
            Rule::ToolRenamed => {}
            Rule::ParamRenamed => {
                let new_tool =
                    new_tool_names.get(&(finding.tool_file, &finding.target.tool)).copied().flatten();
                old.new_tool = new_tool.map(str::to_owned);
                old.path = difference.steps().cloned().collect();
            }
            _ => continue,
        }
        renames.push(Rename { new: old.with_name(new_name), old, tool_file: finding.tool_file });
    }
    renames
}

fn files_after(workspace: &Workspace, change: &SourceChange) -> Option<Overlay> {
    let mut files = Overlay::over(workspace.files().clone());
    for (&file, edits) in &change.edits {
        let before = workspace.source(file);
        let text = apply_edits(before.as_ref().map_or("", |source| source.text()), edits)?;
        files.insert(Arc::new(Source::new(text, file.path())));
    }
    Some(files)
}

/// Adds to `revert` the edits that take back the mentions of each rename among `findings` that it undoes.
pub fn take_back_mentions<'f>(
    workspace: &Workspace,
    findings: impl IntoIterator<Item = &'f Finding>,
    mut revert: SourceChange,
) -> SourceChange {
    let mut renames = renames_among(&Vec::from_iter(findings));
    if renames.is_empty() {
        return revert;
    }
    let Some(reverted) = files_after(workspace, &revert) else { return revert };
    let files = changed_files_naming(workspace, &reverted, &renames);
    let in_use = files.iter().filter(|file| !is_fixture(file.source.path()));
    let sides: Vec<Side> = in_use.filter_map(|file| Some(side_of(file.tools.as_ref()?, &reverted))).collect();
    let tools = DeclaredTools::new(&sides);
    renames.retain(|rename| {
        tools.has(&rename.old, MentionKind::Call) && !tools.has(&rename.new, MentionKind::Call)
    });

    for (file, mut edits) in edits_to_mentions(workspace, &reverted, &files, &tools, &renames) {
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|next, kept| next.span.start < kept.span.end);
        let (Some(now), Ok(Some(between))) = (workspace.source(file), reverted.read(file.path())) else {
            continue;
        };
        // An editor cannot edit a file that is not UTF-8, and that must not cost the whole revert.
        if now.defect().is_some() || !keeps_structure(&between, &edits) {
            continue;
        }
        if let Some(text) = apply_edits(between.text(), &edits) {
            revert.edits.insert(file, edits_between(now.text(), &text));
        }
    }
    revert
}

/// Only a changed file can have been given a new name. The tool's file is unchanged if the rename is in a `$ref`.
fn changed_files_naming(workspace: &Workspace, reverted: &Overlay, renames: &[Rename]) -> Vec<RevertedFile> {
    let settings = &workspace.policy().settings;
    let names =
        Searcher::new(renames.iter().flat_map(|rename| [rename.old.clone(), rename.new.clone()]).collect());
    let mut paths: Vec<&str> = workspace.changed_paths().iter().map(String::as_str).collect();
    paths.extend(renames.iter().map(|rename| rename.tool_file.path()));
    paths.sort_unstable();
    paths.dedup();
    let mut files = Vec::new();
    for path in paths.into_iter().filter(|path| is_searched(path, settings)) {
        if let Ok(Some(source)) = reverted.read(path)
            && names.may_match(source.text().as_bytes())
        {
            files.push(RevertedFile { tools: tools_in(&source, settings), source });
        }
    }
    files
}

fn edits_to_mentions(
    workspace: &Workspace,
    reverted: &Overlay,
    files: &[RevertedFile],
    tools: &DeclaredTools<'_>,
    renames: &[Rename],
) -> FxHashMap<FileId, Vec<Edit>> {
    let searcher = Searcher::new(renames.iter().map(|rename| rename.new.clone()).collect());
    let lookalikes = Lookalikes::new(&searcher, tools, files.iter().map(|file| &*file.source));
    // For each file, its mentions with the position of their rename.
    let mut by_file: FxHashMap<FileId, Vec<(usize, Mention)>> = FxHashMap::default();
    for file in files {
        for (position, mention) in searcher.mentions(&file.source, file.tools.as_deref()) {
            let rename = &renames[position];
            let declared_in = tools.files_with(&rename.old, MentionKind::Call);
            if let Some(mention) = lookalikes.weigh(&rename.new, mention, file.source.text(), &declared_in) {
                by_file.entry(mention.range.file).or_default().push((position, mention));
            }
        }
    }
    for (position, rename) in renames.iter().enumerate() {
        let Some(new_name) = rename.new.param() else { continue };
        for declared in rename.old.tool_names().flat_map(|name| tools.named(name)) {
            if declared.has_parameter_named(new_name) {
                continue;
            }
            for mention in uses_in_own_tool(declared.side, declared.tool, &[new_name]).concat() {
                by_file.entry(mention.range.file).or_default().push((position, mention));
            }
        }
    }

    let mut edits: FxHashMap<FileId, Vec<Edit>> = FxHashMap::default();
    for (file, mentions) in by_file {
        let Ok(Some(source)) = reverted.read(file.path()) else { continue };
        let baseline = workspace.old().files.read(file.path()).ok().flatten();
        let baseline_lines = baseline.iter().flat_map(|source| source.text().lines()).collect();
        for (position, mention) in mentions {
            let rename = &renames[position];
            if was_given_new_name(&mention, source.text(), rename, &baseline_lines) {
                let mut change = replace_mentions([&mention], rename.old.name(), &|_| Some(source.clone()));
                edits.entry(file).or_default().extend(change.edits.remove(&file).unwrap_or_default());
            }
        }
    }
    edits
}

fn was_given_new_name(
    mention: &Mention,
    text: &str,
    rename: &Rename,
    baseline_lines: &FxHashSet<&str>,
) -> bool {
    let span = mention.range.span;
    let line = Span::new(line_start(text, span.start), line_end(text, span.start));
    if baseline_lines.contains(line.of(text)) {
        return false;
    }
    if baseline_lines.contains(line.of(text).replace(rename.new.name(), rename.old.name()).as_str()) {
        return true;
    }
    // A line with both names tells of the rename, as in "`new` (once `old`)".
    mention.is_sure() && whole_words(text, line, rename.old.name()).next().is_none()
}
