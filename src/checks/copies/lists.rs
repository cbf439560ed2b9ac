//! The lists that tools stand in. A data file is one list, and so is a server whose code is spread over many files.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::dialects::Tool;
use crate::diff::Side;
use crate::index::{Outline, OutlinedTool};
use crate::text::FileId;

/// Two lists with this many names in common are hardly alike by chance.
const MIN_SHARED_NAMES: usize = 3;

/// A tool on one side.
pub(super) struct Entry<'s> {
    pub side: &'s Side,
    pub tool: Tool,
    outline: OnceCell<Outline>,
}

impl<'s> Entry<'s> {
    pub fn new(side: &'s Side, tool: Tool) -> Self {
        Self { side, tool, outline: OnceCell::new() }
    }

    pub fn name(&self) -> &'s str {
        self.side.name_of(&self.tool)
    }

    pub fn file(&self) -> FileId {
        self.side.file.tree.file()
    }

    pub fn is_code(&self) -> bool {
        self.side.file.code.is_some()
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self.side, &self.tool))
    }

    pub fn outlined(&self) -> OutlinedTool<'_> {
        OutlinedTool { side: self.side, tool: self.tool, outline: self.outline() }
    }

    /// Whether this is the one to be marked where nothing shows which of the two is right: data before code, and
    /// else the later path.
    pub fn gives_way_to(&self, other: &Self) -> bool {
        (!self.is_code(), self.file().path()) > (!other.is_code(), other.file().path())
    }
}

#[derive(PartialEq, Eq, Hash)]
enum ListKey<'s> {
    File(FileId),
    Server { package: &'s str, name: Option<&'s str>, format: (&'static str, Option<&'static str>) },
}

impl<'s> ListKey<'s> {
    /// `file` is the current path of the tool's file.
    fn of(side: &'s Side, tool: &Tool, file: FileId) -> Self {
        let read = side.file.code.as_ref().and_then(|map| map.tool_at(side.node(tool.name).span().start));
        match read {
            Some(read) => Self::Server {
                package: &read.package,
                name: read.server.as_deref(),
                format: (tool.dialect.name(), tool.provider),
            },
            None => Self::File(file),
        }
    }
}

/// One side of a list.
#[derive(Default)]
pub(super) struct Entries<'s> {
    pub all: Vec<Entry<'s>>,
    /// The position of each name. `None` for one that stands twice, and so is no single tool.
    positions: FxHashMap<&'s str, Option<usize>>,
}

impl<'s> Entries<'s> {
    fn push(&mut self, entry: Entry<'s>) {
        self.positions
            .entry(entry.name())
            .and_modify(|position| *position = None)
            .or_insert(Some(self.all.len()));
        self.all.push(entry);
    }

    pub fn get(&self, name: &str) -> Option<&Entry<'s>> {
        Some(&self.all[(*self.positions.get(name)?)?])
    }

    pub fn has(&self, name: &str) -> bool {
        self.positions.contains_key(name)
    }

    pub fn has_all_of(&self, other: &Self) -> bool {
        other.positions.keys().all(|name| self.has(name))
    }

    /// Whether one of the two has all the names of the other, and those are too many for chance.
    pub fn is_like(&self, other: &Self) -> bool {
        let (short, long) = if self.all.len() < other.all.len() { (self, other) } else { (other, self) };
        // A manifest words its descriptions for people, and has no parameters to be recognised by.
        let is_code_and_data = self.all.first().map(Entry::is_code) != other.all.first().map(Entry::is_code);
        let least = if is_code_and_data && short.all.len() == long.all.len() { 2 } else { MIN_SHARED_NAMES };
        short.all.len() >= least && long.has_all_of(short)
    }
}

#[derive(Default)]
pub(super) struct ToolList<'s> {
    pub old: Entries<'s>,
    pub new: Entries<'s>,
}

#[derive(Default)]
pub(super) struct ToolLists<'s> {
    pub all: Vec<ToolList<'s>>,
    positions: FxHashMap<ListKey<'s>, usize>,
}

impl<'s> ToolLists<'s> {
    pub fn add_file(&mut self, old: &'s Side, new: &'s Side) {
        let file = new.file.tree.file();
        for tool in &old.file.tools {
            self.list_for(ListKey::of(old, tool, file)).old.push(Entry::new(old, *tool));
        }
        for tool in &new.file.tools {
            self.list_for(ListKey::of(new, tool, file)).new.push(Entry::new(new, *tool));
        }
    }

    fn list_for(&mut self, key: ListKey<'s>) -> &mut ToolList<'s> {
        let position = *self.positions.entry(key).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(ToolList::default());
        }
        &mut self.all[position]
    }

    /// The position of the list that has this tool of `file`.
    pub fn position_of(&self, entry: &Entry<'s>, file: FileId) -> Option<usize> {
        self.positions.get(&ListKey::of(entry.side, &entry.tool, file)).copied()
    }

    /// For each name on one side, the positions of the lists that have it.
    pub fn by_name<'l>(
        &'l self,
        side: fn(&'l ToolList<'s>) -> &'l Entries<'s>,
    ) -> FxHashMap<&'s str, Vec<usize>> {
        /// A name that more lists have is a common one. Comparing all of their pairs would take too long.
        const MAX_NAMESAKES: usize = 50;
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (position, list) in self.all.iter().enumerate() {
            for name in side(list).positions.keys() {
                by_name.entry(name).or_default().push(position);
            }
        }
        by_name.retain(|_, lists| lists.len() <= MAX_NAMESAKES);
        by_name
    }
}
