//! Go's imports. A package is a folder, and `go.mod` says which import path its module's folder has.

use super::{Resolution, Resolver};
use crate::code::project::{Project, folders_of, join};
use crate::code::signs;
use crate::files::file_name;
use crate::text::FileId;

/// Never the project's, though a repository may hold a copy.
const LIBRARIES: &[&str] = &[
    "github.com/mark3labs/mcp-go",
    "github.com/modelcontextprotocol/go-sdk",
    "github.com/google/jsonschema-go",
    "github.com/invopop/jsonschema",
];

pub(super) struct GoModule {
    path: String,
    folder: String,
}

/// The rest of an import path that lies in the module.
fn path_within<'s>(import: &'s str, module: &str) -> Option<&'s str> {
    let rest = import.strip_prefix(module)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn modules_of(project: &Project<'_>) -> Vec<GoModule> {
    let mut modules = Vec::new();
    for path in project.paths_under("") {
        if file_name(path) != "go.mod" || signs::declares_no_tools(path) {
            continue;
        }
        let Ok(Some(source)) = project.files.read(path) else { continue };
        let directive = source.text().lines().find_map(|line| line.trim_start().strip_prefix("module"));
        let Some(name) = directive.and_then(|rest| rest.split_whitespace().next()) else { continue };
        let folder = folders_of(path).next().unwrap_or("").to_owned();
        modules.push(GoModule { path: name.trim_matches('"').to_owned(), folder });
    }
    modules
}

impl Resolver {
    pub(super) fn resolve_go(&mut self, project: &Project<'_>, from: &str, import: &str) -> Resolution {
        let is_library = LIBRARIES.iter().any(|library| path_within(import, library).is_some());
        if is_library && !import.contains("/examples/") {
            return Resolution::External;
        }
        let own_folder = project.package_of(from);
        let modules = self.go_modules.get_or_insert_with(|| modules_of(project));
        let holders = modules.iter().filter_map(|module| Some((module, path_within(import, &module.path)?)));
        // Examples often share one module path, so the importer's own module wins a tie.
        let best = holders.max_by_key(|(module, _)| (module.path.len(), module.folder == own_folder));
        let Some((module, rest)) = best else { return Resolution::External };
        let folder = if rest.is_empty() { module.folder.clone() } else { join(&module.folder, rest) };
        if project.go_files_in(&folder).is_empty() {
            Resolution::External
        } else {
            Resolution::Folder(folder)
        }
    }
}

impl Project<'_> {
    /// The files of the package in a folder.
    pub fn go_files_in(&self, folder: &str) -> Vec<FileId> {
        let mut paths = Vec::new();
        for path in self.paths_under(folder) {
            if path.ends_with(".go") && !path.ends_with("_test.go") && folders_of(path).next() == Some(folder)
            {
                paths.push(path);
            }
        }
        paths.sort_unstable();
        paths.into_iter().map(FileId::new).collect()
    }

    /// The major and minor version of a module that the `go.mod` nearest to `file` requires.
    pub fn go_version(&self, file: FileId, module: &str) -> Option<(u32, u32)> {
        let manifest = self.files.read(&join(self.package_of(file.path()), "go.mod")).ok()??;
        for line in manifest.text().lines() {
            let mut words = line.split_whitespace().skip_while(|word| *word == "require");
            if words.next() == Some(module) {
                let mut numbers = words.next()?.strip_prefix('v')?.split('.');
                return Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?));
            }
        }
        None
    }
}
