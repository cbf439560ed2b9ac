//! Python's imports. `sys.path` is not known, so the usual places are tried, nearest first.

use rustc_hash::FxHashMap;

use super::{Resolution, Resolver};
use crate::code::project::{Project, folders_of, join};
use crate::code::signs;
use crate::text::FileId;

/// Never the project's, though a project may have a file or a copy of that name.
const LIBRARIES: &[&str] = &[
    "typing",
    "typing_extensions",
    "types",
    "enum",
    "dataclasses",
    "datetime",
    "functools",
    "collections",
    "os",
    "json",
    "logging",
    "pydantic",
    "fastmcp",
    "langchain_core",
    "pydantic_ai",
    "smolagents",
    "strands",
    "mcp.server",
    "mcp.types",
    "google.adk",
];

fn is_library(specifier: &str) -> bool {
    let is_within = |library: &&str| {
        specifier.strip_prefix(library).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    specifier == "mcp" || LIBRARIES.iter().any(is_within)
}

impl Project<'_> {
    /// The module or package with this dotted name under `folder`.
    pub fn python_module_in(&self, folder: &str, name: &str) -> Resolution {
        let path = if name.is_empty() { folder.to_owned() } else { join(folder, &name.replace('.', "/")) };
        for candidate in [join(&path, "__init__.py"), format!("{path}.py")] {
            if self.has_file(&candidate) {
                return Resolution::File(FileId::new(&candidate));
            }
        }
        if self.paths_under(&path).any(|inside| inside.ends_with(".py")) {
            return Resolution::Folder(path);
        }
        Resolution::External
    }

    fn is_python_package(&self, folder: &str) -> bool {
        self.has_file(&join(folder, "__init__.py"))
    }
}

impl Resolver {
    pub(super) fn resolve_python(
        &mut self,
        project: &Project<'_>,
        from: &str,
        specifier: &str,
    ) -> Resolution {
        let name = specifier.trim_start_matches('.');
        let dots = specifier.len() - name.len();
        if dots > 0 {
            let folder = folders_of(from).nth(dots - 1);
            return folder.map_or(Resolution::External, |folder| project.python_module_in(folder, name));
        }
        if is_library(name) {
            return Resolution::External;
        }
        let (packages, plain): (Vec<&str>, Vec<&str>) =
            folders_of(from).partition(|folder| project.is_python_package(folder));
        let mut roots: Vec<String> =
            plain.into_iter().flat_map(|folder| [folder.to_owned(), join(folder, "src")]).collect();
        // A script sees its own folder, even if that is a package.
        roots.extend(packages.into_iter().map(str::to_owned));
        let top = name.split('.').next().unwrap_or(name);
        let elsewhere = self.python_packages.get_or_insert_with(|| top_level_packages(project));
        roots.extend(elsewhere.get(top).into_iter().flatten().cloned());

        let mut namespace = Resolution::External;
        for root in roots {
            match (project.python_module_in(&root, name), &namespace) {
                (Resolution::File(file), _) if file.path() != from => return Resolution::File(file),
                (folder @ Resolution::Folder(_), Resolution::External) => namespace = folder,
                _ => {}
            }
        }
        namespace
    }
}

/// For a repository of several distributions, which import each other once they are installed.
fn top_level_packages(project: &Project<'_>) -> FxHashMap<String, Vec<String>> {
    let mut packages: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for path in project.paths_under("") {
        let Some(package) = path.strip_suffix("/__init__.py") else { continue };
        let (root, name) = package.rsplit_once('/').unwrap_or(("", package));
        let distribution = root.strip_suffix("src").unwrap_or(root).trim_end_matches('/');
        if project.package_of(path) == distribution && !signs::declares_no_tools(path) {
            packages.entry(name.to_owned()).or_default().push(root.to_owned());
        }
    }
    packages
}
