//! The tools of source code on both sides. An edit to one file may change the tools of any other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::OldTree;
use super::changed_file::State;
use super::unread::UnreadFile;
use crate::checks::FilePair;
use crate::code::{
    FileTools, MAX_SOURCE_BYTES, ModuleCache, Project, Reading, Survey, Unreadable, bears_on_code,
    on_large_stack, pair_tools,
};
use crate::dialects::ToolFile;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Language, Overlay, Source, SourceKind};
use crate::limits::STACK_BYTES;
use crate::settings::Settings;
use crate::text::FileId;

/// What is kept for as long as the baseline stays.
#[derive(Default)]
pub(super) struct CodeCache {
    survey: OnceLock<Result<Survey, Error>>,
    pub modules: ModuleCache,
    /// The old side's reading, with the changed paths that it was made for.
    baseline: Mutex<Option<(BTreeSet<String>, Arc<Reading>)>>,
}

impl CodeCache {
    /// `paths` are those at which the two trees may differ.
    pub fn survey(
        &self,
        old: &dyn FileTree,
        new: &dyn FileTree,
        paths: &BTreeSet<String>,
    ) -> Result<&Survey, Error> {
        self.survey.get_or_init(|| Survey::of_baseline(old, new, paths)).as_ref().map_err(Error::clone)
    }
}

/// In the order of their paths. A source file is judged as code, whatever else it may parse as.
pub(super) fn join(data: Vec<(FileId, State)>, code: &[(FileId, State)]) -> Vec<(FileId, State)> {
    if code.is_empty() {
        return data;
    }
    let mut by_path: BTreeMap<_, _> = data.into_iter().map(|entry| (entry.0.path(), entry)).collect();
    for entry in code {
        // A file may be unread in part. The tools that were read are judged all the same.
        if !matches!(entry.1, State::Unread(_)) {
            by_path.insert(entry.0.path(), entry.clone());
        }
    }
    by_path.into_values().collect()
}

/// Code may take a schema from any JSON file.
pub(super) fn may_change_code_tools(path: &str) -> bool {
    bears_on_code(path) || SourceKind::of(path) == SourceKind::Json
}

/// The source files whose tools the change bears on. `paths` are those at which the two trees may differ.
pub(super) fn states(
    old: &OldTree,
    new: &Arc<dyn FileTree>,
    paths: &BTreeSet<String>,
    settings: &Settings,
) -> Vec<(FileId, State)> {
    let Some(first) = paths.iter().find(|path| may_change_code_tools(path)).map(|path| FileId::new(path))
    else {
        return Vec::new();
    };
    let states = old.code.survey(&*old.files, &**new, paths).and_then(|survey| {
        let changed: BTreeSet<String> =
            paths.iter().filter(|path| bears_on_code(path) || survey.may_import(path)).cloned().collect();
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        let is_excluded = |path: &str| settings.excludes(path);
        on_large_stack(|| Sides { old, new, survey, changed: &changed, is_excluded: &is_excluded }.states())
    });
    states.unwrap_or_else(|error| vec![(first, State::Failed(error.in_file(first.path())))])
}

/// The outermost folder of `path` inside `package`, with its slash. Scripts beside that folder are not its code.
fn top_folder<'p>(path: &'p str, package: &str) -> &'p str {
    let start = if package.is_empty() { 0 } else { package.len() + 1 };
    match path.get(start..).and_then(|inside| inside.find('/')) {
        Some(length) => &path[..=start + length],
        None => "",
    }
}

struct Sides<'s> {
    old: &'s OldTree,
    new: &'s Arc<dyn FileTree>,
    survey: &'s Survey,
    changed: &'s BTreeSet<String>,
    is_excluded: &'s dyn Fn(&str) -> bool,
}

impl<'s> Sides<'s> {
    fn project<'p>(&'p self, files: &'p dyn FileTree) -> Project<'p> {
        Project::new(files, self.survey, &self.old.code.modules, self.changed, self.is_excluded)
    }

