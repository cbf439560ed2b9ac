//! One changed file with both its sides, and whether it can be compared.

use std::sync::{Arc, OnceLock};

use super::OldTree;
use super::template::is_template;
use super::unread::UnreadFile;
use super::version::{Side, Version};
use crate::checks::FilePair;
use crate::dialects::ParseOutcome;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, SourceKind};
use crate::settings::Settings;
use crate::text::{FileId, from_first_difference};

#[derive(Clone)]
pub(super) enum State {
    /// At least one side has tools, and the two can be compared.
    Tools(FilePair),
    /// It may hold tools, and is not judged.
    Unread(UnreadFile),
    /// It is a tool file, and cannot be compared.
    Failed(Error),
}

#[derive(Clone)]
pub(super) struct ChangedFile {
    pub file: FileId,
    /// Where the baseline has it, which a rename makes differ.
    pub old_file: FileId,
    pub old: Side,
    pub new: Side,
    /// Whether git stores it through a filter that hides its tools, so that the baseline's copy shows none.
    is_filtered: bool,
    /// Whether `include` names this very file.
    is_included_by_name: bool,
    state: Arc<OnceLock<Option<State>>>,
}

fn baseline_error(error: &Error, label: &str) -> Error {
    // The line would be taken for one of the current text.
    Error { line: None, ..error.clone() }.in_baseline(label)
}

impl ChangedFile {
    pub fn load(old: &OldTree, new: &dyn FileTree, settings: &Settings, path: &str) -> Self {
        Self::with_old_side(Version::read(&*old.files, path, settings, false), new, settings, path)
    }

    /// Reads the new side again, after an edit.
    pub fn reload(&self, new: &dyn FileTree, settings: &Settings) -> Self {
        Self::with_old_side(self.old.clone(), new, settings, self.file.path())
    }

    fn with_old_side(old: Side, files: &dyn FileTree, settings: &Settings, path: &str) -> Self {
        let had_tools = Version::of(&old).and_then(Version::tools).is_some();
        let new = Version::read(files, path, settings, had_tools);
        let is_filtered = Version::of(&new).is_some_and(Version::is_tool_file)
            && Version::of(&old).is_some_and(|old| !old.is_tool_file())
            && files.is_filtered(path);
        let file = FileId::new(path);
        let is_included_by_name = settings.includes_by_name(path);
        Self { file, old_file: file, old, new, is_filtered, is_included_by_name, state: Arc::default() }
    }

    /// This new file, with the old side of a deleted one.
    pub fn renamed_from(&self, deleted: &ChangedFile) -> Self {
        Self { old_file: deleted.file, old: deleted.old.clone(), state: Arc::default(), ..self.clone() }
    }

    pub fn is_edited(&self) -> bool {
        match (&self.old, &self.new) {
            (Ok(None), Ok(None)) => false,
            (Ok(Some(old)), Ok(Some(new))) if old.source.defect().or(new.source.defect()).is_none() => {
                // By lines, since git may change line ends between a commit and the work tree.
                let (old, new) = from_first_difference(old.source.text(), new.source.text());
                old.lines().ne(new.lines())
            }
            _ => true,
        }
    }

    /// `None` for a file that has nothing to do with tools. `label` is what errors call the baseline.
    pub fn state(&self, label: &str) -> Option<&State> {
        self.state.get_or_init(|| self.find_state(label)).as_ref()
    }

