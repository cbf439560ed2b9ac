//! For `check` and `accept`: the snapshots whose server's declaration changed, while they did not.

use std::path::Path;

use super::baseline::read_text;
use crate::analysis::{Workspace, WorkspaceFindings};
use crate::snapshot::{ConfigFiles, DeclarationEdit, Declarations, unrefreshed_snapshots};

/// Such a snapshot no longer stands for its server, so it is reported as an edit that could not be judged.
pub(in crate::cli) fn add_unrefreshed_snapshots(
    root: &Path,
    workspace: &Workspace,
    checked: &mut WorkspaceFindings,
) {
    let policy = workspace.policy();
    if policy.baseline.servers.is_empty() {
        return;
    }
    let read_old = |path: &str| read_text(&*workspace.old().files, path);
    let read_new = |path: &str| read_text(&**workspace.files(), path);
    let old_servers = ConfigFiles { root, read_inside: Some(&read_old) }.declared(&policy.baseline.servers);
    let new_servers = ConfigFiles { root, read_inside: Some(&read_new) }.declared(&policy.settings.servers);
    let old = Declarations { servers: &old_servers, read: &read_old };
    let new = Declarations { servers: &new_servers, read: &read_new };
    let snapshots = match unrefreshed_snapshots(&old, &new) {
        Ok(snapshots) => snapshots,
        Err(error) => return checked.errors.push(error),
    };
    for snapshot in snapshots.iter().filter(|snapshot| !policy.settings.excludes(&snapshot.file)) {
        // An acceptance remembers this, and so does not cover a later version.
        let edit = match &snapshot.edit {
            DeclarationEdit::Version { new, .. } => new.join(" "),
            DeclarationEdit::Dropped => "dropped".to_owned(),
            DeclarationEdit::Other => {
                checked.notes.push(format!("{}: {}", snapshot.file, snapshot.message()));
                continue;
            }
        };
        checked.unread.push(workspace.unjudged_edit(&snapshot.file, snapshot.message(), &edit));
    }
}
