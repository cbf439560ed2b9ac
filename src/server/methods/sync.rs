//! `textDocument/didOpen`, `didChange` and `didClose`.

use std::sync::Arc;

use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
};

use crate::server::document::Document;
use crate::server::session::Session;

pub(super) fn did_open(session: &Arc<Session>, params: DidOpenTextDocumentParams) {
    let document = Document::open(session, params.text_document);
    let replaced = session.documents.lock().insert(document.uri.clone(), document);
    replaced.iter().for_each(|document| document.close());
}

pub(super) fn did_change(session: &Session, params: &DidChangeTextDocumentParams) {
    match session.document(&params.text_document.uri) {
        Some(document) => document.change(params.text_document.version, &params.content_changes),
        None => tracing::debug!(uri = %params.text_document.uri, "a change to a document that is not open"),
    }
}

pub(super) async fn did_close(session: &Session, params: DidCloseTextDocumentParams) {
    let Some(document) = session.documents.lock().remove(&params.text_document.uri) else { return };
    document.close();
    if document.last_review().is_some_and(|review| review.is_of_tools()) {
        session.files_changed();
    }
    session.client.publish_diagnostics(params.text_document.uri, Vec::new(), None).await;
}
