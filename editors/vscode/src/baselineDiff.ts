// A file beside its baseline, in the diff editor.

import * as vscode from "vscode";
import type { Row } from "./rows";
import type { Server } from "./server";

const BASELINE = "toolwatch-baseline";
/** For a deleted file, which VS Code cannot open itself, and which a checkout may bring back. */
const ON_DISK = "toolwatch-disk";

/** The query names the file, and the path chooses the language. */
function versionOf(file: vscode.Uri, scheme: string): vscode.Uri {
  return vscode.Uri.from({ scheme, path: file.path, query: file.toString() });
}

function baselineOf(server: Server, uri: string) {
  return server.request("toolwatch/baseline", { uri });
}

/** Empty if there is no such file. */
async function textOnDisk(uri: string): Promise<string> {
  return vscode.workspace.fs.readFile(vscode.Uri.parse(uri)).then(
    (bytes) => new TextDecoder().decode(bytes),
    () => "",
  );
}

export function provideBaselines(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provide = (scheme: string, read: (uri: string) => Promise<string>) =>
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      // VS Code warns of an event for another provider's scheme.
      onDidChange: (listener) =>
        changed.event((uri) => {
          if (uri.scheme === scheme) listener(uri);
        }),
      provideTextDocumentContent: ({ query }) => read(query),
    });
  return vscode.Disposable.from(
    changed,
    provide(BASELINE, async (uri) => (await baselineOf(server, uri)).text ?? ""),
    provide(ON_DISK, textOnDisk),
    // An open diff follows a commit and a checkout.
    server.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) changed.fire(uri);
    }),
  );
}

export async function openDiff(server: Server, row?: Row): Promise<void> {
  const file = row?.file ? vscode.Uri.parse(row.file.uri) : vscode.window.activeTextEditor?.document.uri;
  if (file?.scheme !== "file") throw new Error("Open a tool file first.");
  // A failure is a message here, and would be an error page in the diff.
  await baselineOf(server, file.toString());
  await vscode.commands.executeCommand(
    "vscode.diff",
    versionOf(file, BASELINE),
    row?.file?.status === "deleted" ? versionOf(file, ON_DISK) : file,
    // VS Code cannot retitle a tab, so the title must hold whatever happens to the two sides.
    `${file.path.slice(file.path.lastIndexOf("/") + 1)} (baseline ↔ now)`,
  );
}
