// A report as the rows of the view. Labels and tooltips are plain strings, never Markdown,
// because tool names and descriptions are third-party text.

import * as vscode from "vscode";
import type { Change, ChangedFile, FixAction, Repository } from "./protocol";
import { folderName, type Report } from "./report";
import { isProblem, standingOf, tally, worstFirst, type Standing } from "./tally";
import { explanation, plain, values } from "./wording";

export interface Row extends vscode.TreeItem {
  children?: Row[];
  file?: ChangedFile;
  /** For a tool's row, one of its changes: that is how the server is told which tool is meant. */
  change?: Change;
}

const icon = (id: string, color: string) => new vscode.ThemeIcon(id, new vscode.ThemeColor(color));

const ICONS: Record<Standing, vscode.ThemeIcon> = {
  breaking: icon("error", "problemsErrorIcon.foreground"),
  risky: icon("warning", "problemsWarningIcon.foreground"),
  additive: icon("add", "gitDecoration.addedResourceForeground"),
  neutral: icon("circle-small-filled", "descriptionForeground"),
  accepted: icon("pass", "descriptionForeground"),
};

const collapsibleState = vscode.TreeItemCollapsibleState.Expanded;

/** The server edits only files that parse. */
function offered(file: ChangedFile, ...actions: (FixAction | false)[]): string {
  return file.error ? "" : actions.filter(Boolean).join(" ");
}

/** A name that was left behind is updated where it stands, not reverted. */
function canRevert(change: Change): boolean {
  return change.rule !== "stale-reference";
}

function bulkActions(file: ChangedFile, changes: Change[], revert: FixAction): string {
  const problems = changes.filter(isProblem);
  return offered(file, problems.some(canRevert) && revert, problems.length > 0 && "acceptAll");
}

function open(uri: vscode.Uri, line = 0, character = 0): vscode.Command {
  const selection = new vscode.Range(line, character, line, character);
  return { title: "Open", command: "vscode.open", arguments: [uri, { selection }] };
}

function jump(file: ChangedFile, line: number, character: number): vscode.Command {
  if (file.status === "deleted")
    return { title: "Open Diff", command: "toolwatch.openDiff", arguments: [{ file }] };
  return open(vscode.Uri.parse(file.uri), line, character);
}

function warningRow(text: string, command?: vscode.Command): Row {
  const label = plain(text);
  return { label, tooltip: label, iconPath: icon("circle-slash", "problemsWarningIcon.foreground"), command };
}

function errorRow(cause: string, command?: vscode.Command): Row {
  return warningRow(`Not compared: ${cause}`, command);
}

function changeRow(file: ChangedFile, change: Change): Row {
  const { summary, range } = change;
  const standing = standingOf(change);
  // The side bar is narrow, and most summaries would spend its width on this word.
  const label = plain(summary).replace(/^parameter /, "");
  return {
    label,
    description: values(change),
    tooltip: explanation(change),
    accessibilityInformation: { label: `${standing}: ${label}` },
    iconPath: ICONS[standing],
    contextValue: offered(
      file,
      canRevert(change) && "revert",
      isProblem(change) && "accept",
      change.accepted && "withdraw",
    ),
    command: jump(file, range.start.line, range.start.character),
    file,
    change,
  };
}

function toolRows(file: ChangedFile): Row[] {
  const byTool = new Map<string, Change[]>();
  for (const change of worstFirst(file.changes)) {
    const changes = byTool.get(change.tool) ?? [];
    changes.push(change);
    byTool.set(change.tool, changes);
  }
  return [...byTool].map(([tool, changes]) => ({
    id: `${file.uri} ${tool}`,
    label: tool,
    description: tally(changes),
    tooltip: `${tool}: ${tally(changes)}`,
    iconPath: new vscode.ThemeIcon("tools"),
    contextValue: bulkActions(file, changes, "revertTool"),
    collapsibleState,
    children: changes.map((change) => changeRow(file, change)),
    file,
    change: changes[0],
  }));
}

function fileRow(file: ChangedFile): Row {
  const { error, status } = file;
  const state = [status !== "modified" && status, error ? "not compared" : tally(file.changes)];
  const errors = error ? [errorRow(error.message, jump(file, Math.max((error.line ?? 1) - 1, 0), 0))] : [];
  return {
    id: file.uri,
    label: file.path,
    description: state.filter(Boolean).join(" · "),
    resourceUri: vscode.Uri.parse(file.uri),
    iconPath: vscode.ThemeIcon.File,
    contextValue: `openDiff ${bulkActions(file, file.changes, "revertAll")}`,
    collapsibleState,
    children: [...errors, ...toolRows(file)],
    file,
  };
}

function repositoryRow(repository: Repository): Row & { children: Row[] } {
  const { root, baseline, errors, settingsError, unread = [], files } = repository;
  const openInRoot = (path: string) => open(vscode.Uri.joinPath(vscode.Uri.parse(root), path));
  const errorRows = errors.map((error) =>
    error === settingsError
      ? warningRow(`Invalid settings: ${error}`, openInRoot(".toolwatch.yaml"))
      : errorRow(error),
  );
  const unreadRows = unread.map(({ file, message }) => errorRow(`${file}: ${message}`, openInRoot(file)));
  return {
    id: root,
    label: folderName(root),
    description: baseline ? `against ${baseline}` : undefined,
    iconPath: new vscode.ThemeIcon("repo"),
    collapsibleState,
    children: [...errorRows, ...unreadRows, ...files.map(fileRow)],
  };
}

export function rowsOf({ repositories, failure }: Report): Row[] {
  if (failure !== undefined) return [errorRow(failure, { title: "Show Log", command: "toolwatch.showLog" })];
  const rows = repositories.map(repositoryRow);
  return rows.length > 1
    ? rows.filter((row) => row.children.length > 0)
    : rows.flatMap((row) => row.children);
}
