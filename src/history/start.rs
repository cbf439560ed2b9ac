//! Where the walk starts: at HEAD, or else at the commit that took the name away.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use super::Walk;
use super::trail::Trail;
use crate::error::{Error, ErrorKind};
use crate::files::{Content, FileTree, SourceKind};
use crate::git::Compared;

const HEAD: usize = 0;

/// The files that could declare a tool.
#[derive(Default)]
struct Candidates {
    with_name: BTreeSet<String>,
    /// Code may put the name together from parts.
    code: BTreeSet<String>,
}

impl Walk {
    pub(super) fn start(&mut self, name: &str, param: Option<&str>) -> Result<(), Error> {
        let Candidates { with_name, code } = self.candidates(name)?;
        let mut unreadable = self.start_at_head(name, param, with_name)?;
        if self.waiting.is_empty() {
            self.start_at_head(name, param, code)?;
        }
        if self.waiting.is_empty() {
            self.start_at_removal(name, param)?;
        }
        if self.waiting.is_empty() {
            let unknown = format!("no commit has a tool named `{name}`");
            return Err(unreadable.pop().unwrap_or(Error::new(ErrorKind::NoTools, unknown)));
        }
        self.errors.append(&mut unreadable);
        Ok(())
    }

    /// Searches the work tree if there is one, since the disk is quicker to read than a commit.
    fn candidates(&self, name: &str) -> Result<Candidates, Error> {
        let compared = if self.repo.is_bare { Compared::Commit } else { Compared::WorkTree };
        let files = self.repo.current_tree(&self.repo.baseline(None)?, compared)?;
        let is_wanted =
            |path: &str| !SourceKind::of(path).only_quotes_tools() && !self.policy.settings.excludes(path);
        let finder = memchr::memmem::Finder::new(name);
        let candidates = Mutex::new(Candidates::default());
        files.scan(&is_wanted, &|path, content| {
            if let Content::Bytes(bytes) = content
                && finder.find(bytes).is_some()
            {
                candidates.lock().with_name.insert(path.to_owned());
            }
            if SourceKind::of(path).language().is_some() {
                candidates.lock().code.insert(path.to_owned());
            }
        })?;

        let mut candidates = candidates.into_inner();
        for edited in files.changed_paths() {
            if is_wanted(&edited) && self.has_text(HEAD, &edited, name)? {
                candidates.with_name.insert(edited);
            }
        }
        Ok(candidates)
    }

    fn has_text(&self, position: usize, path: &str, text: &str) -> Result<bool, Error> {
        let source = self.repo.commit_tree(Some(&self.commits[position].id)).read(path)?;
        Ok(source.is_some_and(|source| source.text().contains(text)))
    }

    /// Starts a trail in each of `paths` that declares the tool. Returns the errors of those that cannot be read.
    fn start_at_head(
        &mut self,
        name: &str,
        param: Option<&str>,
        paths: BTreeSet<String>,
    ) -> Result<Vec<Error>, Error> {
        let (_workspace, checked) = self.compare(Some(HEAD), HEAD, paths);
        for file in checked.files.iter().filter(|file| file.pair.new.has_tool(name)) {
            let trail = Trail::in_file(self, HEAD, &file.pair.new, name, param.map(str::to_owned))?;
            self.wait_at(HEAD, trail);
        }
        Ok(checked.errors)
    }

    /// Starts at the latest commit that removed or renamed the tool.
    fn start_at_removal(&mut self, name: &str, param: Option<&str>) -> Result<(), Error> {
        for id in self.repo.commits_changing_lines_with(&self.commits[HEAD].id, name)? {
            let Some(position) = self.commits.iter().position(|commit| commit.id == id) else { continue };
            let Some(&parent) = self.commits[position].parents.first() else { continue };
            let mut paths = BTreeSet::new();
            for path in self.repo.changed_between(&self.commits[parent].id, &id)? {
                if self.has_text(parent, &path, name)? {
                    paths.insert(path);
                }
            }
            let (_workspace, checked) = self.compare(Some(parent), position, paths);
            for file in &checked.files {
                if file.pair.old.has_tool(name) && !file.pair.new.has_tool(name) {
                    let trail =
                        Trail::absent(self, position, file.pair.path(), name, param.map(str::to_owned))?;
                    self.step_from_removal(parent, position, trail)?;
                }
            }
            if !self.waiting.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn step_from_removal(&mut self, parent: usize, position: usize, trail: Trail) -> Result<(), Error> {
        let changes = self.step_to(Some(parent), position, &trail)?;
        if !changes.is_empty() {
            self.found.entry(position).or_default().extend(changes);
        }
        Ok(())
    }
}
