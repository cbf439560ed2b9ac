//! One file for each method, or for a family of them.

mod baseline;
mod code_action;
mod code_lens;
mod configuration;
mod edits;
mod fix;
mod hover;
mod initialize;
mod references;
mod report;
mod sync;
mod withheld;

use std::sync::Arc;

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::changed_files::Freshness;
use super::checked::{CheckedProject, CheckedWorkspace};
use super::session::Session;
use super::typing::wait_for_pause;
use crate::analysis::Cancellation;
use crate::files::SourceKind;
use crate::text::FileId;

pub(super) struct Backend(Arc<Session>);

pub(super) fn service() -> (LspService<Backend>, ClientSocket) {
    LspService::build(|client| Backend(Arc::new(Session::new(client))))
        .custom_method("toolwatch/report", Backend::report)
        .custom_method("toolwatch/fix", Backend::fix)
        .custom_method("toolwatch/baseline", Backend::baseline)
        .finish()
}

/// A request about one file, with the check of its repository.
struct Request {
    session: Arc<Session>,
    project: Arc<CheckedProject>,
    results: Arc<CheckedWorkspace>,
    file: FileId,
    cancellation: Cancellation,
}

/// tower-lsp cancels a request by dropping its future.
struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}

impl Backend {
    /// Runs `work` on a thread of the pool. A panic there becomes an error response.
    async fn on_pool<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Arc<Session>) -> T + Send + 'static,
    ) -> Result<T> {
        let session = self.0.clone();
        tokio::task::spawn_blocking(move || work(&session)).await.map_err(|panic| {
            tracing::error!("a request failed: {panic}");
            Error::internal_error()
        })
    }

    /// Runs `work` on a check of the text that the request was about. `None` if that text has changed by
    /// then, since positions and edits would land in the wrong place.
    async fn answer<T: Send + 'static>(
        &self,
        uri: &Url,
        freshness: Freshness,
        work: impl FnOnce(&Request) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some((project, file)) = self.0.home_of(uri) else { return Ok(None) };
        let revision = || self.0.document(uri).map(|document| document.revision());
        let revision_asked_about = revision();
        // The requests that need a fresh listing are the costly ones: fixes and searches.
        let fix_lock = match freshness {
            Freshness::Known => None,
            _ => Some(self.0.fix_lock.clone().lock_owned().await),
        };
        let Some(checked) = project.check(freshness).await else { return Ok(None) };
        if revision() != revision_asked_about {
            return Ok(None);
        }
        let Ok(results) = checked.results.clone() else { return Ok(None) };
        let guard = CancelOnDrop(Cancellation::default());
        let request = Request {
            session: self.0.clone(),
            project: checked,
            results,
            file,
            cancellation: guard.0.clone(),
        };
        let answer = self
            .on_pool(move |_| {
                // Held until the work ends, even if the request is cancelled before.
                let _fix_lock = fix_lock;
                work(&request)
            })
            .await?;
        if revision() != revision_asked_about {
            return Ok(None);
        }
        Ok(answer)
    }
}

/// There, references and renames are left to the language's own server.
fn is_source_code(at: &TextDocumentPositionParams) -> bool {
    SourceKind::of(at.text_document.uri.path()).language().is_some()
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(initialize::initialize(&self.0, params))
    }

    async fn initialized(&self, _: InitializedParams) {
        configuration::pull(&self.0);
        configuration::check_folders(&self.0);
    }

    async fn shutdown(&self) -> Result<()> {
        self.0.documents.lock().clear();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        sync::did_open(&self.0, params).await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        sync::did_change(&self.0, &params).await;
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
        self.code_actions(params).await.map(Some)
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        self.resolve(action).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<serde_json::Value>> {
        self.execute(params).await.map(|()| None)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        if self.0.document(&text_document.uri).is_none() {
            return Ok(None);
        }
        self.answer(&text_document.uri, Freshness::Known, move |request| hover::hover(request, position))
            .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        if is_source_code(&params.text_document_position) {
            return Ok(None);
        }
        self.find_references(params).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        if is_source_code(&params) {
            return Ok(None);
        }
        self.name_to_rename(params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        if is_source_code(&params.text_document_position) {
            return Ok(None);
        }
        self.rename_everywhere(params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        wait_for_pause(&self.0).await;
        let lenses = self.answer(&params.text_document.uri, Freshness::Known, code_lens::lenses).await?;
        Ok(Some(lenses.unwrap_or_default()))
    }
}
