//! The changed files with both their sides, and what each amounts to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use super::{OldTree, renames};
use crate::checks::FilePair;
use crate::dialects::{ParseOutcome, ToolFile};
use crate::error::{Error, ErrorKind};
use crate::files::{Entry, FileTree, Lookup, Source, SourceKind, beside, is_under};
use crate::settings::{FILE_NAME, Settings};
use crate::text::{FileId, from_first_difference};

/// An edit of up to this many files is taken for typing, and their old sides are kept for the next.
const FEW_FILES: usize = 8;

#[derive(Clone)]
pub(super) enum State {
    Tools(FilePair),
    /// It may hold tools, and is not judged. The text says why.
    Unread(String),
    Failed(Error),
}

/// One side of a file.
pub(super) struct Version {
    pub source: Arc<Source>,
    outcome: ParseOutcome,
    is_included: bool,
    parsed: OnceLock<Result<Arc<ToolFile>, Error>>,
}

impl Version {
    pub fn is_tool_file(&self) -> bool {
        matches!(self.outcome, ParseOutcome::Tools(_) | ParseOutcome::Broken(_))
    }

    fn unread(&self) -> Option<&String> {
        if let ParseOutcome::Unread(why) = &self.outcome { Some(why) } else { None }
    }

    /// A side with no tools is parsed only if the other side has some.
    pub fn parsed(&self) -> Result<Arc<ToolFile>, Error> {
        match &self.outcome {
            ParseOutcome::Tools(file) => Ok(file.clone()),
            ParseOutcome::Broken(error) => Err(error.clone()),
            ParseOutcome::NoTools | ParseOutcome::Unread(_) => self
                .parsed
                .get_or_init(|| ToolFile::read(&self.source, self.is_included).map(Arc::new))
                .clone(),
        }
    }
}

/// `None` where the file does not exist.
type Side = Result<Option<Arc<Version>>, Error>;

#[derive(Clone)]
pub(super) struct ChangedFile {
    pub file: FileId,
    pub old_file: FileId,
    pub old: Side,
    pub new: Side,
    /// Whether git stores it through a filter, so that the baseline's copy may be in another form.
    is_filtered: bool,
    state: Arc<OnceLock<Option<State>>>,
}

fn tools_of(side: &Side) -> Option<&ToolFile> {
    match &side.as_ref().ok()?.as_ref()?.outcome {
        ParseOutcome::Tools(file) => Some(file),
        _ => None,
    }
}

fn side(files: &dyn FileTree, path: &str, settings: &Settings, earlier: Option<&ToolFile>) -> Side {
    let source = match files.lookup(path, &mut Vec::new())? {
        Lookup::File(source) if source.path() == path => source,
        Lookup::File(source) => Arc::new(source.seen_at(path)),
        Lookup::Outside if SourceKind::of(path).is_data() => {
            let cause = "it is a link that leads out of the repository, and those are never read";
            Arc::new(Source::unreadable(Error::new(ErrorKind::Io, cause), path))
        }
        Lookup::Absent(_) | Lookup::Outside => return Ok(None),
    };
    let is_included = settings.includes(path);
    let outcome = match earlier {
        Some(_) => ParseOutcome::of_later_version(&source, is_included),
        None => ParseOutcome::of(&source, is_included),
    };
    Ok(Some(Arc::new(Version { source, outcome, is_included, parsed: OnceLock::new() })))
}

impl ChangedFile {
    pub fn load(old: &OldTree, new: &dyn FileTree, settings: &Settings, path: &str) -> Self {
        Self::over(side(&*old.files, path, settings, None), &Ok(None), new, settings, path)
    }

    /// `previous` is the new side before the last edit.
    fn over(old: Side, previous: &Side, new: &dyn FileTree, settings: &Settings, path: &str) -> Self {
        let holds_tools = |side: &Side| matches!(side, Ok(Some(version)) if version.is_tool_file());
        let (file, current) =
            (FileId::new(path), side(new, path, settings, tools_of(previous).or(tools_of(&old))));
        let is_filtered = holds_tools(&current)
            && matches!(old, Ok(Some(_)))
            && !holds_tools(&old)
            && new.is_filtered(path);
        Self { file, old_file: file, old, new: current, is_filtered, state: Arc::default() }
    }

