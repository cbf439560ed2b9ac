//! The editor's side of the engine, for this project's tests, benchmarks and fuzz targets.
//! It is no part of the API, and changes without notice.

use std::sync::Arc;

use crate::analysis::{Analysis, Reading, Source, analyse};
use crate::fixes::{self, Fix};
use crate::text::apply_edits;
use crate::{Change, Error};

pub use crate::limits::STACK_BYTES;
pub use crate::report::rule_text::page as rules_page;
pub use crate::settings::json_schema as settings_schema;

/// A committed file, parsed at most once.
pub struct Baseline {
    name: String,
    source: Source,
}

impl Baseline {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), source: Source::from_bytes(bytes.into(), name) }
    }

    /// What one keystroke costs. `None` if neither side holds tools.
    pub fn review(&self, text: &str) -> Result<Option<Review>, Error> {
        let buffer = Source::new(text.to_owned(), &self.name);
        match Reading::of([&self.name; 2], Some(&self.source), Some(&buffer)) {
            Reading::NoTools => Ok(None),
            Reading::Bad(error) | Reading::BadBaseline(error, _) => Err(error),
            Reading::Ready(versions) => {
                analyse(versions, &Arc::default(), &Arc::default).map(Review).map(Some)
            }
        }
    }
}

/// Each fix takes the index of a change, and gives the whole text after it.
pub struct Review(Analysis);

impl Review {
    pub fn count(&self) -> usize {
        self.0.findings.len()
    }

    pub fn changes(&self, with_witnesses: bool) -> Vec<Change> {
        self.0.changes_of(&self.0.findings, with_witnesses)
    }

    fn applied(&self, fix: Option<Fix>) -> Option<String> {
        fix.map(|fix| apply_edits(self.0.text(), &fix.edits).expect("edits are in order and apart"))
    }

    pub fn revert(&self, index: usize) -> Option<String> {
        self.applied(fixes::revert(&self.0, &self.0.findings[index]))
    }

    pub fn revert_all(&self) -> Option<String> {
        self.applied(fixes::revert_all(&self.0, None))
    }

    pub fn compatible(&self, index: usize) -> Option<String> {
        self.applied(fixes::compatible(&self.0, &self.0.findings[index]))
    }

    pub fn accept(&self, index: usize) -> Option<String> {
        self.applied(fixes::accept_in_comment(&self.0, &self.0.findings[index]))
    }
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
