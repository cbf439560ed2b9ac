//! The snapshots that a change left as they were, though it changed their server's declaration.
//! No server is started to find them.

use serde_json::Value;

use super::DeclaredServer;
use super::document::{PINS_KEY, parse_root};
use crate::error::Error;

/// The servers of one side, and a way to read that side's files.
pub struct Declarations<'a> {
    pub servers: &'a [Result<DeclaredServer, Error>],
    pub read: &'a dyn Fn(&str) -> Result<Option<String>, Error>,
}

pub enum DeclarationEdit {
    /// It names other versions, and the snapshot is not of those.
    Version { old: Vec<String>, new: Vec<String> },
    /// It changed in another way, which may or may not change the server's tools.
    Other,
    /// It is gone, and its file is still there.
    Dropped,
}

pub struct Unrefreshed {
    /// The snapshot's path from the root.
    pub file: String,
    pub edit: DeclarationEdit,
}

impl Unrefreshed {
    /// What happened and what to do, for a sentence that starts with the file's name.
    pub fn message(&self) -> String {
        const REFRESH: &str = "run `toolwatch snapshot --all` and commit it";
        match &self.edit {
            DeclarationEdit::Version { old, new } => {
                let old = if old.is_empty() { "no version".to_owned() } else { old.join(" ") };
                let new = new.join(" ");
                format!("its server went from {old} to {new}, and the snapshot was not taken again; {REFRESH}")
            }
            DeclarationEdit::Other => format!(
                "its server's declaration changed, and the snapshot did not; if that changes the tools, {REFRESH}"
            ),
            DeclarationEdit::Dropped => {
                "its server is no longer declared, so nothing keeps it up to date; delete it if the server is gone"
                    .to_owned()
            }
        }
    }
}

/// Whether the snapshot was taken of `pins`. One that does not record its pins is believed if it changed.
fn is_taken_of(pins: &[String], snapshot: &str, is_changed: bool) -> bool {
    match parse_root(snapshot).and_then(|mut root| root.remove(PINS_KEY)) {
        Some(recorded) => recorded == Value::from(pins),
        None => is_changed,
    }
}

pub fn unrefreshed_snapshots(
    old: &Declarations<'_>,
    new: &Declarations<'_>,
) -> Result<Vec<Unrefreshed>, Error> {
    let mut found = Vec::new();
    for before in old.servers.iter().flatten() {
        let file = &before.snapshot;
        let after = new.servers.iter().flatten().find(|server| server.snapshot == *file);
        if after == Some(before) {
            continue;
        }
        // The tools of a file that is deleted are reported as removed.
        let Some(snapshot) = (new.read)(file)? else { continue };
        let Some(after) = after else {
            found.push(Unrefreshed { file: file.clone(), edit: DeclarationEdit::Dropped });
            continue;
        };
        // Git may have checked the file out with CRLF.
        let is_changed = (old.read)(file)?.is_none_or(|earlier| !earlier.lines().eq(snapshot.lines()));
        let old_pins = before.pins();
        let new_pins = after.pins();
        let edit = if old_pins != new_pins && !new_pins.is_empty() {
            if is_taken_of(&new_pins, &snapshot, is_changed) {
                continue;
            }
            DeclarationEdit::Version { old: old_pins, new: new_pins }
        } else if is_changed {
            continue;
        } else {
            DeclarationEdit::Other
        };
        found.push(Unrefreshed { file: file.clone(), edit });
    }
    Ok(found)
}
