//! The two sides of one tool file.

use std::sync::{Arc, OnceLock};

use crate::dialects::ToolFile;
use crate::diff::{Comparison, Pairing, Side};
use crate::error::Error;
use crate::settings::DEFAULT_RENAME_CONFIDENCE;
use crate::text::FileId;

#[derive(Clone)]
pub struct FilePair {
    pub file: FileId,
    /// Where the baseline has it, which a rename makes differ.
    pub old_file: FileId,
    /// Empty if the file is new, or if the baseline's copy could not be read.
    pub old: Arc<ToolFile>,
    /// Empty if the file is deleted.
    pub new: Arc<ToolFile>,
    pub is_new: bool,
    pub is_deleted: bool,
    /// Why the baseline's copy could not be read.
    pub old_error: Option<Error>,
    by_name: Arc<OnceLock<Pairing>>,
}

impl FilePair {
    /// `None` is a side on which the file does not exist.
    pub fn new(
        [old_file, file]: [FileId; 2],
        old: Option<Result<Arc<ToolFile>, Error>>,
        new: Option<Arc<ToolFile>>,
    ) -> Self {
        Self {
            file,
            old_file,
            is_new: old.is_none(),
            is_deleted: new.is_none(),
            old_error: old.clone().and_then(Result::err),
            old: old.and_then(Result::ok).unwrap_or_else(|| Arc::new(ToolFile::empty(old_file))),
            new: new.unwrap_or_else(|| Arc::new(ToolFile::empty(file))),
            by_name: Arc::default(),
        }
    }

    pub fn path(&self) -> &'static str {
        self.file.path()
    }

    /// Whether the tools are declared in source code.
    pub fn is_code(&self) -> bool {
        self.old.code.is_some() || self.new.code.is_some()
    }

    /// The tools that the file itself declares, paired by name alone.
    pub(super) fn by_name(&self) -> &Pairing {
        self.by_name.get_or_init(|| {
            let [old, new] = [&self.old, &self.new].map(|file| Side::alone(file.clone()));
            Pairing::by_name(&Comparison::new(old, new, DEFAULT_RENAME_CONFIDENCE))
        })
    }

    /// Whether both stand for the same two parses.
    pub fn is_same(&self, other: &FilePair) -> bool {
        (self.file, self.old_file, self.is_new, self.is_deleted, &self.old_error)
            == (other.file, other.old_file, other.is_new, other.is_deleted, &other.old_error)
            && (self.is_new || self.old_error.is_some() || Arc::ptr_eq(&self.old, &other.old))
            && (self.is_deleted || Arc::ptr_eq(&self.new, &other.new))
    }

    /// Whether an acceptance can stand in the file itself.
    pub fn takes_comments(&self) -> bool {
        if self.is_code() {
            return !self.is_deleted;
        }
        // A blank file has no format, so its old version decides.
        let shown_by = if self.new.tree.is_blank() { &self.old } else { &self.new };
        shown_by.keeps_comments() && !self.is_deleted
    }

    /// The files' own versions, where they differ.
    pub fn labels(&self) -> Option<(String, String)> {
        let (old, new) = (self.old.version()?, self.new.version()?);
        if old == new { None } else { Some((old.to_owned(), new.to_owned())) }
    }
}
