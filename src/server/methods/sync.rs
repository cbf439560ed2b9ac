//! `textDocument/didOpen`, `didChange` and `didClose`.

use std::sync::Arc;

use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
};

use crate::server::changed_files::Freshness;
use crate::server::document::Document;
use crate::server::session::Session;

/// A document outside any repository has nothing to be compared with.
async fn publish_none(session: &Session, document: &Document, version: Option<i32>) {
    session.client.publish_diagnostics(document.uri.clone(), Vec::new(), version).await;
}

pub(super) async fn did_open(session: &Arc<Session>, params: DidOpenTextDocumentParams) {
    let document = Arc::new(Document::new(session, params.text_document));
    session.documents.lock().insert(document.uri.clone(), document.clone());
    if !document.update_home(session) {
        publish_none(session, &document, document.buffer().version).await;
    }
}

pub(super) async fn did_change(session: &Session, params: &DidChangeTextDocumentParams) {
    let Some(document) = session.document(&params.text_document.uri) else {
        return tracing::debug!(uri = %params.text_document.uri, "a change to a document that is not open");
    };
    document.change(params.text_document.version, &params.content_changes);
    match document.home() {
        Some((project, _)) => {
            project.listings.note_buffer_edit();
            project.request_check(Freshness::Known);
        }
        None => publish_none(session, &document, Some(params.text_document.version)).await,
    }
}

pub(super) async fn did_close(session: &Session, params: DidCloseTextDocumentParams) {
    let Some(document) = session.documents.lock().remove(&params.text_document.uri) else { return };
    match document.home() {
        Some((project, _)) => project.files_changed(),
        None => publish_none(session, &document, None).await,
    }
}
