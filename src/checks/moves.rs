//! Tools that left one changed file and turned up in another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, FileAnalysis, FilePair, schema_key};
use crate::contract::Links;
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Difference, Fact, Pairing, Undo};
use crate::error::Error;
use crate::files::{folder_of, goes_out_of_use, looks_unused};
use crate::rules::Rule;
use crate::syntax::{Node, NodeMatcher};
use crate::text::{FileId, clip};

/// One half of a move: a tool, and the file that lost or gained it.
#[derive(Clone)]
pub struct MovedTool {
    pub pair: FilePair,
    pub tool: Tool,
}

type ByName<T> = FxHashMap<String, T>;

/// Where the tools went that the changed files lost, and where those came from that they gained.
#[derive(Default)]
pub struct MoveIndex {
    /// The names that each file lost, by its old path.
    lost: FxHashMap<FileId, FxHashSet<String>>,
    gained: FxHashMap<FileId, FxHashSet<String>>,
    destinations: FxHashMap<FileId, ByName<MovedTool>>,
    origins: FxHashMap<FileId, ByName<Vec<MovedTool>>>,
}

/// A half of a possible move, with what tells it from the other tools of its name.
#[derive(Clone, Copy)]
struct Half<'p> {
    pair: &'p FilePair,
    tool: Tool,
    path: &'static str,
    text: &'p str,
}

impl<'p> Half<'p> {
    fn old(pair: &'p FilePair, tool: Tool) -> Self {
        Self { pair, tool, path: pair.old_file.path(), text: pair.old.node(tool.entry).source() }
    }

    fn new(pair: &'p FilePair, tool: Tool) -> Self {
        Self { pair, tool, path: pair.path(), text: pair.new.node(tool.entry).source() }
    }

    fn to_moved(self) -> MovedTool {
        MovedTool { pair: self.pair.clone(), tool: self.tool }
    }

    /// The strongest evidence comes first.
    fn keys(&self) -> [Key<'p>; 3] {
        let words = self.text.split_whitespace().collect();
        [Key::Text(words), Key::Folder(folder_of(self.path)), Key::Any]
    }
}

/// What the two halves of a move may share.
#[derive(PartialEq, Eq, Hash)]
enum Key<'p> {
    Text(String),
    Folder(&'p str),
    Any,
}

/// Some halves of one name, from which the nearest to another half is found in constant time.
#[derive(Default)]
struct Candidates<'p>(FxHashMap<Key<'p>, Vec<Half<'p>>>);

impl<'p> Candidates<'p> {
    fn of(halves: impl IntoIterator<Item = Half<'p>>) -> Self {
        let mut candidates = Self::default();
        for half in halves {
            for key in half.keys() {
                candidates.0.entry(key).or_default().push(half);
            }
        }
        candidates
    }

    /// One that is written the same, else one in the same folder, else the first by path.
    fn nearest(&self, to: &Half<'p>) -> Option<Half<'p>> {
        let keys = to.keys();
        let mut in_order = keys.iter().filter_map(|key| self.0.get(key)).flatten();
        in_order.find(|half| half.pair.file != to.pair.file).copied()
    }
}

/// The halves that have one name.
#[derive(Default)]
struct Namesakes<'p> {
    lost: Vec<Half<'p>>,
    gained: Vec<Half<'p>>,
    /// Those of renamed files. Any other new file that has the name could be the real successor.
    renamed: Vec<Half<'p>>,
}

impl Namesakes<'_> {
    /// A new file may copy the tool of an unchanged file. A lost tool with another description only shares its name.
    fn drop_copies_of_other_tools(&mut self, is_copy: &dyn Fn(Node<'_>) -> bool) {
        if self.lost.is_empty() {
            return;
        }
        let lost_descriptions: FxHashSet<String> =
            self.lost.iter().map(|from| description_key(&from.pair.old, &from.tool)).collect();
        self.gained.retain(|to| {
            !to.pair.is_new
                || lost_descriptions.contains(&description_key(&to.pair.new, &to.tool))
                || !is_copy(to.pair.new.node(to.tool.entry))
        });
    }
}

/// The tool's description without its white space, for telling whether two tools are described alike.
pub fn description_key(file: &ToolFile, tool: &Tool) -> String {
    let description = tool.dialect.description(file.node(tool.body));
    description.map_or("", Node::text).split_whitespace().collect()
}

