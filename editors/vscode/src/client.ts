// The language client. It is loaded only once a workspace turns out to have tools.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { prepare } from "./afterEdit";
import type { Settings } from "./protocol";

export { State } from "vscode-languageclient/node";

export function createClient(
  command: string,
  settings: () => Settings,
  fileEvents: vscode.FileSystemWatcher[],
  outputChannel: vscode.LogOutputChannel,
): LanguageClient {
  /** The file in which each action was offered, for those whose edit comes later. */
  const origins = new WeakMap<vscode.CodeAction, vscode.Uri>();
  return new LanguageClient(
    "toolwatch",
    { command, args: ["lsp"] },
    {
      // Any file can mention a tool, and a rename must see its unsaved text.
      documentSelector: [{ scheme: "file" }],
      initializationOptions: () => ({ ...settings(), changesView: true }),
      synchronize: { fileEvents },
      outputChannel,
      middleware: {
        // The default answer would lose a base that was chosen for this window.
        workspace: { configuration: ({ items }) => items.map(settings) },
        provideCodeActions: async (document, range, context, token, next) => {
          const actions = await next(document, range, context, token);
          for (const action of actions ?? []) {
            if (!(action instanceof vscode.CodeAction)) continue;
            origins.set(action, document.uri);
            if (action.edit) Object.assign(action, await prepare(action.edit, document.uri));
          }
          return actions;
        },
        resolveCodeAction: async (action, token, next) => {
          const [resolved, origin] = [await next(action, token), origins.get(action)];
          if (resolved?.edit && origin && !resolved.command)
            Object.assign(resolved, await prepare(resolved.edit, origin));
          return resolved;
        },
      },
    },
  );
}