    /// This new file, with the old side of a deleted one.
    pub fn renamed_from(&self, deleted: &ChangedFile) -> Self {
        Self { old_file: deleted.file, old: deleted.old.clone(), state: Arc::default(), ..self.clone() }
    }

    fn is_edited(&self) -> bool {
        match (&self.old, &self.new) {
            (Ok(None), Ok(None)) => false,
            // Git may change line ends between a commit and the work tree.
            (Ok(Some(old)), Ok(Some(new))) if old.source.defect().or(new.source.defect()).is_none() => {
                let (old, new) = from_first_difference(old.source.text(), new.source.text());
                old.lines().ne(new.lines())
            }
            _ => true,
        }
    }

    /// `None` for a file that has nothing to do with tools.
    pub fn state(&self, label: &str) -> Option<&State> {
        self.state.get_or_init(|| self.find_state(label)).as_ref()
    }

    fn find_state(&self, label: &str) -> Option<State> {
        let path = self.file.path();
        let [old, new] = [&self.old, &self.new].map(|side| side.as_ref().ok().and_then(Option::as_deref));
        let has_tools = old.into_iter().chain(new).any(Version::is_tool_file);
        let failed = |error: Error| Some(State::Failed(error.in_file(path)));
        let in_baseline = |error: &Error| Error { line: None, ..error.clone() }.in_baseline(label);
        if let Some(error) = self.old.as_ref().err().map(in_baseline).or(self.new.clone().err()) {
            return match has_tools || (matches!(self.new, Ok(None)) && SourceKind::of(path).is_data()) {
                true => failed(error),
                false => SourceKind::of(path).is_data().then_some(State::Unread(error.message)),
            };
        }
        // A pointer, or UTF-16 with no BOM, may hold the tools still. Bytes that are no text in any way do not.
        let is_another_form = |new: &Version| {
            new.unread().is_some()
                && new.source.defect().is_some()
                && !new.source.text().contains(char::REPLACEMENT_CHARACTER)
        };
        if !has_tools || new.is_some_and(is_another_form) {
            let why = new.and_then(Version::unread).or(old.and_then(Version::unread));
            return why.filter(|_| self.is_edited()).cloned().map(State::Unread);
        }
        let new = match new.map(Version::parsed).transpose() {
            Ok(new) => new,
            Err(error) => return failed(error),
        };
        match old.map(Version::parsed) {
            Some(Err(error)) if error.kind == ErrorKind::Io => failed(in_baseline(&error)),
            _ if self.is_filtered => {
                let cause = "git stores this file through a filter, and its stored form holds no tools to compare with";
                failed(in_baseline(&Error::new(ErrorKind::Io, cause)))
            }
            old => Some(State::Tools(FilePair::new([self.old_file, self.file], old, new))),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct ChangedFiles {
    /// Those that have to do with tools, and those that are being typed in.
    files: BTreeMap<&'static str, Arc<ChangedFile>>,
    submodules: BTreeSet<&'static str>,
    /// The tool files, the other YAML and JSON files and the links whose two versions differ.
    edited: Arc<BTreeSet<&'static str>>,
    is_everything: bool,
}

/// The files that a link to a folder shows, by their paths through the link.
fn behind_link(files: &dyn FileTree, link: &str) -> Vec<String> {
    let Ok(Entry::Link(target)) = files.entry(link) else { return Vec::new() };
    let folder = match beside(link, &target).map(|target| files.lookup(&target, &mut Vec::new())) {
        Some(Ok(Lookup::Absent(folder))) if !folder.is_empty() => folder,
        _ => return Vec::new(),
    };
    let found = Mutex::new(Vec::new());
    // Only the names are wanted, so no file is.
    let note = |path: &str| {
        if let (true, Ok(mut found)) = (is_under(path, &folder), found.lock()) {
            found.push(format!("{link}{}", &path[folder.len()..]));
        }
        false
    };
    files.scan(&note, &|_, _| {}).ok();
    found.into_inner().unwrap_or_default()
}

impl ChangedFiles {
    /// For two trees that share no file.
    pub fn everything() -> Self {
        Self { is_everything: true, ..Self::default() }
    }

    /// Reads these paths, or reads them again.
    pub fn load<'a>(
        &mut self,
        old: &OldTree,
        new: &dyn FileTree,
        settings: &Settings,
        paths: impl ExactSizeIterator<Item = &'a str>,
    ) {
        let is_typing = paths.len() <= FEW_FILES;
        for path in paths.filter(|&path| {
            path != FILE_NAME && (!SourceKind::of(path).is_prose() || settings.includes(path))
        }) {
            if settings.excludes(path) {
                self.set_edited(path, SourceKind::of(path).is_data());
                continue;
            }
            // The entries keep their sources alive, so that each is read once.
            let known = self.files.get(path).filter(|known| matches!(known.old, Ok(Some(_)))).cloned();
            let entries = [&*old.files, new].map(|files| files.entry(path).ok());
            let file = match known {
                Some(known) => ChangedFile::over(known.old.clone(), &known.new, new, settings, path),
                None => ChangedFile::load(old, new, settings, path),
            };
            self.keep(file, &old.label, is_typing);
            let path = FileId::new(path).path();
            self.submodules.remove(path);
            if entries.iter().any(|entry| matches!(entry, Some(Entry::Submodule))) {
                self.submodules.insert(path);
            }
            if entries.iter().any(|entry| matches!(entry, Some(Entry::Link(_)))) {
                let shown: BTreeSet<String> =
                    [&*old.files, new].into_iter().flat_map(|files| behind_link(files, path)).collect();
                self.set_edited(path, SourceKind::of(path).is_data() || !shown.is_empty());
                for path in
                    shown.iter().filter(|path| !SourceKind::of(path).is_prose() && !settings.excludes(path))
                {
                    self.keep(ChangedFile::load(old, new, settings, path), &old.label, false);
                }
            }
        }
    }

    fn keep(&mut self, file: ChangedFile, label: &str, is_typing: bool) {
        let path = file.file.path();
        let is_relevant = file.state(label).is_some();
        self.set_edited(path, (SourceKind::of(path).is_data() || is_relevant) && file.is_edited());
        match is_relevant || (is_typing && SourceKind::of(path).is_data()) {
            true => self.files.insert(path, Arc::new(file)),
            false => self.files.remove(path),
        };
    }

    fn set_edited(&mut self, path: &str, is_edited: bool) {
        if self.edited.contains(path) != is_edited {
            let (edited, path) = (Arc::make_mut(&mut self.edited), FileId::new(path).path());
            _ = if is_edited { edited.insert(path) } else { edited.remove(path) };
        }
    }

    pub fn is_edited(&self, path: &str) -> bool {
        self.is_everything || self.edited.contains(path)
    }

    /// The edited paths that a reference may lead to or through.
    pub fn targets(&self) -> impl Iterator<Item = &'static str> {
        self.edited
            .iter()
            .copied()
            .filter(|path| SourceKind::of(path).is_data() || !self.files.contains_key(path))
    }

    /// In the order of their paths, with the two halves of each renamed tool file joined.
    pub fn states(&self, label: &str) -> Vec<(FileId, State)> {
        let files = renames::join(self.files.values().cloned().collect());
        let mut states: Vec<_> =
            files.iter().filter_map(|file| Some((file.file, file.state(label)?.clone()))).collect();
        let why = "it is a submodule, and the tools in it are compared only by a run inside it";
        states.extend(self.submodules.iter().map(|path| (FileId::new(path), State::Unread(why.to_owned()))));
        states.sort_by_cached_key(|(file, _)| file.path());
        states
    }
}
