// The count in the status bar.

import * as vscode from "vscode";
import { against, changesOf, type Report } from "./report";
import { isProblem, tally } from "./tally";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("changes", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Tool changes";
    this.item.command = "toolwatch.changes.focus";
  }

  show(report: Report): void {
    const { repositories, failure } = report;
    const changes = changesOf(report);
    const hasBadSettings = repositories.some(({ settingsError }) => settingsError);
    const hasFailed =
      failure !== undefined ||
      repositories.some(({ errors, settingsError }) => errors.some((error) => error !== settingsError));
    const isIncomplete =
      hasFailed ||
      repositories.some(({ files, unread = [] }) => unread.length > 0 || files.some(({ error }) => error));
    const counts = tally(changes.filter(isProblem)) || tally(changes);
    const text = [counts, isIncomplete && "not compared", hasBadSettings && "invalid settings"]
      .filter(Boolean)
      .join(" · ");

    this.item.text = `$(tools) ${text}`;
    this.item.tooltip = isIncomplete
      ? "Some tools could not be compared. Click to see why."
      : `Tool changes ${against(report) ?? ""}: ${tally(changes) || "none"}`;
    // A half-typed file is too common to flash a colour for.
    this.item.backgroundColor = hasFailed
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    if (text) this.item.show();
    else this.item.hide();
  }

  dispose(): void {
    this.item.dispose();
  }
}