    fn find_state(&self, label: &str) -> Option<State> {
        let (old, new) = match (&self.old, &self.new) {
            (Ok(old), Ok(new)) => (old.as_deref(), new.as_deref()),
            (Err(error), _) => return self.state_of_unfetched(baseline_error(error, label)),
            (_, Err(error)) => return self.state_of_unfetched(error.clone()),
        };
        if let Some(why) = why_template_is_unread(old, new) {
            return Some(self.unread(why));
        }
        if !self.is_included_by_name
            && let Some(why) = why_neither_side_parses(old, new)
        {
            return self.is_edited().then(|| self.unread(why));
        }
        if let Some(error) = new.and_then(|new| self.unmet_include(new)) {
            return Some(State::Failed(error));
        }
        if !self.has_tool_file() || new.is_some_and(Version::is_in_another_form) {
            if !self.is_edited() {
                return None;
            }
            let why = new.and_then(Version::why_unread).or(old.and_then(Version::why_unread))?;
            return Some(self.unread(why.to_owned()));
        }
        Some(match self.pair(old, new, label) {
            Ok(pair) => State::Tools(pair),
            Err(error) => State::Failed(error.in_file(self.file.path())),
        })
    }

    /// The user has said that the file holds tools, so finding none must not pass for a comparison.
    fn unmet_include(&self, new: &Version) -> Option<Error> {
        let path = self.file.path();
        let kind = SourceKind::of(path);
        if !self.is_included_by_name
            || self.has_tool_file()
            || kind.is_code()
            || new.source.defect().is_some()
        {
            return None;
        }
        let is_empty =
            if kind.is_data() { new.why_unread().is_none() } else { new.source.text().trim().is_empty() };
        if is_empty {
            return None;
        }
        let cause = "`include` names this file, but no tool could be read from it. Give each tool a name and a \
                     description or parameters, or take the file out of `include`";
        Some(Error::new(ErrorKind::Syntax, cause).in_file(path))
    }

    fn has_tool_file(&self) -> bool {
        [&self.old, &self.new].into_iter().filter_map(Version::of).any(Version::is_tool_file)
    }

    fn unread(&self, why: String) -> State {
        State::Unread(UnreadFile::between(self.file, why, &self.old, &self.new))
    }

    /// For a file of which git or the disk could not give one side.
    fn state_of_unfetched(&self, error: Error) -> Option<State> {
        let is_data = SourceKind::of(self.file.path()).is_data();
        let is_deleted = matches!(self.new, Ok(None));
        if self.has_tool_file() || (is_data && is_deleted) {
            return Some(State::Failed(error.in_file(self.file.path())));
        }
        if is_data { Some(self.unread(error.message)) } else { None }
    }

    /// An old side that does not parse is no error, or its repair could never land.
    fn pair(&self, old: Option<&Version>, new: Option<&Version>, label: &str) -> Result<FilePair, Error> {
        let new = new.map(Version::parsed).transpose()?;
        let old = old.map(Version::parsed);
        if let Some(Err(error)) = &old
            && error.kind == ErrorKind::Io
        {
            return Err(baseline_error(error, label));
        }
        if self.is_filtered {
            let cause =
                "git stores this file through a filter, and its stored form holds no tools to compare with";
            return Err(baseline_error(&Error::new(ErrorKind::Io, cause), label));
        }
        Ok(FilePair::new([self.old_file, self.file], old, new))
    }
}

/// A template such as a Helm chart never parses, so that is no error of this change, unless the file's tools
/// could be read before.
fn why_template_is_unread(old: Option<&Version>, new: Option<&Version>) -> Option<String> {
    let new = new?;
    let ParseOutcome::Broken(error) = &new.outcome else { return None };
    if old.and_then(Version::tools).is_some() || !is_template(&new.source, error) {
        return None;
    }
    Some(Error { file: None, ..error.clone() }.to_string())
}

/// This change did not break such a file, so it is no error of this change.
fn why_neither_side_parses(old: Option<&Version>, new: Option<&Version>) -> Option<String> {
    let (ParseOutcome::Broken(old_error), ParseOutcome::Broken(error)) = (&old?.outcome, &new?.outcome)
    else {
        return None;
    };
    if old_error.kind != ErrorKind::Syntax || error.kind != ErrorKind::Syntax {
        return None;
    }
    let line = error.line.map_or(String::new(), |line| format!("line {line}: "));
    Some(format!(
        "it seems to hold tools, and parses neither now nor in the baseline: {line}{}",
        error.message
    ))
}