impl MoveIndex {
    /// `files` are in the order of their paths. `is_copy` tells whether an unchanged file has a tool with the same
    /// data as this entry. It may search the repository, so it is asked as seldom as can be.
    pub fn of<'p>(files: impl IntoIterator<Item = &'p FilePair>, is_copy: &dyn Fn(Node<'_>) -> bool) -> Self {
        let mut index = Self::default();
        let mut by_name: FxHashMap<&str, Namesakes<'p>> = FxHashMap::default();
        for pair in files.into_iter().filter(|pair| pair.old_error.is_none()) {
            let Pairing { removed, added, pairs, .. } = pair.by_name();
            for tool in removed {
                let name = pair.old.name_of(tool);
                index.lost.entry(pair.old_file).or_default().insert(name.to_owned());
                by_name.entry(name).or_default().lost.push(Half::old(pair, *tool));
            }
            for tool in added {
                let name = pair.new.name_of(tool);
                index.gained.entry(pair.file).or_default().insert(name.to_owned());
                by_name.entry(name).or_default().gained.push(Half::new(pair, *tool));
            }
            if pair.old_file != pair.file {
                for (tool, _) in pairs {
                    by_name.entry(pair.old.name_of(tool)).or_default().renamed.push(Half::old(pair, *tool));
                }
            }
        }
        for (name, namesakes) in &mut by_name {
            namesakes.drop_copies_of_other_tools(is_copy);
            let has_left_a_file = !namesakes.lost.is_empty() || !namesakes.renamed.is_empty();
            if has_left_a_file && !namesakes.gained.is_empty() {
                index.match_namesakes(name, namesakes);
            }
        }
        index
    }

    fn match_namesakes(&mut self, name: &str, Namesakes { lost, gained, renamed }: &Namesakes<'_>) {
        let all_gained = Candidates::of(gained.iter().copied());
        // A backup or a fixture is no new home for a tool that was in use.
        let live_gained = Candidates::of(gained.iter().copied().filter(|to| !looks_unused(to.path)));
        for from in lost {
            let is_in_use = |to: &Half<'_>| !goes_out_of_use(from.path, to.path);
            let any = all_gained.nearest(from);
            let live = any.filter(is_in_use).or_else(|| live_gained.nearest(from));
            // Where a whole file was set aside, the report says where to.
            let destination = if from.pair.is_deleted { live.or(any) } else { live };
            if let Some(to) = destination {
                self.destinations.entry(from.pair.file).or_default().insert(name.to_owned(), to.to_moved());
                self.origins_mut(name, to.pair.file).push(from.to_moved());
            }
        }

        // Nothing says which of several new copies is loaded, so each of the others is compared too.
        let (all_lost, all_renamed) =
            (Candidates::of(lost.iter().copied()), Candidates::of(renamed.iter().copied()));
        for to in gained {
            let mut origin = all_lost.nearest(to);
            if origin.is_none() && to.pair.is_new {
                origin = all_renamed.nearest(to);
            }
            if let Some(from) = origin
                && !goes_out_of_use(from.path, to.path)
                && self.origins(name, to.pair.file).is_empty()
            {
                self.origins_mut(name, to.pair.file).push(from.to_moved());
            }
        }
    }

    fn origins_mut(&mut self, name: &str, to: FileId) -> &mut Vec<MovedTool> {
        self.origins.entry(to).or_default().entry(name.to_owned()).or_default()
    }

    /// Where the tool went that `from` lost.
    pub fn destination(&self, name: &str, from: FileId) -> Option<&MovedTool> {
        self.destinations.get(&from)?.get(name)
    }

