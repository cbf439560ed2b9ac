//! Tools that left one changed file and turned up in another.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Analysis, Versions};
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Comparison, Delta, Difference, Pairing, Undo};
use crate::error::Error;
use crate::rules::Rule;
use crate::settings::DEFAULT_RENAME_CONFIDENCE;
use crate::syntax::NodeMatcher;
use crate::text::{Span, clip};

struct Stray {
    path: String,
    file: Arc<ToolFile>,
    tool: Tool,
    in_new_file: bool,
}

/// The tools that came and went in a set of changed files, by name.
#[derive(Default)]
pub struct Neighbours {
    left: FxHashMap<String, Vec<Stray>>,
    arrived: FxHashMap<String, Vec<Stray>>,
    /// An editor is silent on a new file, so what happened to a tool there is shown where it left.
    speaks_for_new_files: bool,
}

impl Neighbours {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a Versions>, speaks_for_new_files: bool) -> Self {
        let mut neighbours = Self { speaks_for_new_files, ..Self::default() };
        for versions in files {
            let (old, new) = (&versions.old, &versions.new);
            let pairing = Pairing::by_name(&Comparison::new(
                crate::diff::Side::alone(old.clone()),
                crate::diff::Side::alone(new.clone()),
                DEFAULT_RENAME_CONFIDENCE,
            ));
            for (index, file, tools) in
                [(&mut neighbours.left, old, pairing.removed), (&mut neighbours.arrived, new, pairing.added)]
            {
                for tool in tools {
                    let (path, in_new_file) = (versions.path.clone(), versions.is_new());
                    let stray = Stray { path, file: file.clone(), tool, in_new_file };
                    index.entry(file.name_of(&tool).to_owned()).or_default().push(stray);
                }
            }
        }
        neighbours
    }

    /// Of several files that gained the name, the first by path has the tool.
    fn destination(&self, name: &str, from: &str) -> Option<&Stray> {
        self.arrived.get(name)?.iter().filter(|stray| stray.path != from).min_by_key(|stray| &stray.path)
    }

    fn origins<'a>(&'a self, name: &'a str, to: &'a str) -> impl Iterator<Item = &'a Stray> {
        let comes_here = move |stray: &&Stray| {
            stray.path != to
                && self.destination(name, &stray.path).is_none_or(|first| first.path.as_str() >= to)
        };
        self.left.get(name).into_iter().flatten().filter(comes_here)
    }
}

impl Analysis {
    /// Takes the tools that moved out of `pairing`, and compares them with their other halves.
    pub(super) fn take_moves(&mut self, pairing: &mut Pairing) -> Result<(), Error> {
        let Some(neighbours) = self.neighbours.clone() else { return Ok(()) };
        let Versions { path, old, new, .. } = self.versions.clone();
        let matcher = NodeMatcher::new(&new.tree);
        for tool in std::mem::take(&mut pairing.removed) {
            let Some(to) = neighbours.destination(old.name_of(&tool), &path) else {
                pairing.removed.push(tool);
                continue;
            };
            let at = self.own().nearest_left(&tool, &matcher);
            let delta = Delta::says(Rule::ToolMoved, format!("moved to `{}`", clip(&to.path, 200)))
                .values(path.as_str(), to.path.as_str())
                .undone_by(Undo::ToolGone);
            self.record(
                0,
                vec![Difference::of_tool(Some(tool), None, Delta { at: Some(at), ..delta })],
                None,
            );
            if to.in_new_file && neighbours.speaks_for_new_files {
                self.compare_moved((&old, tool), (&to.file, to.tool), Some(at.span))?;
            }
        }
        for tool in std::mem::take(&mut pairing.added) {
            let origins: Vec<&Stray> = neighbours.origins(new.name_of(&tool), &path).collect();
            pairing.added.extend(origins.is_empty().then_some(tool));
            for from in origins {
                self.compare_moved((&from.file, from.tool), (&new, tool), None)?;
            }
        }
        Ok(())
    }

    fn compare_moved(
        &mut self,
        (old, was): (&Arc<ToolFile>, Tool),
        (new, is): (&Arc<ToolFile>, Tool),
        shown_at: Option<Span>,
    ) -> Result<(), Error> {
        let is_same =
            |known: &Comparison| Arc::ptr_eq(&known.old.file, old) && Arc::ptr_eq(&known.new.file, new);
        let index = self.comparisons.iter().position(is_same).unwrap_or_else(|| {
            self.comparisons.push(Comparison::new(
                crate::diff::Side::alone(old.clone()),
                crate::diff::Side::alone(new.clone()),
                self.own().rename_confidence,
            ));
            self.comparisons.len() - 1
        });
        let differences = self.comparisons[index].differences_in(&[(was, is)], &[])?;
        self.record(index, differences, shown_at);
        Ok(())
    }
}
