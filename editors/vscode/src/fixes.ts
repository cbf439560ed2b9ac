// Revert, Accept and Withdraw from the view.

import * as vscode from "vscode";
import { prepare } from "./afterEdit";
import type { FixAction } from "./protocol";
import type { Row } from "./rows";
import type { Server } from "./server";

/** `undefined` if the user cancels. */
async function askReason(): Promise<string | undefined> {
  const reason = await vscode.window.showInputBox({
    prompt: "Why is this intended? Reviewers and the release notes will see the reason.",
    placeHolder: "Reason (optional)",
    ignoreFocusOut: true,
  });
  return reason?.trim();
}

export async function applyFix(server: Server, action: FixAction, { file, change }: Row): Promise<void> {
  if (!file) return;
  const reason = action === "accept" || action === "acceptAll" ? await askReason() : "";
  if (reason === undefined) return;

  const uri = vscode.Uri.parse(file.uri);
  // Once it is open, the server edits the text as VS Code has decoded it.
  if (file.status !== "deleted") await vscode.workspace.openTextDocument(uri);
  const versions = new Map(vscode.workspace.textDocuments.map((document) => [document, document.version]));
  const answer = await server.request("toolwatch/fix", {
    uri: uri.toString(),
    action,
    id: change?.id,
    reason: reason || undefined,
    explain: true,
  });
  const serversEdit = await (await server.connection()).protocol2CodeConverter.asWorkspaceEdit(answer);
  if (!serversEdit) {
    // The view lags a moment behind the files.
    vscode.window.setStatusBarMessage("That change is no longer there", 3000);
    return;
  }

  const { edit, command } = await prepare(serversEdit, uri);
  if ([...versions].some(([document, version]) => edit.has(document.uri) && document.version !== version))
    throw new Error("The file changed meanwhile, so it was left alone. Try again.");
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error("VS Code could not apply the edit.");
  await vscode.commands.executeCommand(command.command, command.arguments?.[0]);
}
