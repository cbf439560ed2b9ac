//! The source files of one side, as the evaluator sees them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Module, Outline};
use super::lower::CleanParse;
use super::resolve::{Resolution, Resolver};
use super::survey::{Marks, Survey};
use super::{lower, signs};
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Language, Source, SourceKind, file_name};
use crate::limits::STACK_BYTES;
use crate::text::{FileId, Span};

/// A larger file is data or generated code, and is not read.
pub const MAX_SOURCE_BYTES: usize = 2 * 1024 * 1024;
/// With more changed files than this, only those with signs of tools are run.
const MAX_CHANGED_ROOTS: usize = 200;

/// The lowered files, for both sides and for every keystroke.
#[derive(Default)]
pub struct ModuleCache {
    versions: Mutex<FxHashMap<FileId, Vec<Arc<Module>>>>,
    /// Of the file that was last edited. Trees are large, so no other is kept.
    last_parse: Mutex<Option<CleanParse>>,
}

impl ModuleCache {
    pub fn get(&self, source: &Arc<Source>) -> Option<Arc<Module>> {
        /// The baseline's, the buffer's, and one that a fix is tried on.
        const VERSIONS: usize = 3;
        if source.text().len() > MAX_SOURCE_BYTES {
            return None;
        }
        let lock = || self.versions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(versions) = lock().get_mut(&source.file)
            && let Some(position) = versions.iter().position(|known| known.source.text() == source.text())
        {
            versions[..=position].rotate_right(1);
            return Some(versions[0].clone());
        }
        let module = Arc::new(match SourceKind::of(source.path()) {
            SourceKind::Json => lower::lower_json(source.clone())?,
            kind => {
                let (language, is_edit) = (kind.language()?, lock().contains_key(&source.file));
                let parsed = if is_edit { self.parse_edit(source, language) } else { None };
                lower::lower(source.clone(), language, parsed)
            }
        });
        let mut cache = lock();
        let versions = cache.entry(source.file).or_default();
        versions.insert(0, module.clone());
        versions.truncate(VERSIONS);
        Some(module)
    }

    fn parse_edit(&self, source: &Arc<Source>, language: Language) -> Option<tree_sitter::Tree> {
        let last_parse = || self.last_parse.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = last_parse().clone();
        let parsed = CleanParse::of(source, language, earlier)?;
        *last_parse() = Some(parsed.clone());
        Some(parsed.tree)
    }
}

pub struct Project<'p> {
    pub files: &'p dyn FileTree,
    survey: &'p Survey,
    cache: &'p ModuleCache,
    /// The files that may differ from the survey. `None` for one that this side does not have.
    changed: BTreeMap<&'p str, Option<Marks>>,
    /// The files whose top level is run, in order.
    pub roots: Vec<FileId>,
    is_root: FxHashSet<FileId>,
    is_excluded: &'p dyn Fn(&str) -> bool,
    resolver: RefCell<Resolver>,
}

/// The folders around a path, from the nearest to the root, which is empty.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""])
}