    /// If the old side has to be read, another thread parses the edited ones of the `new_roots` meanwhile.
    fn old_reading(&self, project: &Project<'_>, new_roots: &[FileId]) -> Arc<Reading> {
        let mut known = self.old.code.baseline.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((changed, reading)) = &*known
            && changed == self.changed
        {
            return reading.clone();
        }
        let (new, changed, modules) = (self.new, self.changed, &self.old.code.modules);
        let parse_new_side = || {
            for file in new_roots.iter().filter(|file| changed.contains(file.path())) {
                if let Ok(Some(source)) = new.read(file.path()) {
                    modules.get(&source);
                }
            }
        };
        let reading = std::thread::scope(|scope| {
            // A thread that does not start leaves its files to the evaluator.
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse_new_side);
            Arc::new(Reading::of(project))
        });
        *known = Some((self.changed.clone(), reading.clone()));
        reading
    }

    fn states(&self) -> Vec<(FileId, State)> {
        let (old_project, current) = (self.project(&*self.old.files), self.project(&**self.new));
        if old_project.roots.is_empty() && current.roots.is_empty() {
            return Vec::new();
        }
        let old = self.old_reading(&old_project, &current.roots);

        // A file that cannot be read stands in as it was, so that it takes no other file's tools with it.
        let mut states = BTreeMap::new();
        let mut readable = Overlay::over(self.new.clone());
        for file in self.changed.iter().map(|path| FileId::new(path)) {
            let is_read = old.files.contains(&file) || current.roots.contains(&file);
            let Some(error) = is_read.then(|| self.fault_in(file, &current, &old_project)).flatten() else {
                continue;
            };
            match self.old.files.read(file.path()) {
                Ok(Some(source)) => readable.insert(source),
                _ => readable.insert(Arc::new(Source::new(String::new(), file.path()))),
            }
            // A file that had these words and no tool before has none now.
            let may_gain_tools = current.has_evidence(file)
                && (!old_project.has_evidence(file)
                    || current.module(file).is_none()
                    || current.count_signs(file) > old_project.count_signs(file));
            let had_tools =
                old.depends_on(file) || old.unreadable.iter().any(|place| place.site.file == file);
            if had_tools || may_gain_tools {
                states.insert(file.path(), State::Failed(error.in_file(file.path())));
            }
        }
        let new_project = self.project(&readable);
        let new = Reading::of(&new_project);

        for (path, tools) in pair_tools(&old, &new) {
            let is_affected = self.changed.contains(path) || tools.has_differences();
            if is_affected && !(self.is_excluded)(path) && !states.contains_key(path) {
                let state = self
                    .pair(FileId::new(path), tools)
                    .map_or_else(|error| State::Failed(error.in_file(path)), State::Tools);
                states.insert(path, state);
            }
        }
        let mut states: Vec<_> = states.into_iter().map(|(path, state)| (FileId::new(path), state)).collect();
        states.extend(
            self.unread_files([&old, &new], [&old_project, &new_project])
                .into_iter()
                .map(|unread| (unread.file, State::Unread(unread))),
        );
        states
    }

    /// Why the new side of a changed file cannot be read.
    fn fault_in(&self, file: FileId, new: &Project<'_>, old: &Project<'_>) -> Option<Error> {
        let source = match self.new.read(file.path()) {
            Ok(source) => source?,
            Err(error) => return Some(error),
        };
        if source.text().len() > MAX_SOURCE_BYTES {
            return Some(Error::new(
                ErrorKind::Limit,
                "the file is larger than the limit of 2 MiB for source code",
            ));
        }
        if let Some(defect) = source.defect() {
            return Some(defect.clone());
        }
        if SourceKind::of(file.path()) == SourceKind::Json {
            return source.tree().err();
        }
        new.new_syntax_error(file, old)
    }

    fn pair(&self, file: FileId, tools: FileTools) -> Result<FilePair, Error> {
        let [old_source, new_source] = [self.old.files.read(file.path())?, self.new.read(file.path())?];
        let old = Arc::new(ToolFile::of_code(file, tools.old, old_source)?);
        let new = match new_source {
            Some(source) => Some(Arc::new(ToolFile::of_code(file, tools.new, Some(source))?)),
            None => None,
        };
        Ok(FilePair::new([file; 2], Some(Ok(old)), new))
    }

    /// The changed files that may have changed tools which cannot be read.
    fn unread_files(&self, [old, new]: [&Reading; 2], projects: [&Project<'_>; 2]) -> Vec<UnreadFile> {
        let mut unread: BTreeMap<&str, UnreadFile> = BTreeMap::new();
        let why = |side: usize, place: &Unreadable| place.explain(projects[side].files);
        for (side, reading, other) in [(1, new, old), (0, old, new)] {
            for place in &reading.unreadable {
                let file = place.site.file;
                let is_changed = self.changed.contains(file.path());
                let has_counterpart =
                    other.unreadable.iter().any(|known| known.fingerprint == place.fingerprint);
                let had_tools = old.files.contains(&file)
                    && (old.depends_on(file) || old.unreadable.iter().any(|known| known.site.file == file));
                let entry = match (has_counterpart && !(place.is_over_budget && is_changed), had_tools) {
                    (true, _) => continue,
                    (false, true) => UnreadFile::edited(
                        file,
                        why(side, place),
                        "",
                        &format!("{side} {}", place.fingerprint),
                    ),
                    (false, false) => UnreadFile::notice(file, &why(side, place)),
                };
                unread.entry(file.path()).or_insert(entry);
            }
        }
        // Reflection may make a tool of any function that is near, and the evaluator does not see which.
        for path in self.changed {
            let file = FileId::new(path);
            let is_near = |place: &&Unreadable| {
                let site = place.site.file.path();
                SourceKind::of(site) == SourceKind::of(path)
                    && projects[0].package_of(site) == projects[0].package_of(path)
                    && path.starts_with(top_folder(site, projects[0].package_of(site)))
            };
            // JavaScript cannot reflect on a signature. It can only load the files of a folder of tools.
            let is_in_tools_folder = path.split('/').rev().skip(1).any(|folder| folder.contains("tool"));
            if SourceKind::of(path).language() == Some(Language::TypeScript) && !is_in_tools_folder {
                continue;
            }
            let Some(place) = old.unreadable.iter().find(is_near) else { continue };
            if !projects[0].has_signs(file) || old.depends_on(file) || (self.is_excluded)(path) {
                continue;
            }
            let [before, after] = projects.map(|project| project.outline(file));
            if before == after {
                continue;
            }
            let why = format!("it may declare tools, since {}", why(0, place));
            // A new function or another docstring breaks no call.
            let entry = if before.signatures.is_subset(&after.signatures) {
                UnreadFile::notice(file, &why)
            } else {
                UnreadFile::edited(
                    file,
                    why,
                    &format!("{:?}", before.signatures),
                    &format!("{:?}", after.signatures),
                )
            };
            unread.entry(file.path()).or_insert(entry);
        }
        unread.into_values().collect()
    }
}
