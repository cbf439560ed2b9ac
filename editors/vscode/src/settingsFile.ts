// Accepting a change in a JSON file edits .toolwatch.yaml, which the gate sees only once it is saved.

import * as vscode from "vscode";

function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

/** The command to run after `edit`. None where it would save the user's own unsaved edits too. */
export function saveSettingsAfter(edit: vscode.WorkspaceEdit): vscode.Command | undefined {
  const uri = edit.entries().find(([edited]) => edited.path.endsWith("/.toolwatch.yaml"))?.[0];
  if (!uri || openDocument(uri)?.isDirty) return undefined;
  return { title: "Save .toolwatch.yaml", command: "toolwatch.saveSettings", arguments: [uri] };
}

export async function saveSettings(uri: vscode.Uri): Promise<void> {
  await openDocument(uri)?.save();
}
