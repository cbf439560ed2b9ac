// Revert and Accept from the view.

import * as vscode from "vscode";
import { fixRequest, type FixAction } from "./protocol";
import type { Row } from "./rows";
import type { Server } from "./server";
import { saveSettingsAfter } from "./settingsFile";

export async function applyFix(server: Server, action: FixAction, { file, change }: Row): Promise<void> {
  if (!file) return;
  const client = await server.connection();
  // The server edits only open documents, and the user should see what Undo will undo.
  const { document } = await vscode.window.showTextDocument(vscode.Uri.parse(file.uri));
  const version = document.version;
  const answer = await client.sendRequest(fixRequest, {
    uri: document.uri.toString(),
    action,
    id: change?.id,
  });
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(answer);
  if (document.version !== version)
    throw new Error("The file changed meanwhile, so it was left alone. Try again.");
  if (!edit) throw new Error("toolwatch has no safe edit for this. Open the diff to make it by hand.");

  const followUp = saveSettingsAfter(edit);
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error("VS Code could not apply the edit.");
  if (followUp) await vscode.commands.executeCommand(followUp.command, followUp.arguments?.[0]);
}
