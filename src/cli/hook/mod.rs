//! `toolwatch hook`: tells a coding agent what its edits did to the tools.

mod event;
mod memory;
mod problems;

use std::collections::BTreeSet;
use std::path::Path;

use self::event::{Event, Moment};
use self::memory::Memory;
use self::problems::{Problem, message, problems_in};
use super::{Status, output};
use crate::error::{Error, ErrorKind};
use crate::git::{Repo, real_path, root_of};
use crate::report::inert;

/// An error gives status 1. To an agent, status 2 is an order to block the user's prompt.
pub(super) fn run() -> Result<Status, Error> {
    if let Err(error) = answer() {
        output::complain(&error);
        return Ok(Status::Failed);
    }
    Ok(Status::Passed)
}

fn answer() -> Result<(), Error> {
    let event: Event = serde_json::from_reader(std::io::stdin().lock()).map_err(|error| {
        Error::new(ErrorKind::Usage, format!("expected a hook's event as JSON on standard input: {error}"))
    })?;
    let paths: Vec<_> = event.paths().into_iter().map(real_path).collect();
    let roots: BTreeSet<&Path> = paths.iter().filter_map(|path| root_of(path)).collect();
    let mut messages = Vec::new();
    for root in roots {
        let problems = problems_to_tell(&event, root)?;
        if !problems.is_empty() {
            messages.push(message(root, &problems));
        }
    }
    output::print(&inert(&event.reply(&messages.join("\n"))))
}

fn problems_to_tell(event: &Event, root: &Path) -> Result<Vec<Problem>, Error> {
    let moment = event.moment();
    if moment == Moment::Other {
        return Ok(Vec::new());
    }
    let repo = Repo::open(root)?;
    let mut problems = problems_in(&repo);
    let current: BTreeSet<String> = problems.iter().map(|problem| problem.key.clone()).collect();
    let before = Memory::load(&repo, event.session());
    let mut memory = Memory { at_prompt: before.at_prompt.clone(), known: current.clone() };
    match moment {
        // What is wrong before the agent starts is the user's own work, which it must not be led to undo.
        Moment::Prompt => {
            memory.at_prompt = current;
            problems.clear();
        }
        Moment::Reminder => problems.retain(|problem| !before.at_prompt.contains(&problem.key)),
        Moment::AfterEdit | Moment::Other => problems.retain(|problem| {
            !before.at_prompt.contains(&problem.key) && !before.known.contains(&problem.key)
        }),
    }
    if memory != before {
        memory.save(&repo, event.session());
    }
    Ok(problems)
}
