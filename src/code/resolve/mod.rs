//! From an import to a file of the repository. Nothing outside the repository is looked at.

mod go;
mod node;
mod python;
mod versions;

use rustc_hash::FxHashMap;

use super::ast::Module;
use super::project::{Project, folders_of};
use crate::files::Language;
use crate::text::FileId;

#[derive(Clone)]
pub enum Resolution {
    File(FileId),
    /// A Go package, or a Python package with no `__init__.py`.
    Folder(String),
    External,
}

/// What is known of one side so far.
#[derive(Default)]
pub struct Resolver {
    known: FxHashMap<(FileId, String), Resolution>,
    /// The folders that hold each top-level Python package.
    python_packages: Option<FxHashMap<String, Vec<String>>>,
    /// The folder of each package of a Node workspace.
    node_packages: Option<FxHashMap<String, String>>,
    go_modules: Option<Vec<go::GoModule>>,
    /// By folder and package.
    versions: FxHashMap<(&'static str, &'static str), Option<u32>>,
}

impl Resolver {
    pub fn resolve(&mut self, project: &Project<'_>, from: &Module, specifier: &str) -> Resolution {
        let key = (from.source.file, specifier.to_owned());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let resolution = match from.language {
            Language::Python => self.resolve_python(project, from.source.path(), specifier),
            Language::TypeScript => match self.resolve_node(project, from.source.path(), specifier) {
                Some(path) => Resolution::File(FileId::new(&path)),
                None => Resolution::External,
            },
            Language::Go => self.resolve_go(project, from.source.path(), specifier),
        };
        self.known.insert(key, resolution.clone());
        resolution
    }

    pub fn major_version(
        &mut self,
        project: &Project<'_>,
        file: FileId,
        package: &'static str,
    ) -> Option<u32> {
        folders_of(file.path()).find_map(|folder| {
            *self
                .versions
                .entry((folder, package))
                .or_insert_with(|| versions::stated_in(project, folder, file, package))
        })
    }
}
