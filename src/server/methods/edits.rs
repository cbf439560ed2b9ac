//! Fixes as workspace edits.

use tower_lsp::lsp_types::*;

use crate::analysis::{Analysis, Finding};
use crate::fixes::{self, Fix};
use crate::server::buffer::Buffer;
use crate::server::review::Review;
use crate::server::session::Session;
use crate::settings::FILE_NAME;
use crate::text::Edit;
use crate::workspace::read_file;

fn text_edit(uri: &Url, buffer: &Buffer, edits: &[Edit]) -> TextDocumentEdit {
    TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri: uri.clone(), version: buffer.version },
        edits: buffer.edits(edits).into_iter().map(OneOf::Left).collect(),
    }
}

pub(super) fn in_file(session: &Session, uri: &Url, buffer: &Buffer, edits: &[Edit]) -> WorkspaceEdit {
    match session.capabilities().versioned_edits {
        true => WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(vec![text_edit(uri, buffer, edits)])),
            ..Default::default()
        },
        false => WorkspaceEdit::new([(uri.clone(), buffer.edits(edits))].into()),
    }
}

/// A comment in the file, or else a line in the settings.
pub(super) fn accept(
    session: &Session,
    uri: &Url,
    review: &Review,
    analysis: &Analysis,
    finding: &Finding,
) -> Option<(String, WorkspaceEdit)> {
    if let Some(Fix { title, edits }) = fixes::accept_in_comment(analysis, finding) {
        return Some((title, in_file(session, uri, &review.buffer, &edits)));
    }
    let root = &review.standing.as_ref()?.root;
    let (uri, buffer, exists) = match session.open_settings(root) {
        Some(document) => (document.uri.clone(), document.buffer(), true),
        None => {
            let saved = read_file(&root.join(FILE_NAME)).ok()?;
            saved.as_ref().is_none_or(|saved| saved.error().is_none()).then_some(())?;
            let text = saved.as_ref().map_or("", |saved| saved.text());
            let buffer = Buffer::new(text, None, session.capabilities().encoding);
            (
                settings_uri(uri, review).or(Url::from_file_path(root.join(FILE_NAME)).ok())?,
                buffer,
                saved.is_some(),
            )
        }
    };
    let edits = fixes::accept_in_settings(&buffer.text(), &review.path, finding)?;
    let title = format!("{} (in {FILE_NAME})", fixes::accept_title(finding));
    if exists || !session.capabilities().creates_files {
        return Some((title, in_file(session, &uri, &buffer, &edits)));
    }
    let options = Some(CreateFileOptions { overwrite: Some(false), ignore_if_exists: Some(true) });
    let operations = vec![
        DocumentChangeOperation::Op(ResourceOp::Create(CreateFile {
            uri: uri.clone(),
            options,
            annotation_id: None,
        })),
        DocumentChangeOperation::Edit(text_edit(&uri, &buffer, &edits)),
    ];
    let document_changes = Some(DocumentChanges::Operations(operations));
    Some((title, WorkspaceEdit { document_changes, ..Default::default() }))
}

/// By the way that the editor took to the file, which may lead through a symlink.
fn settings_uri(file: &Url, review: &Review) -> Option<Url> {
    let uri = file.join(&format!("./{}{FILE_NAME}", "../".repeat(review.path.matches('/').count()))).ok()?;
    let is_right =
        crate::git::real_path(&uri.to_file_path().ok()?) == review.standing.as_ref()?.root.join(FILE_NAME);
    is_right.then_some(uri)
}
