//! One side's text, parsed only if it or the other side may hold tools, and then once.

use std::sync::{Arc, OnceLock};

use super::Versions;
use crate::dialects::{ToolFile, may_hold_tools, shows_signs_of_tools};
use crate::error::{Error, ErrorKind};
use crate::limits;

pub struct Source {
    name: String,
    text: String,
    parsed: OnceLock<Result<Arc<ToolFile>, Error>>,
    is_tool_file: OnceLock<bool>,
}

/// What the two sides of a file amount to.
pub enum Reading {
    NoTools,
    Ready(Versions),
    /// Only the baseline cannot be read. The versions have the current side alone.
    BadBaseline(Error, Versions),
    Bad(Error),
}

impl Source {
    pub fn new(text: String, name: &str) -> Self {
        Self { name: name.to_owned(), text, parsed: OnceLock::new(), is_tool_file: OnceLock::new() }
    }

    pub fn from_bytes(bytes: Vec<u8>, name: &str) -> Self {
        let source = crate::files::Source::from_bytes(&bytes, name);
        match source.defect() {
            Some(error) => Self::unreadable(error.clone(), source.text().to_owned()),
            None => Self::new(source.text().to_owned(), name),
        }
    }

    /// `text` is as much as could be made out, which shows whether the file is meant to hold tools.
    pub fn unreadable(error: Error, text: String) -> Self {
        Self { parsed: Err(error).into(), ..Self::new(text, "") }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why the text could not be made out, before any parsing.
    pub fn error(&self) -> Option<Error> {
        self.parsed.get()?.clone().err()
    }

    pub fn parsed(&self) -> Result<Arc<ToolFile>, Error> {
        let parse = || match self.text.len() > limits::MAX_FILE_BYTES {
            true => Err(limits::too_large()),
            false => {
                ToolFile::read(&crate::files::Source::new(self.text.clone(), &self.name), false).map(Arc::new)
            }
        };
        self.parsed.get_or_init(parse).clone()
    }

    /// Text that does not parse counts only if it looks like a tool file, so that other people's
    /// templates are left alone.
    pub fn is_tool_file(&self) -> bool {
        *self.is_tool_file.get_or_init(|| {
            may_hold_tools(&self.text)
                && match self.parsed() {
                    Ok(file) => !file.tools.is_empty(),
                    Err(error) => error.kind == ErrorKind::Ambiguous || shows_signs_of_tools(&self.text),
                }
        })
    }

    pub fn has_tools(&self) -> bool {
        self.is_tool_file() && self.parsed().is_ok()
    }
}

impl Reading {
    /// `None` is a side on which the file does not exist.
    pub fn of([old_path, path]: [&str; 2], old: Option<&Source>, new: Option<&Source>) -> Self {
        if !old.into_iter().chain(new).any(Source::is_tool_file) {
            return Self::NoTools;
        }
        let versions = |old, new| Versions { old_path: old_path.to_owned(), ..Versions::new(path, old, new) };
        match [old, new].map(|side| side.map(Source::parsed).transpose()) {
            [_, Err(error)] => Self::Bad(error),
            [Err(error), Ok(new)] => Self::BadBaseline(error, versions(None, new)),
            [Ok(old), Ok(new)] => Self::Ready(versions(old, new)),
        }
    }
}
