//! Edits to a file that tools take in by a reference that is not followed: YAML's `!include`, or any reference in
//! a template. Such an edit cannot be judged, so the file is reported as unread.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Workspace;
use super::changed_file::{ChangedFile, State};
use super::unread::{UnreadFile, part_with_tools};
use super::version::Version;
use crate::contract::{Links, referenced_path};
use crate::dialects::ToolFile;
use crate::files::{FileTree, beside};
use crate::syntax::{Node, canonical};
use crate::text::{FileId, clip};

/// The files that `reference`, which stands in `from`, may name. Loaders start at that file's folder or at the root.
fn possible_paths(from: &str, reference: &str) -> Vec<String> {
    let Some(path) = referenced_path(reference) else { return Vec::new() };
    beside(from, &path).into_iter().chain(beside("", &path)).collect()
}

/// The files that are named in `text`, on the lines that have a reference.
fn paths_in_text(from: &str, text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for line in text.lines() {
        if ["$ref", "!inc", "file:"].iter().any(|sign| line.contains(sign)) {
            for word in line.split(|c: char| c.is_whitespace() || "\"',{}[]".contains(c)) {
                paths.extend(possible_paths(from, word));
            }
        }
    }
    paths
}

/// The files that are included inside the file's tools, in place of them, or in the schemas that they refer to.
fn paths_included_by(file: &ToolFile, files: &dyn FileTree) -> Vec<String> {
    let is_include = |node: &Node<'_>| node.has_custom_tag() && node.is_scalar();
    let entries = file.tools.iter().map(|tool| tool.entry);
    let parts_with_tools: FxHashSet<_> = entries.chain(file.references.iter().copied()).collect();
    let mut paths = Vec::new();
    for include in file.tree.nodes().filter(is_include) {
        let mut outwards = std::iter::once(include).chain(include.ancestors());
        // A tool may use an anchored part through an alias.
        if outwards.any(|node| parts_with_tools.contains(&node.id) || node.is_anchored()) {
            paths.extend(possible_paths(file.tree.file().path(), include.text()));
        }
    }
    for source in Links::follow(file.tree.clone(), files).sources() {
        let Ok(tree) = source.tree() else { continue };
        for include in tree.nodes().filter(is_include) {
            paths.extend(possible_paths(source.path(), include.text()));
        }
    }
    paths
}

/// `paths`, and all that those files refer to in turn.
fn with_referenced(mut paths: Vec<String>, files: &dyn FileTree) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    while let Some(path) = paths.pop() {
        if found.contains(&path) {
            continue;
        }
        if let Ok(Some(source)) = files.read(&path) {
            paths.extend(paths_in_text(&path, source.text()));
            found.insert(path);
        }
    }
    found
}

/// Equal for two versions that differ only in comments and layout. `None` if the file is absent.
fn data_of(files: &dyn FileTree, path: &str) -> Option<String> {
    let source = files.read(path).ok()??;
    Some(match source.tree() {
        Ok(tree) => canonical(&tree.stream().to_value()),
        Err(_) => source.text().replace('\r', ""),
    })
}

impl Workspace {
    /// The edited files that the baseline's copy of `file` takes in, and that its comparison does not read.
    /// `may_have_includes` is false if no file of the baseline has an `!include`.
    pub(super) fn unfollowed_edits(&self, file: &ChangedFile, may_have_includes: bool) -> Vec<UnreadFile> {
        let (old_files, path) = (&*self.old().files, file.file.path());
        let Some(old) = Version::of(&file.old) else { return Vec::new() };
        let named = match old.tools() {
            Some(tools) if may_have_includes => paths_included_by(tools, old_files),
            Some(_) => Vec::new(),
            None => paths_in_text(path, &part_with_tools(&file.old).unwrap_or_default()),
        };
        let mut unread = Vec::new();
        for target in with_referenced(named, old_files) {
            if target == path
                || !self.0.changed.is_edited(&target)
                || self.policy().settings.excludes(&target)
            {
                continue;
            }
            let id = FileId::new(&target);
            if matches!(self.state(id), Some(State::Tools(_) | State::Failed(_))) {
                continue;
            }
            let (old_data, new_data) = (data_of(old_files, &target), data_of(&**self.files(), &target));
            // Where the reference went with its target, the edit of `file` is what is reported.
            if old_data == new_data || (new_data.is_none() && file.is_edited()) {
                continue;
            }
            let why =
                format!("the tools of `{}` take it in by a reference that is not followed", clip(path, 200));
            unread.push(UnreadFile::edited(
                id,
                why,
                &old_data.unwrap_or_default(),
                &new_data.unwrap_or_default(),
            ));
        }
        unread
    }
}
