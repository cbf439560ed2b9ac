//! Finding the repositories of an editor's folder, and whether they give a server anything to do.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::CodeTools;
use crate::code::Survey;
use crate::dialects::ParseOutcome;
use crate::error::Error;
use crate::files::{FileTree, Overlay, Source, SourceKind};
use crate::git::{Compared, Repo, files_under, read_file, real_path, root_of};
use crate::settings::{FILE_NAME, Settings};

/// How many folders are looked into for nested repositories.
const MAX_SEARCHED_FOLDERS: usize = 500;

/// Leaves out hidden folders and `node_modules`.
fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(is_searched_folder).map(|entry| entry.path())
}

fn is_searched_folder(entry: &std::fs::DirEntry) -> bool {
    let name = entry.file_name();
    let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
    is_folder && !name.to_string_lossy().starts_with('.') && name != "node_modules"
}

/// The repositories up to two levels below `folder`.
pub(super) fn nested_repositories(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let below = subfolders(folder).chain(subfolders(folder).flat_map(|inner| subfolders(&inner)));
    below.take(MAX_SEARCHED_FOLDERS).filter(|inner| inner.join(".git").exists())
}

fn holds_tools(source: &Source) -> bool {
    matches!(ParseOutcome::of(source, false), ParseOutcome::Tools(_) | ParseOutcome::Broken(_))
}

fn is_tool_file(path: &Path) -> bool {
    read_file(path, &path.to_string_lossy()).is_ok_and(|source| source.as_ref().is_some_and(holds_tools))
}

/// Whether source code shows that it talks to a model. It need not declare a tool.
fn has_evidence(source: Arc<Source>) -> bool {
    Survey::of(&Overlay::from_iter([source]))
        .is_ok_and(|survey| survey.marked.values().any(|marks| marks.has_evidence))
}

fn code_has_tools(files: &dyn FileTree) -> Result<bool, Error> {
    let tools = CodeTools::of(files, &Settings::default())?;
    Ok(!tools.files.is_empty() || !tools.unread.is_empty())
}

/// Only a source file with evidence is worth a search of its repository.
fn is_code_of_tools(root: &Path, path: &Path) -> bool {
    let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/");
    let Ok(Some(source)) = read_file(path, &name) else { return false };
    has_evidence(Arc::new(source)) && has_tools_in_code_or_baseline(root).unwrap_or(false)
}

/// The baseline counts for the changed files, since the only tool file may have been deleted.
fn has_tools_in_code_or_baseline(root: &Path) -> Result<bool, Error> {
    let repo = Repo::open(root)?;
    let baseline = repo.baseline(None)?;
    let committed = repo.commit_tree(baseline.commit.as_deref());
    let current = repo.current_tree(&baseline, Compared::WorkTree)?;
    let mut had_evidence = false;
    for path in current.changed_paths() {
        let kind = SourceKind::of(&path);
        if !kind.is_data() && kind.language().is_none() {
            continue;
        }
        let Ok(Some(source)) = committed.read(&path) else { continue };
        if kind.is_data() && holds_tools(&source) {
            return Ok(true);
        }
        had_evidence |= has_evidence(source);
    }
    Ok(code_has_tools(&current)? || (had_evidence && code_has_tools(&committed)?))
}

fn repository_has_tools(root: &Path) -> bool {
    root.join(FILE_NAME).exists()
        || files_under(root, |path| SourceKind::of(path).is_data()).any(|file| is_tool_file(&file))
        || has_tools_in_code_or_baseline(root).unwrap_or(false)
}

/// Whether this file, or a repository around or below this folder, has tools or toolwatch's settings.
pub fn has_tools(path: &Path) -> bool {
    let path = real_path(path);
    if !path.is_dir() {
        let Some(root) = root_of(&path) else { return false };
        if SourceKind::of(&path.to_string_lossy()).language().is_some() {
            return is_code_of_tools(root, &path);
        }
        return path.ends_with(FILE_NAME) || is_tool_file(&path);
    }
    let mut roots = root_of(&path).map(Path::to_owned).into_iter().chain(nested_repositories(&path));
    roots.any(|root| repository_has_tools(&root))
}
