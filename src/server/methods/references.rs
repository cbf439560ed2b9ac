//! `textDocument/references`, `prepareRename` and `rename`. On anything but a tool's or a parameter's name they
//! answer null, so that another server's answer stands.

use rustc_hash::FxHashMap;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::{Backend, Request};
use crate::analysis::CodeTools;
use crate::index::{Mention, MentionKind, References, SymbolQuery, other_matches, symbol_at};
use crate::server::changed_files::Freshness;
use crate::server::search::with_progress;
use crate::text::{FileRange, SourceChange, clip, count, line_number, printable};

/// LSP's `RequestFailed`, whose message editors show.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);
/// The ids of the two kinds of edit that the client asks about.
const IN_CODE: &str = "toolwatch.sourceCode";
const UNSURE: &str = "toolwatch.unsure";
/// How many files the message about what a rename left names.
const MAX_NAMED_FILES: usize = 8;

fn failure(message: &dyn std::fmt::Display) -> Error {
    Error { code: REQUEST_FAILED, message: printable(&message.to_string()).into(), data: None }
}

fn annotation(id: &str) -> ChangeAnnotation {
    let label = if id == IN_CODE { "Strings in source code" } else { "Other places with this name" };
    ChangeAnnotation {
        label: label.to_owned(),
        needs_confirmation: Some(true),
        description: Some("They spell the name, but may mean something else.".to_owned()),
    }
}

impl Request {
    fn symbol_at(&self, position: Position) -> Option<(SymbolQuery, FileRange)> {
        if !self.project.is_compared_as_is(self.file) {
            return None;
        }
        let workspace = &self.results.workspace;
        let source = workspace.source(self.file)?;
        let offset = self.project.locator().buffer(self.file).offset(position);
        let code = workspace.code_for_search().unwrap_or_default();
        symbol_at(&source, &**workspace.files(), &code, &workspace.policy().settings, offset)
    }

    fn references_at(&self, position: Position) -> Option<Result<References>> {
        let (query, _) = self.symbol_at(position)?;
        let workspace = &self.results.workspace;
        let found = workspace.code_for_search().and_then(|code| {
            References::find(&**workspace.files(), &code, &workspace.policy().settings, &query)
        });
        Some(found.map_err(|error| failure(&error)))
    }

    /// The edit that makes `change`, in which the client asks before it edits the unsure ones of `mentions`.
    pub(super) fn edit_of_mentions(
        &self,
        change: &SourceChange,
        mentions: &[Mention],
    ) -> Option<WorkspaceEdit> {
        let mut edit = self.workspace_edit(change)?;
        self.ask_before_unsure(&mut edit, mentions);
        Some(edit)
    }

