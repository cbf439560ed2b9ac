//! Finding the repositories of an editor's folder, and whether they give a server anything to do.

use std::path::{Path, PathBuf};

use crate::dialects::ParseOutcome;
use crate::error::Error;
use crate::files::{FileTree, Source, SourceKind};
use crate::git::{Compared, Repo, files_under, read_file, real_path, root_of};
use crate::settings::FILE_NAME;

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

/// Whether a changed file had tools in the baseline. The only tool file may have been deleted.
fn baseline_had_tools(root: &Path) -> Result<bool, Error> {
    let repo = Repo::open(root)?;
    let baseline = repo.baseline(None)?;
    let committed = repo.commit_tree(baseline.commit.as_deref());
    let changed = repo.current_tree(&baseline, Compared::WorkTree)?.changed_paths();
    let mut sources =
        changed.iter().filter(|path| SourceKind::of(path).is_data()).flat_map(|path| committed.read(path));
    Ok(sources.any(|source| source.as_deref().is_some_and(holds_tools)))
}

fn repository_has_tools(root: &Path) -> bool {
    root.join(FILE_NAME).exists()
        || files_under(root, |path| SourceKind::of(path).is_data()).any(|file| is_tool_file(&file))
        || baseline_had_tools(root).unwrap_or(false)
}

/// Whether this file, or a repository around or below this folder, has tools or toolwatch's settings.
pub fn has_tools(path: &Path) -> bool {
    let path = real_path(path);
    if !path.is_dir() {
        return root_of(&path).is_some() && (path.ends_with(FILE_NAME) || is_tool_file(&path));
    }
    let mut roots = root_of(&path).map(Path::to_owned).into_iter().chain(nested_repositories(&path));
    roots.any(|root| repository_has_tools(&root))
}
