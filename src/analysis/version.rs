//! One side of one file, and what it holds.

use std::sync::{Arc, OnceLock};

use crate::dialects::{ParseOutcome, ToolFile};
use crate::error::{Error, ErrorKind};
use crate::files::{Entry, FileTree, Lookup, Source, SourceKind};
use crate::settings::Settings;

pub(super) struct Version {
    pub source: Arc<Source>,
    pub outcome: ParseOutcome,
    /// Whether `include` in the settings names the file.
    is_included: bool,
    parsed: OnceLock<Result<Arc<ToolFile>, Error>>,
}

/// `None` where the file does not exist.
pub(super) type Side = Result<Option<Arc<Version>>, Error>;

/// Stands for a path that leads out of the tree. Its text is the link's target, so that a changed link differs.
fn outside_source(files: &dyn FileTree, path: &str) -> Source {
    let (text, cause) = match files.entry(path) {
        Ok(Entry::Link(target)) => {
            (target, "it is a link that leads out of the repository, and those are never read")
        }
        _ => (
            path.to_owned(),
            "it is in a submodule or behind a link that leads out of the repository, and those are never read",
        ),
    };
    Source::with_defect(text, Error::new(ErrorKind::Io, cause), path)
}

impl Version {
    /// `had_tools` is whether an earlier version of the file had, which spares the prefilter.
    pub fn read(files: &dyn FileTree, path: &str, settings: &Settings, had_tools: bool) -> Side {
        let source = match files.lookup(path, &mut Vec::new())? {
            Lookup::File(source) if source.path() == path => source,
            Lookup::File(source) => Arc::new(source.seen_at(path)),
            Lookup::Outside if SourceKind::of(path).is_data() => Arc::new(outside_source(files, path)),
            Lookup::Absent(_) | Lookup::Outside => return Ok(None),
        };
        let is_included = settings.includes(path);
        let outcome = if had_tools {
            ParseOutcome::of_later_version(&source, is_included)
        } else {
            ParseOutcome::of(&source, is_included)
        };
        Ok(Some(Arc::new(Self { source, outcome, is_included, parsed: OnceLock::new() })))
    }

    /// `None` if the file does not exist on that side, or could not be fetched.
    pub fn of(side: &Side) -> Option<&Self> {
        side.as_ref().ok()?.as_deref()
    }

    /// The file, if its tools were read.
    pub fn tools(&self) -> Option<&ToolFile> {
        match &self.outcome {
            ParseOutcome::Tools(file) => Some(file),
            _ => None,
        }
    }

    /// Whether it is sure to be meant to hold tools, even if it does not parse.
    pub fn is_tool_file(&self) -> bool {
        matches!(self.outcome, ParseOutcome::Tools(_) | ParseOutcome::Broken(_))
    }

    pub fn may_hold_tools(&self) -> bool {
        !matches!(self.outcome, ParseOutcome::NoTools)
    }

    pub fn why_unread(&self) -> Option<&str> {
        match &self.outcome {
            ParseOutcome::Unread(why) => Some(why),
            _ => None,
        }
    }

    /// Whether its content is elsewhere or in another encoding, as with an LFS pointer or UTF-16 with no BOM.
    /// Such a file may still hold its tools. Bytes that are no text in any encoding do not.
    pub fn is_in_another_form(&self) -> bool {
        let Some(defect) = self.source.defect() else { return false };
        let is_garbled =
            defect.kind == ErrorKind::Syntax && self.source.text().contains(char::REPLACEMENT_CHARACTER);
        self.why_unread().is_some() && !is_garbled
    }

    /// A side with no tools is parsed only when this is called, which is when the other side has some.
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
