//! Changes to several files as workspace edits.

use tower_lsp::lsp_types::*;

use super::Request;
use crate::files::Source;
use crate::git::read_file;
use crate::text::{FileId, SourceChange, apply_edits};

impl Request {
    fn document_edit(&self, file: FileId, change: &SourceChange, exists: bool) -> Option<TextDocumentEdit> {
        let (document, edits) = (self.analysis.document(file), &change.edits[&file]);
        let buffer = self.analysis.places().buffer(file);
        let edits = match document.filter(|document| !document.is_live) {
            // The tab of a removed file still holds its old text.
            Some(tab) => vec![TextEdit::new(tab.state.buffer.whole(), apply_edits(&buffer.text(), edits)?)],
            None => buffer.edits(edits),
        };
        let version = buffer.version.filter(|_| exists);
        Some(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri: self.analysis.uri(file), version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        })
    }

    /// A closed file has no version for the client to check, and in a large repository the analysis may be behind the disk.
    fn is_on_disk(&self, file: FileId, analysed: Option<&Source>) -> bool {
        let stored = self
            .analysis
            .state
            .git
            .as_ref()
            .ok()
            .map(|(repo, _)| read_file(&repo.root.join(file.path()), file.path()));
        matches!(stored, Some(Ok(stored)) if stored.as_ref().map(Source::text) == analysed.map(Source::text))
    }

    /// `None` if the client cannot make it, or if a file's text is not the one that it was made for.
    pub(super) fn workspace_edit(&self, change: &SourceChange) -> Option<WorkspaceEdit> {
        let (capabilities, mut operations) = (self.session.capabilities(), Vec::new());
        for &file in change.edits.keys() {
            let (source, uri) = (self.results.workspace.source(file), self.analysis.uri(file));
            // An editor decodes a closed file in its own way, and would write back what it guessed.
            (self.analysis.is_exact(file) && source.as_ref().is_none_or(|source| source.defect().is_none()))
                .then_some(())?;
            (self.analysis.document(file).is_some() || self.is_on_disk(file, source.as_deref()))
                .then_some(())?;
            if change.deleted.contains(&file)
                && capabilities.deletes_files
                && self.analysis.document(file).is_none()
            {
                operations
                    .push(DocumentChangeOperation::Op(ResourceOp::Delete(DeleteFile { uri, options: None })));
                continue;
            }
            if source.is_none() && capabilities.creates_files {
                let options =
                    Some(CreateFileOptions { overwrite: Some(false), ignore_if_exists: Some(true) });
                operations.push(DocumentChangeOperation::Op(ResourceOp::Create(CreateFile {
                    uri,
                    options,
                    annotation_id: None,
                })));
            } else if source.is_none() {
                self.analysis.document(file)?;
            }
            operations.push(DocumentChangeOperation::Edit(self.document_edit(
                file,
                change,
                source.is_some(),
            )?));
        }
        let text_edit = |operation: &DocumentChangeOperation| match operation {
            DocumentChangeOperation::Edit(edit) => Some(edit.clone()),
            DocumentChangeOperation::Op(_) => None,
        };
        let document_changes = match operations.iter().map(text_edit).collect::<Option<Vec<_>>>() {
            Some(edits) if !capabilities.versioned_edits => {
                let plain = |edit| if let OneOf::Left(edit) = edit { Some(edit) } else { None };
                let by_uri = edits
                    .into_iter()
                    .map(|own| (own.text_document.uri, own.edits.into_iter().filter_map(plain).collect()));
                return Some(WorkspaceEdit::new(by_uri.collect()));
            }
            Some(edits) => DocumentChanges::Edits(edits),
            None => DocumentChanges::Operations(operations),
        };
        Some(WorkspaceEdit { document_changes: Some(document_changes), ..Default::default() })
    }
}
