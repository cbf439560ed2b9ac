// The workspace's changes as the server last gave them.

import * as vscode from "vscode";
import { causeOf } from "./messages";
import type { Change, Repository } from "./protocol";
import type { Server } from "./server";

/** Gathers a burst of keystrokes into one request. */
const DELAY_MS = 150;

export interface Report {
  repositories: Repository[];
  /** Why the server gave no report at all. */
  failure?: string;
}

export function changesOf({ repositories }: Report): Change[] {
  return repositories.flatMap(({ files }) => files).flatMap(({ changes }) => changes);
}

/** `against origin/main` */
export function against({ repositories }: Report): string | undefined {
  const baselines = new Set(repositories.flatMap(({ baseline }) => baseline ?? []));
  return baselines.size > 0 ? `against ${[...baselines].join(", ")}` : undefined;
}

export function followReport(server: Server, show: (report: Report) => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  let isStale = false;

  async function refresh(): Promise<void> {
    isStale = false;
    const report = await server
      .request("toolwatch/report", { markdown: false })
      .catch((error: unknown) => ({ repositories: [], failure: causeOf(error) }));
    timer = undefined;
    schedule();
    show(report);
  }

  // One request at a time, so that an old answer cannot replace a newer one.
  function schedule(): void {
    if (isStale) timer ??= setTimeout(() => void refresh(), DELAY_MS);
  }

  const listener = server.onDidChange(() => {
    isStale = true;
    schedule();
  });
  return new vscode.Disposable(() => {
    listener.dispose();
    isStale = false;
    clearTimeout(timer);
  });
}

export async function copyReport(server: Server): Promise<void> {
  const { repositories } = await server.request("toolwatch/report", { markdown: true });
  if (repositories.length === 0) throw new Error("There is no report to copy: no git repository is open.");
  const parts = repositories.map(({ root, markdown }) =>
    repositories.length > 1
      ? `# ${folderName(root).replace(/[\\`*_[\]<>&~#]/g, "\\$&")}\n\n${markdown ?? ""}`
      : markdown,
  );
  await vscode.env.clipboard.writeText(parts.join("\n"));
  vscode.window.setStatusBarMessage("Copied the report", 3000);
}

export function folderName(uri: string): string {
  return vscode.Uri.parse(uri).path.split("/").findLast(Boolean) ?? "/";
}
