// The "Tool changes" view in Source Control.

import * as vscode from "vscode";
import { against, changesOf, type Report } from "./report";
import { rowsOf, type Row } from "./rows";
import { isProblem, tally } from "./tally";

export class ChangesView implements vscode.Disposable {
  private rows: Row[] = [];
  private shown = "";
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly view = vscode.window.createTreeView<Row>("toolwatch.changes", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children : this.rows),
    },
  });

  show(report: Report): void {
    // A redraw closes the tooltip and drops the click that the user is in the middle of.
    const text = JSON.stringify(report);
    if (text === this.shown) return;
    this.shown = text;

    this.rows = rowsOf(report);
    this.view.description = against(report);
    const problems = changesOf(report).filter(isProblem);
    this.view.badge = { value: problems.length, tooltip: `Tool changes: ${tally(problems)}` };
    void vscode.commands.executeCommand("setContext", "toolwatch.hasStarted", true);
    const reason = report.repositories.length > 0 ? "unchanged" : "noRepository";
    void vscode.commands.executeCommand(
      "setContext",
      "toolwatch.emptyBecause",
      this.rows.length === 0 && reason,
    );
    this.changed.fire(undefined);
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.changed).dispose();
  }
}
