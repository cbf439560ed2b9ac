// Notifications.

import { window } from "vscode";

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A notification runs `[text](command:…)` when clicked, and a cause can quote a file. */
export function showError(error: unknown, ...buttons: string[]): Thenable<string | undefined> {
  return window.showErrorMessage(causeOf(error).replaceAll("](", "] ("), ...buttons);
}
