// A fix may edit files that are not on screen. Undo works in the active editor, and the gate reads the disk.

import * as vscode from "vscode";

interface FollowUp {
  /** The file in which Undo takes the fix back. */
  show?: vscode.Uri;
  save: vscode.Uri[];
}

const isSame = (a: vscode.Uri, b: vscode.Uri) => a.toString() === b.toString();

function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => isSame(document.uri, uri));
}

async function exists(uri: vscode.Uri): Promise<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );
}

/** The settings and a file that the edit creates are saved, unless they hold the user's own unsaved edits. */
async function shouldSave(uri: vscode.Uri): Promise<boolean> {
  return !openDocument(uri)?.isDirty && (uri.path.endsWith("/.toolwatch.yaml") || !(await exists(uri)));
}

/** The command to run after `edit`, a fix for a finding in `origin`. Call this before the edit is applied. */
export async function followUp(edit: vscode.WorkspaceEdit, origin: vscode.Uri): Promise<vscode.Command> {
  const edited = edit.entries().map(([uri]) => uri);
  const saves = await Promise.all(edited.map(shouldSave));
  const next: FollowUp = {
    show: edited.find((uri) => isSame(uri, origin)) ?? edited[0],
    save: edited.filter((_, index) => saves[index]),
  };
  return { title: "Show the edit", command: "toolwatch.afterEdit", arguments: [next] };
}

export class AfterEdit implements vscode.Disposable {
  /** Saved for the user, so an Undo or a Redo is saved too, until they type there themselves. */
  private readonly saved = new Set<vscode.TextDocument>();
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, reason, contentChanges }) => {
      if (contentChanges.length === 0 || !this.saved.has(document)) return;
      if (reason === undefined) this.saved.delete(document);
      else void document.save();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => this.saved.delete(document)),
  );

  async run({ show, save }: FollowUp): Promise<void> {
    if (show) await vscode.window.showTextDocument(show, { preview: false });
    for (const document of save.flatMap((uri) => openDocument(uri) ?? [])) {
      this.saved.add(document);
      await document.save();
    }
  }

  dispose(): void {
    this.listeners.dispose();
  }
}