fn syntax_error_at(module: &Module, place: Span) -> Error {
    let error = Error::new(ErrorKind::Syntax, "syntax error: the code does not parse here");
    error.at(module.source.text(), place.start).in_file(module.source.path())
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

impl<'p> Project<'p> {
    pub fn new(
        files: &'p dyn FileTree,
        survey: &'p Survey,
        cache: &'p ModuleCache,
        changed: &'p BTreeSet<String>,
        is_excluded: &'p dyn Fn(&str) -> bool,
    ) -> Self {
        let mut marks = BTreeMap::new();
        for path in changed {
            let source = files.read(path).ok().flatten();
            marks.insert(path.as_str(), source.map(|source| Marks::of(path, source.text().as_bytes())));
        }
        let resolver = RefCell::default();
        let mut project = Self {
            files,
            survey,
            cache,
            changed: marks,
            roots: Vec::new(),
            is_root: FxHashSet::default(),
            is_excluded,
            resolver,
        };
        project.roots = project.find_roots();
        project.is_root = project.roots.iter().copied().collect();
        project
    }

    /// The files with signs and the changed ones, in the packages that show evidence of tools.
    fn find_roots(&self) -> Vec<FileId> {
        let mut candidates: BTreeMap<&str, Marks> = BTreeMap::new();
        for (path, &marks) in &self.survey.marked {
            if !self.changed.contains_key(path.as_str()) {
                candidates.insert(path, marks);
            }
        }
        for (&path, marks) in &self.changed {
            let Some(marks) = *marks else { continue };
            let is_code = SourceKind::of(path).language().is_some() && !signs::declares_no_tools(path);
            if marks.has_signs
                || (is_code && self.changed.len() <= MAX_CHANGED_ROOTS && !self.is_bundle(path))
            {
                candidates.insert(path, marks);
            }
        }
        candidates.retain(|path, _| !(self.is_excluded)(path));
        let package = |path: &'p str| (SourceKind::of(path).language(), self.package_of(path));
        // The baseline's evidence counts too: a package that changes its framework keeps its tools.
        let surveyed = self.survey.marked.iter().map(|(path, marks)| (path.as_str(), marks));
        let with_evidence: FxHashSet<_> = candidates
            .iter()
            .map(|(&path, marks)| (path, marks))
            .chain(surveyed)
            .filter(|(path, marks)| marks.has_evidence && !(self.is_excluded)(path))
            .map(|(path, _)| package(path))
            .collect();
        let mut roots: Vec<(&str, Marks)> =
            candidates.into_iter().filter(|(path, _)| with_evidence.contains(&package(path))).collect();
        // A server's own file may loop over a registry that the others fill.
        roots.sort_by_key(|(_, marks)| marks.makes_server);
        roots.into_iter().map(|(path, _)| FileId::new(path)).collect()
    }

    /// Whether the settings leave the file in.
    pub fn is_watched(&self, file: FileId) -> bool {
        !(self.is_excluded)(file.path())
    }

    fn is_bundle(&self, path: &str) -> bool {
        self.files.read(path).ok().flatten().is_some_and(|source| signs::is_bundle(source.text().as_bytes()))
    }

    /// The nearest folder with a manifest.
    pub fn package_of<'s>(&self, path: &'s str) -> &'s str {
        let manifests: &[&str] = match SourceKind::of(path).language() {
            Some(Language::Python) => &["pyproject.toml", "setup.py"],
            Some(Language::Go) => &["go.mod"],
            _ => &["package.json"],
        };
        folders_of(path)
            .find(|folder| manifests.iter().any(|name| self.has_file(&join(folder, name))))
            .unwrap_or("")
    }

    /// Lowers the roots on all cores, ahead of the evaluator.
    pub fn lower_roots(&self) {
        const FILES_A_THREAD: usize = 4;
        let (files, cache) = (self.files, self.cache);
        let is_new = |file: &&FileId| {
            !cache.versions.lock().unwrap_or_else(PoisonError::into_inner).contains_key(file)
        };
        let waiting: Vec<FileId> = self.roots.iter().filter(is_new).copied().collect();
        let threads =
            std::thread::available_parallelism().map_or(1, usize::from).min(waiting.len() / FILES_A_THREAD);
        let waiting = Mutex::new(waiting);
        let work = || {
            while let Some(file) = waiting.lock().ok().and_then(|mut waiting| waiting.pop()) {
                if let Ok(Some(source)) = files.read(file.path()) {
                    cache.get(&source);
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..threads {
                // A thread that does not start leaves its files to the evaluator.
                let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
        });
    }

    pub fn syntax_error(&self, file: FileId) -> Option<Error> {
        let module = self.module(file)?;
        Some(syntax_error_at(&module, *module.errors.first()?))
    }

    /// The file's first syntax error that `earlier` does not have. The parser does not know all of the newest
    /// syntax, so an error that the baseline has too is no fault of the change.
    pub fn new_syntax_error(&self, file: FileId, earlier: &Project<'_>) -> Option<Error> {
        let module = self.module(file)?;
        let last = module.errors.last()?;
        let Some(old) = earlier.module(file) else { return self.syntax_error(file) };
        if module.errors.len() <= old.errors.len() {
            return None;
        }
        let is_old = |error: &&Span| {
            old.errors.iter().any(|known| known.of(old.source.text()) == error.of(module.source.text()))
        };
        Some(syntax_error_at(&module, *module.errors.iter().find(|error| !is_old(error)).unwrap_or(last)))
    }

    /// The file's functions and classes without their bodies. Empty if there is no such file.
    pub fn outline(&self, file: FileId) -> Outline {
        self.module(file).map(|module| module.outline()).unwrap_or_default()
    }

    /// How many words of the file suggest tools.
    pub fn count_signs(&self, file: FileId) -> usize {
        self.module(file).map_or(0, |module| module.signs.len())
    }

    pub fn module(&self, file: FileId) -> Option<Arc<Module>> {
        let source = self.files.read(file.path()).ok()??;
        self.cache.get(&if source.file == file { source } else { Arc::new(source.seen_at(file.path())) })
    }

    /// Whether an import runs the file at once. A barrel is run for the files that it imports.
    pub fn runs_on_import(&self, file: FileId) -> bool {
        let name = file_name(file.path());
        self.is_root.contains(&file) || name == "__init__.py" || name.starts_with("index.")
    }

    fn marks(&self, file: FileId) -> Marks {
        let marks = self.changed.get(file.path()).copied();
        marks.unwrap_or_else(|| self.survey.marked.get(file.path()).copied()).unwrap_or_default()
    }

    pub fn has_signs(&self, file: FileId) -> bool {
        self.marks(file).has_signs
    }

    pub fn has_evidence(&self, file: FileId) -> bool {
        self.marks(file).has_evidence
    }

    pub fn has_file(&self, path: &str) -> bool {
        match self.changed.get(path) {
            Some(marks) => marks.is_some(),
            None => self.survey.paths.contains(path),
        }
    }

    /// The source files and manifests under a folder, at any depth.
    pub fn paths_under(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = join(folder, "");
        let from = self.survey.paths.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        let added: Vec<&str> = self
            .changed
            .keys()
            .copied()
            .filter(|path| path.starts_with(&prefix) && !self.survey.paths.contains(*path))
            .collect();
        let surveyed = from.map(String::as_str).take_while(move |path| path.starts_with(&prefix));
        surveyed.chain(added).filter(|path| self.has_file(path))
    }

    pub fn resolve(&self, from: &Module, specifier: &str) -> Resolution {
        self.resolver.borrow_mut().resolve(self, from, specifier)
    }

    /// The major version of a package that the manifest nearest to `file` asks for.
    pub fn major_version(&self, file: FileId, package: &'static str) -> Option<u32> {
        self.resolver.borrow_mut().major_version(self, file, package)
    }
}
