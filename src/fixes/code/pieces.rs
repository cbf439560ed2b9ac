//! The new text of a file as a tree of pieces, some of which a step can turn back into their old text.

use std::collections::BTreeSet;

use super::list::List;
use crate::text::FileRange;

/// The positions of the steps that are taken.
pub(super) type Chosen = BTreeSet<usize>;

/// One edit that can be undone whatever happens to the others.
pub(super) struct Step {
    /// The code that it brings back.
    pub old: Option<FileRange>,
    /// The code that it takes away. Empty where it only inserts.
    pub new: FileRange,
    /// Whether it brings back or removes a whole item that other steps can instead turn into its counterpart.
    pub is_alternative: bool,
    /// For an import or a definition that comes back or goes.
    pub binding: Option<Binding>,
}

pub(super) struct Binding {
    pub names: Vec<String>,
    pub is_import: bool,
}

impl Step {
    pub fn size(&self) -> usize {
        let length = |range: FileRange| range.span.end - range.span.start;
        self.old.map_or(0, length) + length(self.new)
    }
}

pub(super) enum Piece<'t> {
    Text(&'t str),
    Either { step: usize, old: &'t str, new: &'t str },
    All(Vec<Piece<'t>>),
    List(Box<List<'t>>),
}

impl Piece<'_> {
    pub fn write(&self, chosen: &Chosen, into: &mut String) {
        match self {
            Self::Text(text) => into.push_str(text),
            Self::Either { step, old, new } => into.push_str(if chosen.contains(step) { old } else { new }),
            Self::All(pieces) => {
                for piece in pieces {
                    piece.write(chosen, into);
                }
            }
            Self::List(list) => list.write(chosen, into),
        }
    }
}
