//! Tools that left one changed file and turned up in another.

use rustc_hash::FxHashMap;

use super::{Context, FileAnalysis, FilePair};
use crate::contract::Links;
use crate::dialects::Tool;
use crate::diff::{Difference, Fact, Pairing, Undo};
use crate::error::Error;
use crate::rules::Rule;
use crate::syntax::NodeMatcher;
use crate::text::{FileId, clip};

/// One half of a move: a tool, and the file that lost or gained it.
pub struct MovedTool {
    pub pair: FilePair,
    pub tool: Tool,
}

/// The tools that came and went in the changed files, by name, in the order of their paths.
#[derive(Default)]
pub struct MoveIndex {
    left: FxHashMap<String, Vec<MovedTool>>,
    arrived: FxHashMap<String, Vec<MovedTool>>,
}

impl MoveIndex {
    /// `files` are in the order of their paths.
    pub fn of<'a>(files: impl IntoIterator<Item = &'a FilePair>) -> Self {
        let mut index = Self::default();
        for pair in files.into_iter().filter(|pair| pair.old_error.is_none()) {
            let Pairing { removed, added, .. } = pair.by_name();
            for (half, file, tools) in
                [(&mut index.left, &pair.old, removed), (&mut index.arrived, &pair.new, added)]
            {
                for &tool in tools {
                    half.entry(file.name_of(&tool).to_owned())
                        .or_default()
                        .push(MovedTool { pair: pair.clone(), tool });
                }
            }
        }
        index
    }

    /// Of several files that gained the name, the first by path has the tool.
    pub fn destination(&self, name: &str, from: FileId) -> Option<&MovedTool> {
        self.arrived.get(name)?.iter().find(|moved| moved.pair.file != from)
    }

    /// The files that lost the name to this one.
    pub fn origins<'a>(&'a self, name: &'a str, to: FileId) -> impl Iterator<Item = &'a MovedTool> {
        let mut first_two = self.arrived.get(name).into_iter().flatten().take(2);
        let may_be_first = first_two.any(|moved| moved.pair.file == to);
        let comes_here = move |moved: &&MovedTool| {
            moved.pair.file != to
                && self.destination(name, moved.pair.file).is_some_and(|first| first.pair.file == to)
        };
        self.left.get(name).filter(|_| may_be_first).into_iter().flatten().filter(comes_here)
    }

    pub(super) fn has_left(&self, name: &str, old_file: FileId) -> bool {
        self.left.get(name).is_some_and(|all| all.iter().any(|moved| moved.pair.old_file == old_file))
    }

    pub(super) fn has_arrived(&self, name: &str, file: FileId) -> bool {
        self.arrived.get(name).is_some_and(|all| all.iter().any(|moved| moved.pair.file == file))
    }

    /// The files that `pair` lost a tool to or gained one from. Its findings hold while these stay the same.
    pub fn counterparts<'a>(&'a self, pair: &'a FilePair) -> impl Iterator<Item = &'a FilePair> {
        let Pairing { removed, added, .. } = pair.by_name();
        let destinations =
            removed.iter().filter_map(|tool| self.destination(pair.old.name_of(tool), pair.file));
        let origins = added.iter().flat_map(|tool| self.origins(pair.new.name_of(tool), pair.file));
        destinations.chain(origins).map(|moved| &moved.pair)
    }
}

impl FileAnalysis {
    /// Takes the tools that moved out of `pairing`. The file that one left reports the move, and the
    /// file that it came to reports what changed in it.
    pub(super) fn take_moves(&mut self, pairing: &mut Pairing, context: &Context<'_>) -> Result<(), Error> {
        if pairing.removed.is_empty() && pairing.added.is_empty() {
            return Ok(());
        }
        self.uses_moves = true;
        let (moves, pair) = ((context.moves)(), self.pair.clone());
        let matcher = NodeMatcher::new(&pair.new.tree);
        let mut inlines: FxHashMap<FileId, bool> = FxHashMap::default();
        let mut departures = Vec::new();
        pairing.removed.retain(|tool| {
            let is_own = tool.entry.file == pair.old_file;
            let Some(to) = moves.destination(self.own().old.name_of(tool), pair.file) else { return true };
            // A file that takes in the list which it referred to has the same tools as before.
            let referred_here = || {
                !to.pair.old.references.is_empty()
                    && Links::follow(to.pair.old.tree.clone(), context.old).tree(pair.old_file).is_some()
            };
            if is_own && !*inlines.entry(to.pair.file).or_insert_with(referred_here) {
                let fact = Fact::says(Rule::ToolMoved, format!("moved to `{}`", clip(to.pair.path(), 200)));
                let fact = fact.values(pair.path(), to.pair.path()).undone_by(Undo::ToolGone);
                let at = Some(self.own().place_of_removed(tool.via, &matcher));
                departures.push(Difference::of_tool(Some(*tool), None, Fact { at, ..fact }));
            }
            !is_own
        });
        self.record(0, departures, context);

        let mut arrivals: Vec<(FilePair, Vec<(Tool, Tool)>)> = Vec::new();
        let mut positions: FxHashMap<FileId, usize> = FxHashMap::default();
        pairing.added.retain(|tool| {
            let mut is_new = true;
            for from in moves
                .origins(self.own().new.name_of(tool), pair.file)
                .filter(|_| tool.entry.file == pair.file)
            {
                let position = *positions.entry(from.pair.file).or_insert(arrivals.len());
                arrivals.extend((position == arrivals.len()).then(|| (from.pair.clone(), Vec::new())));
                arrivals[position].1.push((from.tool, *tool));
                is_new = false;
            }
            is_new
        });
        for (from, tools) in arrivals {
            let comparison = context.comparison(&from.old, &pair.new);
            let differences = comparison.differences_in(&tools, &[])?;
            self.arrivals.extend(tools.iter().map(|&(old, new)| (self.comparisons.len(), old, new)));
            self.comparisons.push(comparison);
            self.record(self.comparisons.len() - 1, differences, context);
        }
        Ok(())
    }
}
