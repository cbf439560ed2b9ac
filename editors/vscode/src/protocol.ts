// What the server speaks beyond standard LSP.

import { NotificationType, RequestType, type Range, type WorkspaceEdit } from "vscode-languageclient/node";

/** Worst first. */
export const SEVERITIES = ["breaking", "risky", "additive", "neutral"] as const;

export interface Change {
  id: string;
  tool: string;
  rule: string;
  severity: (typeof SEVERITIES)[number];
  summary: string;
  note: string | null;
  rationale: string;
  before: string;
  after: string;
  accepted: boolean;
  range: Range;
}

export interface ChangedFile {
  uri: string;
  path: string;
  status: "modified" | "new" | "deleted";
  /** With an error, `changes` are those of the last text that could be compared. */
  error: { line: number | null; message: string } | null;
  changes: Change[];
}

export interface Repository {
  root: string;
  baseline: string | null;
  errors: string[];
  files: ChangedFile[];
  markdown: string | null;
}

export type FixAction = "revert" | "revertTool" | "revertAll" | "accept";

export const reportRequest = new RequestType<{ markdown: boolean }, { repositories: Repository[] }, void>(
  "toolwatch/report",
);

export const fixRequest = new RequestType<
  { uri: string; action: FixAction; id?: string },
  WorkspaceEdit | null,
  void
>("toolwatch/fix");

export const baselineRequest = new RequestType<{ uri: string }, { label: string; text: string | null }, void>(
  "toolwatch/baseline",
);

export const reportChanged = new NotificationType<object>("toolwatch/reportChanged");
