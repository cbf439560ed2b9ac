// Wires the parts together. All judging is the server's.

import * as vscode from "vscode";
import { AfterEdit } from "./afterEdit";
import { openDiff, provideBaselines } from "./baselineDiff";
import { showCard } from "./card";
import { ChangesView } from "./changesView";
import { chooseBase } from "./chooseBase";
import { applyFix } from "./fixes";
import { showError } from "./messages";
import { OneClick } from "./oneClick";
import { FIX_ACTIONS } from "./protocol";
import { copyReport, followReport } from "./report";
import type { Row } from "./rows";
import { Server } from "./server";
import { standBy } from "./standby";
import { StatusBar } from "./statusBar";

let active: Server | undefined;

function command(name: string, run: (argument: never) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`toolwatch.${name}`, async (argument: never) => {
    try {
      await run(argument);
    } catch (error) {
      void showError(error);
    }
  });
}

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.extensionPath);
  const [view, statusBar, afterEdit] = [new ChangesView(), new StatusBar(), new AfterEdit(server)];
  const clicks = new OneClick();
  context.subscriptions.push(
    view,
    statusBar,
    afterEdit,
    standBy(server),
    followReport(server, (report) => {
      view.show(report);
      statusBar.show(report);
    }),
    provideBaselines(server),
    command("chooseBase", () => chooseBase(server)),
    command("openDiff", (row?: Row) => openDiff(server, row)),
    command("copyReport", () => copyReport(server)),
    command("restart", () => server.restart()),
    command("showLog", () => {
      server.log.show();
    }),
    command("showCard", showCard),
    command("afterEdit", afterEdit.run.bind(afterEdit)),
    ...FIX_ACTIONS.map((action) =>
      command(action, (row: Row) => clicks.run(() => applyFix(server, action, row))),
    ),
  );
  active = server;
}

export async function deactivate(): Promise<void> {
  await active?.close();
}
