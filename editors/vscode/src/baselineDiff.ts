// A file beside its baseline, in the diff editor.

import * as vscode from "vscode";
import type { Row } from "./rows";
import type { Server } from "./server";

const SCHEME = "toolwatch-baseline";

/** The query names the file; with none, the text is empty. The path chooses the language. */
function baselineUri(file: vscode.Uri, query: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: file.path, query });
}

function baselineOf(server: Server, uri: string) {
  return server.request("toolwatch/baseline", { uri });
}

export function provideBaselines(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: async ({ query }) =>
        (query && (await baselineOf(server, query)).text) ?? "",
    }),
    // An open diff follows a commit.
    server.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) changed.fire(uri);
    }),
  );
}

export async function openDiff(server: Server, row?: Row): Promise<void> {
  const file = row?.file ? vscode.Uri.parse(row.file.uri) : vscode.window.activeTextEditor?.document.uri;
  if (file?.scheme !== "file") throw new Error("Open a tool file first.");
  // A failure is a message here, and would be an error page in the diff.
  await baselineOf(server, file.toString());
  const isDeleted = row?.file?.status === "deleted";
  await vscode.commands.executeCommand(
    "vscode.diff",
    baselineUri(file, file.toString()),
    isDeleted ? baselineUri(file, "") : file,
    // VS Code cannot retitle a tab, and the baseline can change under it.
    `${file.path.slice(file.path.lastIndexOf("/") + 1)} (baseline ↔ ${isDeleted ? "deleted" : "now"})`,
  );
}
