//! `textDocument/references`, `prepareRename` and `rename`. On anything but a tool's or a parameter's name they
//! answer null, so that another server's answer stands.

use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::{Backend, Request};
use crate::index::{Mention, MentionKind, Query, References, mention_at, query_at};
use crate::server::changed_files::Freshness;
use crate::server::search::with_progress;
use crate::text::{FileRange, SourceChange, printable};

/// LSP's `RequestFailed`, whose message editors show.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);
const IN_CODE: &str = "toolwatch.sourceCode";

fn failure(message: &dyn std::fmt::Display) -> Error {
    Error { code: REQUEST_FAILED, message: printable(&message.to_string()).into(), data: None }
}

impl Request {
    fn query_at(&self, position: Position) -> Option<(Query, FileRange)> {
        self.analysis.is_exact(self.file).then_some(())?;
        let workspace = &self.results.workspace;
        let (source, files, settings) =
            (workspace.source(self.file)?, &**workspace.files(), &workspace.policy().settings);
        let offset = self.analysis.places().buffer(self.file).offset(position);
        query_at(&source, files, settings, offset).or_else(|| mention_at(&source, files, settings, offset))
    }

    fn references_at(&self, position: Position) -> Option<Result<References>> {
        let (query, workspace) = (self.query_at(position)?.0, &self.results.workspace);
        let found = References::find(&**workspace.files(), &workspace.policy().settings, &query);
        Some(found.map_err(|error| failure(&error)))
    }

    /// The edit that makes `change`, in which the client asks before it edits those of `mentions` that are code.
    pub(super) fn edit_of_mentions(
        &self,
        change: &SourceChange,
        mentions: &[Mention],
    ) -> Option<WorkspaceEdit> {
        let mut edit = self.workspace_edit(change)?;
        let code = mentions.iter().filter(|mention| mention.kind == MentionKind::Code);
        let code: rustc_hash::FxHashSet<Url> =
            code.map(|mention| self.analysis.uri(mention.range.file)).collect();
        let Some(DocumentChanges::Edits(documents)) = &mut edit.document_changes else { return Some(edit) };
        for document in documents.iter_mut().filter(|document| code.contains(&document.text_document.uri)) {
            for own in &mut document.edits {
                if let OneOf::Left(text_edit) = own.clone() {
                    *own = OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: IN_CODE.to_owned() });
                }
            }
            let annotation = ChangeAnnotation {
                label: "Strings in source code".to_owned(),
                needs_confirmation: Some(true),
                description: Some("They spell the name, but may mean something else.".to_owned()),
            };
            edit.change_annotations = Some([(IN_CODE.to_owned(), annotation)].into());
        }
        Some(edit)
    }

    fn rename(&self, found: &References, name: &str) -> Result<WorkspaceEdit> {
        let (workspace, with_code) = (&self.results.workspace, self.session.capabilities().confirms_edits);
        let change = found.rename(name, with_code, workspace.files(), &workspace.policy().settings);
        let change = change.map_err(|error| failure(&error))?;
        self.edit_of_mentions(&change, &found.mentions).ok_or_else(|| {
            let is_at_fault = |file: &&_| !self.analysis.is_exact(**file) || found.sources[*file].defect().is_some();
            let path = change.edits.keys().find(is_at_fault).map_or("a file", |file| file.path());
            failure(&format!(
                "{path} has a syntax error or is not UTF-8, so nothing was renamed; `toolwatch rename` edits any encoding"
            ))
        })
    }
}

impl Backend {
    async fn search_at<T: Send + 'static>(
        &self,
        TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
        work: impl FnOnce(&Request, References) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let search = move |request: &Request| {
            Some(request.references_at(position)?.and_then(|found| work(request, found)))
        };
        with_progress(&self.0, self.answer(&text_document.uri, Freshness::Exact, search)).await?.transpose()
    }

    pub(super) async fn find_references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.search_at(params.text_document_position, move |request, found| {
            let places = request.analysis.places();
            let is_wanted = |mention: &&Mention| {
                params.context.include_declaration || mention.kind != MentionKind::Declaration
            };
            Ok(found
                .mentions
                .iter()
                .filter(is_wanted)
                .map(|mention| places.location(mention.range))
                .collect())
        })
        .await
    }

    pub(super) async fn name_to_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.answer(&at.text_document.uri, Freshness::Known, move |request| {
            let (_, range) = request.query_at(at.position)?;
            Some(PrepareRenameResponse::Range(request.analysis.places().range(range)))
        })
        .await
    }

    pub(super) async fn rename_everywhere(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let rename = move |request: &Request, found: References| match found.symbol.name() == params.new_name
        {
            true => Ok(WorkspaceEdit::default()),
            false => request.rename(&found, &params.new_name),
        };
        self.search_at(params.text_document_position, rename).await
    }
}
