// The count in the status bar.

import * as vscode from "vscode";
import type { Report } from "./report";
import { isProblem, tally } from "./tally";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("changes", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Tool changes";
    this.item.command = "toolwatch.changes.focus";
  }

  show({ repositories, failure }: Report): void {
    const files = repositories.flatMap((repository) => repository.files);
    const changes = files.flatMap((file) => file.changes);
    const hasFailed = failure !== undefined || repositories.some(({ errors }) => errors.length > 0);
    const isIncomplete = hasFailed || files.some((file) => file.error);
    const counts = tally(changes.filter(isProblem)) || tally(changes);
    const text = [counts, isIncomplete && "not compared"].filter(Boolean).join(" · ");

    this.item.text = `$(tools) ${text}`;
    this.item.tooltip = isIncomplete
      ? "Some tools could not be compared. Click to see why."
      : `Tool changes: ${tally(changes)}`;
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
