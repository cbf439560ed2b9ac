//! `initialize`.

use std::sync::Arc;

use tower_lsp::lsp_types::*;

use super::configuration;
use crate::server::session::{ClientCapabilities, Session};
use crate::server::watch;
use crate::text::Encoding;

fn capabilities(client: &tower_lsp::lsp_types::ClientCapabilities) -> ClientCapabilities {
    let workspace = client.workspace.as_ref();
    let edits = workspace.and_then(|workspace| workspace.workspace_edit.as_ref());
    let encodings = client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
    let hover_formats =
        client.text_document.as_ref().and_then(|text| text.hover.as_ref()?.content_format.as_ref());
    let operations = edits.and_then(|edits| edits.resource_operations.as_ref());
    let actions = client.text_document.as_ref().and_then(|text| text.code_action.as_ref());
    let can = |operation| operations.is_some_and(|operations| operations.contains(&operation));
    ClientCapabilities {
        encoding: match encodings.is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8)) {
            true => Encoding::Utf8,
            false => Encoding::Utf16,
        },
        versioned_edits: edits.and_then(|edits| edits.document_changes) == Some(true),
        confirms_edits: edits.is_some_and(|edits| {
            edits.document_changes == Some(true) && edits.change_annotation_support.is_some()
        }),
        creates_files: can(ResourceOperationKind::Create),
        deletes_files: can(ResourceOperationKind::Delete),
        // A client that says nothing of code actions and cannot apply a command's edit is served by literals alone.
        only_commands: match actions {
            Some(actions) => actions.code_action_literal_support.is_none(),
            None => workspace.and_then(|workspace| workspace.apply_edit) == Some(true),
        },
        resolves_edits: actions.is_some_and(|actions| {
            let resolved = actions.resolve_support.iter().flat_map(|support| &support.properties);
            actions.data_support == Some(true) && resolved.into_iter().any(|property| property == "edit")
        }),
        shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
        refreshes_lenses: workspace.and_then(|all| all.code_lens.as_ref()?.refresh_support) == Some(true),
        answers_configuration: workspace.and_then(|workspace| workspace.configuration) == Some(true),
        only_plain_text: hover_formats.is_some_and(|formats| formats.first() != Some(&MarkupKind::Markdown)),
        has_changes_view: false,
    }
}

pub(super) fn initialize(session: &Arc<Session>, params: InitializeParams) -> InitializeResult {
    let options = params.initialization_options.unwrap_or_default();
    let capabilities = ClientCapabilities {
        has_changes_view: options["changesView"] == true,
        ..capabilities(&params.capabilities)
    };
    let _ = session.capabilities.set(capabilities);
    configuration::apply(session, &options);
    let folders =
        params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(params.root_uri);
    session.folders.lock().extend(folders.filter_map(|uri| uri.to_file_path().ok()));
    params.process_id.into_iter().for_each(watch::client);
    if let Err(error) = watch::repositories(session) {
        tracing::error!(%error, "commits made outside the editor are noticed only at the next edit");
    }

    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    InitializeResult {
        capabilities: ServerCapabilities {
            position_encoding: Some(match capabilities.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                _ => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(actions.into()),
            execute_command_provider: capabilities.only_commands.then(|| ExecuteCommandOptions {
                commands: vec![super::code_action::COMMAND.to_owned()],
                ..Default::default()
            }),
            references_provider: Some(OneOf::Left(true)),
            rename_provider: Some(OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            })),
            hover_provider: Some(true.into()),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: None,
            }),
            ..Default::default()
        },
        server_info: Some(ServerInfo {
            name: "toolwatch".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
    }
}
