// What happens around a fix's edit. A fix may edit files that are not on screen, Undo works in the active
// editor, and the gate reads the disk.

import * as vscode from "vscode";
import type { Server } from "./server";

interface FollowUp {
  /** The last one gets the focus, so that Undo takes the fix back. */
  show: vscode.Uri[];
  save: vscode.Uri[];
  /** Those of `save` in which Undo is saved too. Undo deletes a created file, and saving that would fail. */
  saveUndo: vscode.Uri[];
}

const isSame = (a: vscode.Uri, b: vscode.Uri) => a.toString() === b.toString();
const isSettings = (uri: vscode.Uri) => uri.path.endsWith("/.toolwatch.yaml");

function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => isSame(document.uri, uri));
}

/** `undefined` if there is no such file. */
async function sizeOf(uri: vscode.Uri): Promise<number | undefined> {
  return vscode.workspace.fs.stat(uri).then(
    ({ size }) => size,
    () => undefined,
  );
}

/**
 * The edit to apply for the server's `edit`, a fix for a finding in `origin`, and the command to run afterwards.
 *
 * A deleted file is restored by writing its bytes. Typed into a new document, its text would get that
 * document's line ends and lose its BOM.
 */
export async function prepare(
  edit: vscode.WorkspaceEdit,
  origin: vscode.Uri,
): Promise<{ edit: vscode.WorkspaceEdit; command: vscode.Command }> {
  const next: FollowUp = { show: [], save: [], saveUndo: [] };
  const withBytes = new vscode.WorkspaceEdit();
  let restoresFile = false;
  for (const [uri, edits] of edit.entries()) {
    if (isSame(uri, origin)) next.show.push(uri);
    else next.show.unshift(uri);

    const exists = (await sizeOf(uri)) !== undefined;
    // The server replaces the text in a deleted file's tab, and otherwise only inserts.
    const isWholeText = edits.every(({ range }) => range.isEmpty) && !openDocument(uri)?.isDirty;
    if (!exists && isWholeText && !isSettings(uri)) {
      const contents = Buffer.from(edits.map(({ newText }) => newText).join(""));
      withBytes.createFile(uri, { contents });
      restoresFile = true;
      continue;
    }
    if (!exists) withBytes.createFile(uri, { ignoreIfExists: true });
    withBytes.set(uri, edits);
    // A file with the user's own unsaved edits is left for them to save.
    if (openDocument(uri)?.isDirty) continue;
    if (!exists || isSettings(uri)) next.save.push(uri);
    if (exists && isSettings(uri)) next.saveUndo.push(uri);
  }
  return {
    // A copy lacks the marks on edits that need confirmation, so one is used only where it has to be.
    edit: restoresFile ? withBytes : edit,
    command: { title: "Show the edit", command: "toolwatch.afterEdit", arguments: [next] },
  };
}

export class AfterEdit implements vscode.Disposable {
  /** Saved for the user, so an Undo or a Redo is saved too, until they type there themselves. */
  private readonly saved = new Set<vscode.TextDocument>();
  /** The URIs of the files in which a fix has left no text. */
  private readonly emptied = new Set<string>();
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, reason, contentChanges }) => {
      if (contentChanges.length === 0 || !this.saved.has(document)) return;
      if (reason === undefined) this.saved.delete(document);
      else void document.save();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => this.saved.delete(document)),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const { input } of closed) {
        // An empty file that stays does no harm, so a failure is not worth a message.
        if (input instanceof vscode.TabInputText) this.deleteIfEmptied(input.uri).catch(() => undefined);
      }
    }),
  );

  constructor(private readonly server: Server) {}

  async run({ show, save, saveUndo }: FollowUp): Promise<void> {
    for (const uri of show) {
      const { document } = await vscode.window.showTextDocument(uri, { preview: false });
      if (document.getText() === "") this.emptied.add(uri.toString());
    }
    for (const document of save.flatMap((uri) => openDocument(uri) ?? [])) {
      if (saveUndo.some((uri) => isSame(uri, document.uri))) this.saved.add(document);
      await document.save();
    }
  }

  /** A new file that a fix has emptied goes once it is saved and closed. Until then Undo can fill it again. */
  private async deleteIfEmptied(uri: vscode.Uri): Promise<void> {
    if (!this.emptied.delete(uri.toString())) return;
    const baseline = await this.server.request("toolwatch/baseline", { uri: uri.toString() });
    if (baseline.text === null && !openDocument(uri)?.isDirty && (await sizeOf(uri)) === 0) {
      await vscode.workspace.fs.delete(uri);
    }
  }

  dispose(): void {
    this.listeners.dispose();
  }
}
