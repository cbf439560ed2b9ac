//! A change to several files as a workspace edit. It may create files, and never deletes one.

use std::collections::HashMap;

use encoding_rs::{Encoding, UTF_8};
use tower_lsp::lsp_types::*;

use super::Request;
use super::withheld::Withheld;
use crate::files::Source;
use crate::git::read_file;
use crate::text::{BOM, Edit, FileId, SourceChange, apply_edits};

/// The edits to one file.
struct FileEdit {
    document: OptionalVersionedTextDocumentIdentifier,
    edits: Vec<TextEdit>,
    is_created: bool,
}

impl FileEdit {
    fn into_document_edit(self) -> TextDocumentEdit {
        TextDocumentEdit {
            text_document: self.document,
            edits: self.edits.into_iter().map(OneOf::Left).collect(),
        }
    }
}

impl Request {
    /// `None` if the client cannot make it, or if a file's text is not the one that it was made for.
    pub(super) fn workspace_edit(&self, change: &SourceChange) -> Option<WorkspaceEdit> {
        let mut files = Vec::new();
        for (&file, edits) in &change.edits {
            self.ensure_editable(file).ok()?;
            files.push(self.file_edit(file, edits)?);
        }
        let document_changes = if files.iter().any(|file| file.is_created) {
            DocumentChanges::Operations(operations(files))
        } else if self.session.capabilities().versioned_edits {
            DocumentChanges::Edits(files.into_iter().map(FileEdit::into_document_edit).collect())
        } else {
            let changes: HashMap<_, _> =
                files.into_iter().map(|file| (file.document.uri, file.edits)).collect();
            return Some(WorkspaceEdit::new(changes));
        };
        Some(WorkspaceEdit { document_changes: Some(document_changes), ..Default::default() })
    }

    pub(super) fn ensure_editable(&self, file: FileId) -> Result<(), Withheld> {
        if !self.project.is_compared_as_is(file) {
            return Err(Withheld::Unparsed(file));
        }
        let source = self.results.workspace.source(file);
        // An editor guesses the encoding of a closed file, and would write back what it guessed.
        if let Some(source) = &source {
            ensure_is_text(source)?;
        }
        match self.project.document(file) {
            // The editor has put U+FFFD for bytes that it could not decode. Saving the fix would lose them.
            Some(open) if open.source.text().contains(char::REPLACEMENT_CHARACTER) => {
                match self.read_from_disk(file) {
                    Some(on_disk) => ensure_is_text(&on_disk),
                    None => Ok(()),
                }
            }
            Some(_) => Ok(()),
            None => self.ensure_closed_file_is_editable(file, source.as_deref()),
        }
    }

    /// `compared` is the text that the edits were made for.
    fn ensure_closed_file_is_editable(
        &self,
        file: FileId,
        compared: Option<&Source>,
    ) -> Result<(), Withheld> {
        // A closed file has no version for the client to check, and in a large repository the listing may lag.
        if self.read_from_disk(file).as_ref().map(Source::text) != compared.map(Source::text) {
            return Err(Withheld::ChangedOnDisk(file));
        }
        if compared.is_none() && !self.session.capabilities().creates_files {
            return Err(Withheld::CannotCreate(file));
        }
        if compared.is_none() && self.bom_in_baseline(file).is_some_and(|encoding| encoding != UTF_8) {
            return Err(Withheld::WasUtf16(file));
        }
        Ok(())
    }

    /// `None` if there is no such file.
    fn read_from_disk(&self, file: FileId) -> Option<Source> {
        let (repo, _) = self.project.state.git.as_ref().ok()?;
        match read_file(&repo.root.join(file.path()), file.path()) {
            Ok(source) => source,
            Err(error) => Some(Source::unreadable(error, file.path())),
        }
    }

    fn bom_in_baseline(&self, file: FileId) -> Option<&'static Encoding> {
        self.results.workspace.old().files.read(file.path()).ok().flatten()?.bom()
    }

    fn file_edit(&self, file: FileId, edits: &[Edit]) -> Option<FileEdit> {
        let exists = self.results.workspace.source(file).is_some();
        let buffer = self.project.locator().buffer(file);
        let edits = match self.project.document(file) {
            Some(open) if open.is_live => buffer.edits(edits),
            // The tab of a deleted file still holds its old text, all of which is replaced.
            Some(tab) => vec![TextEdit::new(tab.state.buffer.whole(), apply_edits(&buffer.text(), edits)?)],
            // A deleted file comes back with its BOM, which is no part of the text that is compared.
            None if !exists && self.bom_in_baseline(file) == Some(UTF_8) => {
                vec![TextEdit::new(Range::default(), format!("{BOM}{}", apply_edits("", edits)?))]
            }
            None => buffer.edits(edits),
        };
        let version = if exists { buffer.version } else { None };
        Some(FileEdit {
            document: OptionalVersionedTextDocumentIdentifier { uri: self.project.uri(file), version },
            edits,
            is_created: !exists && self.session.capabilities().creates_files,
        })
    }
}

fn ensure_is_text(source: &Source) -> Result<(), Withheld> {
    match source.defect() {
        Some(defect) => Err(Withheld::Unreadable(defect.clone().in_file(source.path()))),
        None => Ok(()),
    }
}

fn operations(files: Vec<FileEdit>) -> Vec<DocumentChangeOperation> {
    let mut operations = Vec::new();
    for file in files {
        if file.is_created {
            let options = Some(CreateFileOptions { overwrite: Some(false), ignore_if_exists: Some(true) });
            let create = CreateFile { uri: file.document.uri.clone(), options, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
        }
        operations.push(DocumentChangeOperation::Edit(file.into_document_edit()));
    }
    operations
}
