//! The language server, over real standard input and output, on real repositories.

mod across_files;
mod actions;
mod baselines;
mod code_fixes;
mod faults;
mod hover;
mod lazy_actions;
mod leftovers;
mod new_entries;
mod probe;
mod protocol;
mod rename;
mod reports;
mod reverted_text;
mod settings;
mod source_code;
mod typing;
mod withheld;

use crate::TOOLS;
use crate::support::editor::Editor;
use crate::support::repo::Repo;

/// A committed file, opened with no edit yet.
fn opened() -> (Repo, Editor, String) {
    let (repo, mut editor) = (Repo::with(&[("tools.yaml", TOOLS)]), Editor::start());
    let uri = repo.uri("tools.yaml");
    assert!(editor.open(&uri, TOOLS).is_empty());
    (repo, editor, uri)
}
