//! The two sides of one file.

use std::sync::{Arc, LazyLock};

use crate::dialects::ToolFile;

static ABSENT: LazyLock<Arc<ToolFile>> = LazyLock::new(|| Arc::new(ToolFile::empty(Default::default())));

#[derive(Clone)]
pub struct Versions {
    /// From the repository's root, as the settings name it.
    pub path: String,
    /// The path in the baseline, which a rename makes differ.
    pub old_path: String,
    pub old: Arc<ToolFile>,
    pub new: Arc<ToolFile>,
}

impl Versions {
    /// `None` is a side on which the file does not exist.
    pub fn new(path: &str, old: Option<Arc<ToolFile>>, new: Option<Arc<ToolFile>>) -> Self {
        let [old, new] = [old, new].map(|side| side.unwrap_or_else(|| ABSENT.clone()));
        Self { path: path.to_owned(), old_path: path.to_owned(), old, new }
    }

    pub fn has_tools(&self) -> bool {
        !self.old.tools.is_empty() || !self.new.tools.is_empty()
    }

    pub fn is_deleted(&self) -> bool {
        Arc::ptr_eq(&self.new, &ABSENT)
    }

    pub fn is_new(&self) -> bool {
        Arc::ptr_eq(&self.old, &ABSENT)
    }

    /// Whether an acceptance can stand in the file itself.
    pub fn takes_comments(&self) -> bool {
        let shown_by = if self.new.tree.is_blank() { &self.old } else { &self.new };
        shown_by.keeps_comments() && !self.is_deleted()
    }

    /// The files' own versions, where they differ.
    pub fn labels(&self) -> Option<(String, String)> {
        let (old, new) = self.old.version().zip(self.new.version()).filter(|(old, new)| old != new)?;
        Some((old.to_owned(), new.to_owned()))
    }
}
