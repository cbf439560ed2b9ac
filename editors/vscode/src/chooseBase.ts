// Asks for the revision to compare with.

import * as vscode from "vscode";
import type { Server } from "./server";

/** As much as is used of the built-in Git extension. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { repositories: { getRefs(query: object): Promise<{ name?: string }[]> }[] };
}

interface Choice extends vscode.QuickPickItem {
  base?: string;
}

async function branchesAndTags(): Promise<string[]> {
  const git = await vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate();
  const repositories = git?.enabled ? git.getAPI(1).repositories : [];
  const refs = await Promise.all(repositories.map((one) => one.getRefs({ sort: "committerdate" })));
  return [...new Set(refs.flat().flatMap(({ name }) => name ?? []))];
}

export async function chooseBase(server: Server): Promise<void> {
  // A revision can still be typed when the Git extension cannot list any.
  const names = await branchesAndTags().catch(() => []);
  const known: Choice[] = [
    { label: "Default", description: "the base in the settings, or else HEAD" },
    ...["HEAD", ...names].map((base) => ({ label: base, base })),
  ];
  const picker = vscode.window.createQuickPick<Choice>();
  picker.placeholder = "Compare tools with a branch, a tag or any revision, such as HEAD~3";
  picker.items = known;
  picker.onDidChangeValue((value) => {
    const base = value.trim();
    const isNew = base && !known.some(({ label }) => label === base);
    // Rows are ranked by their labels, so one with no words comes after each name that matches.
    const typed = { label: "$(git-commit)", description: `${base}, as typed`, alwaysShow: true, base };
    picker.items = isNew ? [...known, typed] : known;
  });
  const choice = await new Promise<Choice | undefined>((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]);
    });
    picker.onDidHide(() => {
      resolve(undefined);
    });
    picker.show();
  });
  picker.dispose();
  if (choice) await server.compareWith(choice.base);
}
