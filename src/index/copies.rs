//! Whether two tools of one name are copies of one tool, or only namesakes.

use std::sync::LazyLock;

use regex::Regex;

use super::declarations::is_copy_for_another_provider;
use super::outline::{Outline, PartPath, Section};
use super::paths::{example_folder, is_fixture, is_not_ours_to_edit};
use super::search::tools_named;
use crate::dialects::{Tool, ToolFile};
use crate::diff::Side;
use crate::files::looks_unused;

/// A shorter description may be the start of another by chance.
const MIN_SHARED_BYTES: usize = 12;

/// One tool, with what is needed to compare it.
#[derive(Clone, Copy)]
pub struct OutlinedTool<'t> {
    pub side: &'t Side,
    pub tool: Tool,
    pub outline: &'t Outline,
}

/// Whether the file is meant to follow the tools as they change. A fixture or a backup is not, but a snapshot is.
pub fn is_kept_current(file: &ToolFile) -> bool {
    let path = file.tree.file().path();
    let is_snapshot = file.snapshot_format().is_some() || path.to_lowercase().contains("snap");
    !is_not_ours_to_edit(path) && (is_snapshot || !(is_fixture(path) || looks_unused(path)))
}

/// The versions and dates in a path: `v2`, `1.4`, `2025-06`.
fn version_marks(path: &str) -> Vec<&str> {
    static MARK: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?:^|[/_.-])([vV]\d+(?:\.\d+)*|\d+(?:\.\d+)+|\d{4}-\d\d(?:-\d\d)?)").ok()
    });
    let found = MARK.iter().flat_map(|mark| mark.captures_iter(path));
    found.filter_map(|groups| Some(groups.get(1)?.as_str())).collect()
}

/// False for two versions, two examples or the snapshots of two servers, which are free to part ways.
pub fn may_hold_copies(first: &ToolFile, second: &ToolFile) -> bool {
    let [first_path, second_path] = [first, second].map(|file| file.tree.file().path());
    is_kept_current(first)
        && is_kept_current(second)
        && example_folder(first_path) == example_folder(second_path)
        && version_marks(first_path) == version_marks(second_path)
        && (first.snapshot_format().is_none() || second.snapshot_format().is_none())
}

impl OutlinedTool<'_> {
    fn server(&self) -> Option<&str> {
        let map = self.side.file.code.as_ref()?;
        map.tool_at(self.side.node(self.tool.name).span().start)?.server.as_deref()
    }

    fn format(&self) -> (bool, &'static str, Option<&'static str>) {
        (self.side.file.code.is_some(), self.tool.dialect.name(), self.tool.provider)
    }

    /// A copy often has only the first sentences of a description.
    fn shares_description(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.outline.description(), other.outline.description()) else {
            return false;
        };
        let (short, long) = if own.len() < others.len() { (own, others) } else { (others, own) };
        own == others || (short.len() >= MIN_SHARED_BYTES && short.ends_with('.') && long.starts_with(short))
    }

    /// Whether more than its name suggests that it is the other tool, whatever their parameters are.
    /// `is_in_like_list` is whether the tools around the two have the same names as well.
    pub fn resembles(&self, other: &Self, is_in_like_list: bool) -> bool {
        let is_of_another_server =
            self.server().zip(other.server()).is_some_and(|(own, others)| own != others);
        !is_of_another_server && (is_in_like_list || self.shares_description(other))
    }

    /// Whether the two take the same parameters, as far as both state them, and are not namesakes by chance.
    pub fn is_copy_of(&self, other: &Self, is_in_like_list: bool) -> bool {
        if self.outline.conflicts_with(other.outline, &PartPath::root(Section::Input), &["type", "required"])
        {
            return false;
        }
        // A description is often reworded for another format.
        let descriptions_may_differ = self.format() != other.format()
            || self.outline.description().is_none()
            || other.outline.description().is_none();
        let shares_parameters = self.outline.has_parameters() && other.outline.has_parameters();
        self.resembles(other, is_in_like_list || (shares_parameters && descriptions_may_differ))
    }
}

/// Whether two tools, each given by its file and name, are renamed together: they are written for two providers, or
/// one is the code that the other repeats.
pub(super) fn are_one_tool(first: (&Side, &str), second: (&Side, &str)) -> bool {
    let [first_file, second_file] = [first, second].map(|(side, _)| &*side.file);
    if first_file.code.is_none() && second_file.code.is_none() {
        return is_copy_for_another_provider(first, second);
    }
    let [Some(first_tool), Some(second_tool)] =
        [first, second].map(|(side, name)| tools_named(&side.file, name).next())
    else {
        return false;
    };
    let outlines = [Outline::of(first.0, first_tool), Outline::of(second.0, second_tool)];
    let own = OutlinedTool { side: first.0, tool: *first_tool, outline: &outlines[0] };
    let other = OutlinedTool { side: second.0, tool: *second_tool, outline: &outlines[1] };
    first_file.tree.file() != second_file.tree.file()
        && may_hold_copies(first_file, second_file)
        && own.is_copy_of(&other, false)
}
