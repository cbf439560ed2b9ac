//! Reports the snapshots whose server changed, while they did not.

use crate::change::Unread;
use crate::report::Report;
use crate::snapshot::{DeclarationEdit, Unrefreshed};

pub(super) fn add_to_report(unrefreshed: &Unrefreshed, report: &mut Report) {
    let file = unrefreshed.file.clone();
    let message = unrefreshed.message();
    match unrefreshed.edit {
        DeclarationEdit::Other => report.notes.push(format!("{file}: {message}")),
        DeclarationEdit::Version { .. } | DeclarationEdit::Dropped => {
            report.unread.push(Unread { file, message, edit: None })
        }
    }
}
