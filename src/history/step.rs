//! One commit against one of its parents: what it did to the tool, and where the tool was before.

use std::collections::BTreeSet;

use super::trail::Trail;
use super::{Walk, parameter};
use crate::analysis::{FileFindings, Workspace, WorkspaceFindings};
use crate::change::Change;
use crate::error::{Error, ErrorKind};
use crate::rules::Rule;
use crate::text::FileId;

/// A comparison of two commits, as it bears on one tool.
struct Step<'t> {
    trail: &'t Trail,
    workspace: Workspace,
    checked: WorkspaceFindings,
}

impl Step<'_> {
    /// The tool's file. `None` if neither side of it has tools, or the new side cannot be read.
    fn home(&self) -> Option<&FileFindings> {
        self.checked.file(FileId::new(self.trail.file()))
    }

    /// Why the new side cannot be read.
    fn new_error(&self) -> Option<&Error> {
        if self.home().is_some() {
            return None;
        }
        self.checked.errors.first()
    }

    /// The changes that the tool's own file reports on it.
    fn own_changes(&self) -> Vec<Change> {
        let Some(home) = self.home() else { return Vec::new() };
        let name = &self.trail.name;
        let mut changes = self.workspace.changes(&home.pair, &home.findings);
        changes.retain(|change| {
            change.rule != Rule::StaleReference && !change.primitive.is_prompt_or_resource()
        });
        if home.pair.new.has_tool(name) {
            changes.retain(|change| change.new_tool.as_ref().unwrap_or(&change.tool) == name);
        } else {
            changes.retain(|change| change.tool == *name);
        }
        changes
    }

    /// The file that had the tool on the old side, under `old_name`.
    fn origin(&self, old_name: &str) -> Option<&FileFindings> {
        let home = self.home()?;
        if home.pair.old.has_tool(old_name) {
            return Some(home);
        }
        for file in &self.checked.files {
            let destination = self.workspace.moves().destination(old_name, file.pair.file);
            if destination.is_some_and(|moved| moved.pair.file == home.pair.file) {
                return Some(file);
            }
        }
        None
    }

    /// Whether the tool came or went, so that it may have moved between its file and one that is not compared.
    fn may_have_moved(&self) -> bool {
        let name = &self.trail.name;
        self.home().is_some_and(|home| home.pair.old.has_tool(name) != home.pair.new.has_tool(name))
    }
}

impl Walk {
    fn step<'t>(&self, parent: Option<usize>, position: usize, trail: &'t Trail) -> Result<Step<'t>, Error> {
        let mut paths: BTreeSet<String> = trail.paths.iter().cloned().collect();
        let (workspace, checked) = self.compare(parent, position, paths.clone());
        let step = Step { trail, workspace, checked };
        let Some(parent) = parent else { return Ok(step) };
        if !step.may_have_moved() {
            return Ok(step);
        }
        paths.extend(self.repo.changed_between(&self.commits[parent].id, &self.commits[position].id)?);
        let (workspace, checked) = self.compare(Some(parent), position, paths);
        Ok(Step { trail, workspace, checked })
    }

    /// Returns what the commit at `position` changed, and sets the trail to wait at `parent`.
    pub(super) fn step_to(
        &mut self,
        parent: Option<usize>,
        position: usize,
        trail: &Trail,
    ) -> Result<Vec<Change>, Error> {
        let mut step = self.step(parent, position, trail)?;
        let id = self.commits[position].short_id().to_owned();
        if let Some(error) = step.new_error().cloned() {
            // The nearest later version that can be read stands in for this one.
            step = self.step(parent, trail.last_read, trail)?;
            if step.new_error().is_some() || error.kind == ErrorKind::Io {
                self.errors.push(Error { message: format!("in {id}: {}", error.message), ..error });
                return self.pass_unreadable(parent, trail);
            }
            self.notes.push(format!(
                "{id} cannot be read, so it is listed with the edits up to its repair ({error})"
            ));
        }
        if step.home().is_some_and(|home| home.pair.old_error.is_some()) {
            return self.pass_unreadable(parent, trail);
        }

        let mut changes = step.own_changes();
        let old_name = match changes.iter().find(|change| change.rule == Rule::ToolRenamed) {
            Some(rename) => rename.tool.clone(),
            None => trail.name.clone(),
        };
        let origin = step.origin(&old_name);
        if let Some(origin) = origin
            && origin.pair.path() != trail.file()
        {
            let moves = origin.findings.iter().filter(|finding| finding.rule() == Rule::ToolMoved);
            let own_move = moves.filter(|finding| finding.target.tool == old_name);
            changes.splice(..0, step.workspace.changes(&origin.pair, own_move));
        }

        let old_param = trail.param.as_ref().map(|param| parameter::before(param, &changes));
        if let (Some(param), Some(home)) = (&old_param, step.home()) {
            changes.retain(|change| parameter::is_changed_by(param, change, &home.pair, &step.workspace));
        }
        let Some(parent) = parent else { return Ok(changes) };
        let earlier = match origin {
            Some(origin) => Trail::in_file(self, parent, &origin.pair.old, &old_name, old_param)?,
            None => {
                let path = step.home().map_or(trail.file(), |home| home.pair.old_file.path());
                Trail::absent(self, parent, path, &old_name, old_param)?
            }
        };
        if earlier.file_exists() {
            self.wait_at(parent, earlier);
        }
        Ok(changes)
    }

    /// Goes on to `parent` with nothing learned.
    fn pass_unreadable(&mut self, parent: Option<usize>, trail: &Trail) -> Result<Vec<Change>, Error> {
        if let Some(parent) = parent {
            let earlier = trail.through_unreadable(&self.repo, &self.commits[parent])?;
            if earlier.file_exists() {
                self.wait_at(parent, earlier);
            }
        }
        Ok(Vec::new())
    }
}
