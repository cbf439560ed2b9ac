// Keeps the server off until the workspace has tools.

import path from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";

/** Gathers a checkout's files into one probe. */
const DELAY_MS = 300;
/** More would not fit on a command line. */
const MAX_PATHS = 100;

function folders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/**
 * Probes the folders, then each file that may have tools, until the server is wanted. Source code is not watched,
 * since builds write much of it.
 */
export function standBy(server: Server): vscode.Disposable {
  const pending = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function probe(): void {
    const paths = pending.size > MAX_PATHS ? folders() : [...pending];
    pending.clear();
    timer = undefined;
    void server.startIfNeeded(paths);
  }

  function note(uri: vscode.Uri): void {
    if (uri.scheme !== "file" || uri.path.includes("/node_modules/")) return;
    if (!/\.(ya?ml|jsonc?|py|[cm]?[jt]s|[jt]sx|go)$/i.test(uri.path)) return;
    // A file from elsewhere brings a repository that has not been probed.
    pending.add(vscode.workspace.getWorkspaceFolder(uri) ? uri.fsPath : path.dirname(uri.fsPath));
    timer ??= setTimeout(probe, DELAY_MS);
  }

  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{yaml,yml,json,jsonc}", false, false, true);
  const listeners: vscode.Disposable = vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(note),
    watcher.onDidChange(note),
    vscode.workspace.onDidOpenTextDocument(({ uri }) => {
      note(uri);
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      note(uri);
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.startIfNeeded(folders())),
    server.onDidChange(() => {
      listeners.dispose();
    }),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
  );
  void server.startIfNeeded(folders());
  for (const { uri } of vscode.workspace.textDocuments) note(uri);
  return listeners;
}
