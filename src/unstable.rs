//! The editor's side of the engine, for this project's tests, benchmarks and fuzz targets.
//! It is no part of the API, and changes without notice.

use std::sync::Arc;

use crate::analysis::{FixInput, OldTree, Workspace};
use crate::dialects::{ToolFile, may_hold_tools};
use crate::files::{NoFiles, Overlay, Source};
use crate::fixes::{self, Fix, Selection};
use crate::text::{FileId, apply_edits};
use crate::{Change, Error};

pub use crate::limits::STACK_BYTES;
pub use crate::report::rule_text::{page as rules_page, provider_tables};

/// A committed file, parsed at most once.
pub struct Baseline {
    file: FileId,
    workspace: Workspace,
}

impl Baseline {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let mut files = Overlay::over(Arc::new(NoFiles));
        files.insert(Arc::new(Source::from_bytes(&bytes.into(), name)));
        let (files, paths) = (Arc::new(files), [name.to_owned()].into());
        let workspace = Workspace::new(OldTree::new(files.clone(), "HEAD"), files, paths, Arc::default());
        Self { file: FileId::new(name), workspace }
    }

    /// Analyses `text` so that its fixes can be tried. `None` if neither side holds tools.
    pub fn review(&self, text: &str) -> Result<Option<Review>, Error> {
        let Some(analysis) = self.with_buffer(text).analyse(self.file)? else { return Ok(None) };
        if let Some(error) = &analysis.pair.old_error {
            return Err(error.clone());
        }
        Ok(Some(Review(analysis)))
    }

    /// Does what the server does after a keystroke, and counts the findings. `None` if neither side holds tools.
    pub fn keystroke(&self, text: &str) -> Result<Option<usize>, Error> {
        let mut checked = self.with_buffer(text).check_files();
        if let Some(error) = checked.errors.pop() {
            return Err(error);
        }
        Ok(checked.file(self.file).map(|file| file.findings.len()))
    }

    fn with_buffer(&self, text: &str) -> Workspace {
        self.workspace.with_sources([Arc::new(Source::new(text.to_owned(), self.file.path()))])
    }
}

/// The findings of one buffer. Each fix takes the index of a finding, and returns the whole text after the fix.
pub struct Review(FixInput);

impl Review {
    pub fn count(&self) -> usize {
        self.0.findings.len()
    }

    pub fn changes(&self, with_witnesses: bool) -> Vec<Change> {
        let findings =
            if with_witnesses { &self.0.with_witnesses(&self.0.findings) } else { &self.0.findings };
        self.0.workspace.changes(&self.0.pair, findings)
    }

    fn applied(&self, fix: Option<Fix>) -> Option<String> {
        let edits = fix?.change.edits.remove(&self.0.pair.file)?;
        Some(apply_edits(self.0.text(), &edits).expect("edits are in order and apart"))
    }

    pub fn revert(&self, index: usize) -> Option<String> {
        self.applied(fixes::revert(&self.0, &self.0.findings[index]))
    }

    pub fn revert_all(&self) -> Option<String> {
        self.applied(Selection::File(self.0.pair.file).revert(&self.0, &[]))
    }

    pub fn compatible(&self, index: usize) -> Option<String> {
        self.applied(fixes::compatible(&self.0, &self.0.findings[index]))
    }

    pub fn accept(&self, index: usize) -> Option<String> {
        self.applied(fixes::accept(&self.0.workspace, &self.0.pair, &self.0.findings[index], None))
    }
}

/// Whether a parse finds tools in the text, and whether the prefilter lets it be parsed.
pub fn tools_and_signs(name: &str, text: &str) -> (bool, bool) {
    let file = ToolFile::read(&Source::new(text.to_owned(), name), false);
    (file.is_ok_and(|file| !file.tools.is_empty() || file.doubtful.is_some()), may_hold_tools(text, name))
}

/// The data of each document. Checks on the way that every span is whole and inside its parent's.
pub fn read_checked(name: &str, text: &str) -> Result<Vec<serde_json::Value>, Error> {
    let tree = crate::syntax::parse(text.to_owned(), name)?;
    for node in tree.nodes() {
        let (span, entry) = (node.span(), node.entry_span());
        assert!(tree.text().get(span.start..span.end).is_some(), "{span:?} is not whole");
        assert!(tree.text().get(entry.start..entry.end).is_some(), "{entry:?} is not whole");
        let outer = node.parent().map_or(span, |parent| parent.span());
        assert!(outer.start <= span.start && span.end <= outer.end, "{span:?} is outside {outer:?}");
    }
    Ok(tree.stream().items().map(|document| document.to_value()).collect())
}
