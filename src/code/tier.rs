//! The code that one part of a tool came from, such as a parameter, its schema or the whole tool.

use crate::text::FileRange;

/// The trails of that part on each side.
#[derive(Default)]
pub struct Tier {
    pub old: Vec<FileRange>,
    pub new: Vec<FileRange>,
}