    /// Each file's `mentions` are in order.
    fn ask_before_unsure(&self, edit: &mut WorkspaceEdit, mentions: &[Mention]) {
        let Some(DocumentChanges::Edits(documents)) = &mut edit.document_changes else { return };
        let locator = self.project.locator();
        let mut unsure: FxHashMap<Url, Vec<(Range, &str)>> = FxHashMap::default();
        for mention in mentions.iter().filter(|mention| !mention.is_sure()) {
            let Location { uri, range } = locator.location(mention.range);
            let id = if mention.kind == MentionKind::Code { IN_CODE } else { UNSURE };
            unsure.entry(uri).or_default().push((range, id));
        }
        for document in documents {
            let Some(ranges) = unsure.get(&document.text_document.uri) else { continue };
            for entry in &mut document.edits {
                let OneOf::Left(text_edit) = entry.clone() else { continue };
                let next = ranges.partition_point(|(range, _)| range.end < text_edit.range.start);
                if let Some(&(range, id)) = ranges.get(next)
                    && range.start <= text_edit.range.end
                {
                    *entry = OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: id.to_owned() });
                    edit.change_annotations.get_or_insert_default().insert(id.to_owned(), annotation(id));
                }
            }
        }
    }

    fn rename(&self, found: &References, name: &str) -> Result<WorkspaceEdit> {
        let workspace = &self.results.workspace;
        let with_unsure = self.session.capabilities().confirms_edits;
        let change = found
            .rename(
                name,
                with_unsure,
                workspace.files(),
                &*workspace.old().files,
                &workspace.policy().settings,
                &|files| Ok(CodeTools::of(files, &workspace.policy().settings)?.for_search()),
            )
            .map_err(|error| failure(&error))?;
        if let Some(edit) = self.edit_of_mentions(&change, &found.mentions) {
            return Ok(edit);
        }
        let mut files = change.edits.keys();
        let at_fault = files
            .find(|&&file| !self.project.is_compared_as_is(file) || found.sources[&file].defect().is_some());
        Err(failure(&match at_fault {
            Some(file) => format!(
                "{} has a syntax error or is not UTF-8, so nothing was renamed; `toolwatch rename` edits any encoding",
                file.path()
            ),
            None => "a file changed on disk during the search, so nothing was renamed; try again".to_owned(),
        }))
    }

    /// Names the files in which a rename neither edits the name nor asks about it. `None` if there are none.
    fn describe_what_is_left(&self, found: &References) -> Option<String> {
        let workspace = &self.results.workspace;
        let can_ask = self.session.capabilities().confirms_edits;
        let mut left = found.mentions.clone();
        left.retain(|mention| mention.is_recording || !(can_ask || mention.is_sure()));
        left.dedup_by_key(|mention| mention.range.file);
        let mut places = Vec::new();
        for Mention { range, .. } in left {
            let line = line_number(found.sources[&range.file].text(), range.span.start);
            places.push((range.file.path().to_owned(), Some(line)));
        }
        let name = found.symbol.name();
        for other in
            other_matches(&**workspace.files(), &workspace.policy().settings, name, &found.mentions).ok()?
        {
            places.push((other.path, other.lines.first().copied()));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        places.retain(|(path, _)| seen.insert(path.clone()));
        if places.is_empty() {
            return None;
        }
        let mut listed = Vec::new();
        for (path, line) in places.iter().take(MAX_NAMED_FILES) {
            listed.push(line.map_or(path.clone(), |line| format!("{path}:{line}")));
        }
        if places.len() > MAX_NAMED_FILES {
            listed.push(format!("and {} more", places.len() - MAX_NAMED_FILES));
        }
        Some(printable(&format!(
            "toolwatch left `{}` in {}, where it may mean something else or should not be edited: {}",
            clip(name, 100),
            count(places.len(), "file"),
            listed.join(", ")
        )))
    }
}

impl Backend {
    /// Gives the references of the name at a position to `work`. `None` if no name is there.
    async fn with_references_at<T: Send + 'static>(
        &self,
        TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
        work: impl FnOnce(&Request, References) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let search = move |request: &Request| {
            let found = request.references_at(position)?;
            Some(found.and_then(|found| work(request, found)))
        };
        with_progress(&self.0, self.answer(&text_document.uri, Freshness::Exact, search)).await?.transpose()
    }

    pub(super) async fn find_references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.with_references_at(params.text_document_position, move |request, mut found| {
            if !params.context.include_declaration {
                found.mentions.retain(|mention| mention.kind != MentionKind::Declaration);
            }
            let locator = request.project.locator();
            Ok(found.mentions.iter().map(|mention| locator.location(mention.range)).collect())
        })
        .await
    }

    pub(super) async fn name_to_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.answer(&at.text_document.uri, Freshness::Known, move |request| {
            let (_, range) = request.symbol_at(at.position)?;
            Some(PrepareRenameResponse::Range(request.project.locator().range(range)))
        })
        .await
    }

    pub(super) async fn rename_everywhere(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let rename = move |request: &Request, found: References| {
            if found.symbol.name() == params.new_name {
                return Ok((WorkspaceEdit::default(), None));
            }
            Ok((request.rename(&found, &params.new_name)?, request.describe_what_is_left(&found)))
        };
        let Some((edit, left)) = self.with_references_at(params.text_document_position, rename).await? else {
            return Ok(None);
        };
        if let Some(message) = left {
            self.0.client.show_message(MessageType::INFO, message).await;
        }
        Ok(Some(edit))
    }
}
