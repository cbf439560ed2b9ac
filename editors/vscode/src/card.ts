// A click on a code lens shows the tool's card, which is the hover on its name.

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";

export async function showCard({ uri, range: { start } }: { uri: string; range: Range }): Promise<void> {
  const selection = new vscode.Range(start.line, start.character, start.line, start.character);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection });
  await vscode.commands.executeCommand("editor.action.showHover");
}
