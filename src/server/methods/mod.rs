//! One file for each method, or for a family of them.

mod baseline;
mod code_action;
mod code_lens;
mod configuration;
mod edits;
mod fix;
mod hover;
mod initialize;
mod report;
mod sync;

use std::sync::Arc;

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::review::Review;
use super::session::Session;

pub(super) struct Backend(Arc<Session>);

pub(super) fn service() -> (LspService<Backend>, ClientSocket) {
    LspService::build(|client| Backend(Arc::new(Session::new(client))))
        .custom_method("toolwatch/report", Backend::report)
        .custom_method("toolwatch/fix", Backend::fix)
        .custom_method("toolwatch/baseline", Backend::baseline)
        .finish()
}

impl Backend {
    async fn on_pool<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Session) -> T + Send + 'static,
    ) -> Result<T> {
        let session = self.0.clone();
        tokio::task::spawn_blocking(move || work(&session)).await.map_err(|panic| {
            tracing::error!("a request failed: {panic}");
            Error::internal_error()
        })
    }

    /// Answers from the review of the text that the request was about. `None` if that text has
    /// changed by then, since positions and edits would land in the wrong place.
    async fn answer<T: Send + 'static>(
        &self,
        uri: Url,
        work: impl FnOnce(&Session, &Url, &Review) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(document) = self.0.document(&uri) else { return Ok(None) };
        let revision = document.buffer().revision;
        let Some(review) = document.review().await.filter(|_| document.is_at(revision)) else {
            return Ok(None);
        };
        let answer = self.on_pool(move |session| work(session, &uri, &review)).await?;
        Ok(answer.filter(|_| document.is_at(revision)))
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(initialize::initialize(&self.0, params))
    }

    async fn initialized(&self, _: InitializedParams) {
        configuration::pull(&self.0);
    }

    async fn shutdown(&self) -> Result<()> {
        self.0.documents.lock().drain().for_each(|(_, document)| document.close());
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        sync::did_open(&self.0, params);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        sync::did_change(&self.0, &params);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.0.files_changed();
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        sync::did_close(&self.0, params).await;
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.0.files_changed();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        configuration::did_change(&self.0, &params.settings);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        configuration::did_change_folders(&self.0, &params.event);
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        let actions =
            self.answer(uri, move |session, _, review| code_action::actions(session, review, &params));
        Ok(Some(actions.await?.unwrap_or_default()))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.answer(text_document.uri, move |session, _, review| hover::hover(session, review, position))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(Some(self.answer(params.text_document.uri, code_lens::lenses).await?.unwrap_or_default()))
    }
}
