//! `initialize`.

use std::sync::Arc;

use tower_lsp::lsp_types::*;

use super::configuration;
use crate::server::session::{ClientCapabilities, Session};
use crate::server::watch;
use crate::text::Encoding;

fn capabilities(client: &tower_lsp::lsp_types::ClientCapabilities) -> ClientCapabilities {
    let workspace = client.workspace.clone().unwrap_or_default();
    let edits = workspace.workspace_edit.unwrap_or_default();
    let text_document = client.text_document.clone().unwrap_or_default();
    let encodings = client.general.clone().unwrap_or_default().position_encodings.unwrap_or_default();
    let hover_formats = text_document.hover.and_then(|hover| hover.content_format);
    let only_commands = match &text_document.code_action {
        Some(actions) => actions.code_action_literal_support.is_none(),
        // A command's edit comes by `workspace/applyEdit`, so a client without that needs literals.
        None => workspace.apply_edit == Some(true),
    };
    let actions = text_document.code_action.unwrap_or_default();
    let resolved_properties = actions.resolve_support.map(|support| support.properties).unwrap_or_default();
    let versioned_edits = edits.document_changes == Some(true);
    ClientCapabilities {
        encoding: if encodings.contains(&PositionEncodingKind::UTF8) {
            Encoding::Utf8
        } else {
            Encoding::Utf16
        },
        versioned_edits,
        confirms_edits: versioned_edits && edits.change_annotation_support.is_some(),
        creates_files: edits.resource_operations.unwrap_or_default().contains(&ResourceOperationKind::Create),
        only_commands,
        resolves_edits: actions.data_support == Some(true)
            && resolved_properties.iter().any(|property| property == "edit"),
        shows_disabled_actions: !only_commands && actions.disabled_support == Some(true),
        shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
        refreshes_lenses: workspace.code_lens.and_then(|lenses| lenses.refresh_support) == Some(true),
        answers_configuration: workspace.configuration == Some(true),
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
    if let Some(process) = params.process_id {
        watch::client(process);
    }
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
