// What the server speaks beyond standard LSP.

import type { Range, WorkspaceEdit } from "vscode-languageclient/node";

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
  /** An absent value is a dash. */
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
  /** The one of `errors` that is in `.toolwatch.yaml`. The files are compared all the same. */
  settingsError?: string | null;
  /** Changed files that seem to hold tools, and were not judged. An older server sends none. */
  unread?: { file: string; message: string }[];
  files: ChangedFile[];
  markdown: string | null;
}

export interface Settings {
  base: string;
  hints: boolean;
}

export const FIX_ACTIONS = ["revert", "revertTool", "revertAll", "accept", "acceptAll", "withdraw"] as const;
export type FixAction = (typeof FIX_ACTIONS)[number];

export interface Requests {
  "toolwatch/report": { params: { markdown: boolean }; result: { repositories: Repository[] } };
  "toolwatch/fix": {
    params: { uri: string; action: FixAction; id?: string; reason?: string; explain?: boolean };
    /** With `explain`, null means that the change is gone, and a fix that is withheld is an error. */
    result: WorkspaceEdit | null;
  };
  "toolwatch/baseline": { params: { uri: string }; result: { label: string; text: string | null } };
}

export const REPORT_CHANGED = "toolwatch/reportChanged";