    /// The old tools that the tool which `to` gained is compared with.
    fn origins(&self, name: &str, to: FileId) -> &[MovedTool] {
        self.origins.get(&to).and_then(|by_name| by_name.get(name)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_left(&self, name: &str, old_file: FileId) -> bool {
        self.lost.get(&old_file).is_some_and(|names| names.contains(name))
    }

    pub(super) fn has_arrived(&self, name: &str, file: FileId) -> bool {
        self.gained.get(&file).is_some_and(|names| names.contains(name))
    }

    /// The files that `pair` lost a tool to or gained one from. Its findings hold while these stay the same.
    pub fn counterparts(&self, pair: &FilePair) -> Vec<FilePair> {
        let Pairing { removed, added, .. } = pair.by_name();
        let destinations =
            removed.iter().filter_map(|tool| self.destination(pair.old.name_of(tool), pair.file));
        let origins = added.iter().flat_map(|tool| self.origins(pair.new.name_of(tool), pair.file));
        destinations.chain(origins).map(|moved| moved.pair.clone()).collect()
    }
}

/// Whether the baseline's copy of `file` took tools from `other` by a reference.
fn referred_to(file: &FilePair, other: FileId, context: &Context<'_>) -> bool {
    !file.old.references.is_empty() && Links::follow(file.old.tree.clone(), context.old).tree(other).is_some()
}

impl FileAnalysis {
    /// Takes the tools that moved out of `pairing`. The file that one left reports the move, and the
    /// file that it came to reports what changed in it.
    pub(super) fn take_moves(&mut self, pairing: &mut Pairing, context: &Context<'_>) -> Result<(), Error> {
        if pairing.removed.is_empty() && pairing.added.is_empty() {
            return Ok(());
        }
        self.uses_moves = true;
        let moves = (context.moves)();
        self.take_departures(&mut pairing.removed, &moves, context);
        self.take_arrivals(&mut pairing.added, &moves, context)
    }

    fn take_departures(&mut self, removed: &mut Vec<Tool>, moves: &MoveIndex, context: &Context<'_>) {
        let pair = self.pair.clone();
        let matcher = NodeMatcher::new(&pair.new.tree);
        let mut referred_here: FxHashMap<FileId, bool> = FxHashMap::default();
        let (mut moved, mut set_aside) = (Vec::new(), Vec::new());
        for tool in std::mem::take(removed) {
            let is_declared_here = tool.entry.file == pair.old_file;
            let destination = moves.destination(self.own().old.name_of(&tool), pair.file);
            let (true, Some(MovedTool { pair: to, .. })) = (is_declared_here, destination) else {
                removed.push(tool);
                continue;
            };
            // A file that takes in the list which it referred to has the same tools as before.
            if *referred_here.entry(to.file).or_insert_with(|| referred_to(to, pair.old_file, context)) {
                continue;
            }
            let mut fact = Fact::says(Rule::ToolMoved, format!("moved to `{}`", clip(to.path(), 200)))
                .values(pair.path(), to.path())
                .undone_by(Undo::ToolGone);
            fact.at = Some(self.own().place_of_removed(tool.via, &matcher));
            if goes_out_of_use(pair.old_file.path(), to.path()) {
                fact.note =
                    Some("That looks like a backup or a fixture, so the tool may be gone.".to_owned());
                set_aside.push(Difference::of_tool(Some(tool), None, fact));
            } else {
                moved.push(Difference::of_tool(Some(tool), None, fact));
            }
        }
        self.record(0, moved, context);
        let first_set_aside = self.findings.len();
        self.record(0, set_aside, context);
        for finding in &mut self.findings[first_set_aside..] {
            finding.is_unproven = !self.settings.sets(Rule::ToolMoved);
        }
    }

    fn take_arrivals(
        &mut self,
        added: &mut Vec<Tool>,
        moves: &MoveIndex,
        context: &Context<'_>,
    ) -> Result<(), Error> {
        let pair = self.pair.clone();
        // The old and the new version of each tool, by the file that it came from.
        let mut arrivals: Vec<(&FilePair, Vec<(Tool, Tool)>)> = Vec::new();
        let mut positions: FxHashMap<FileId, usize> = FxHashMap::default();
        for tool in std::mem::take(added) {
            let origins = moves.origins(self.own().new.name_of(&tool), pair.file);
            if origins.is_empty() || tool.entry.file != pair.file {
                added.push(tool);
                continue;
            }
            for from in origins {
                let position = *positions.entry(from.pair.file).or_insert(arrivals.len());
                if position == arrivals.len() {
                    arrivals.push((&from.pair, Vec::new()));
                }
                arrivals[position].1.push((from.tool, tool));
            }
        }
        for (from, tools) in arrivals {
            let comparison = context.comparison(&from.old, &pair.new);
            let mut differences = comparison.differences_in(&tools, &[])?;
            schema_key::check(&comparison, &tools, &mut differences);
            let index = self.comparisons.len();
            self.comparisons.push(comparison);
            self.arrivals.extend(tools.iter().map(|&(old, new)| (index, old, new)));
            self.record(index, differences, context);
        }
        Ok(())
    }
}
