// Counts changes in the words of the server's lenses.

import { SEVERITIES, type Change } from "./protocol";

/** Worst first. */
export const STANDINGS = [...SEVERITIES, "accepted"] as const;
export type Standing = (typeof STANDINGS)[number];

export function standingOf(change: Change): Standing {
  return change.accepted ? "accepted" : change.severity;
}

export function isProblem(change: Change): boolean {
  return ["breaking", "risky"].includes(standingOf(change));
}

export function worstFirst(changes: Change[]): Change[] {
  return STANDINGS.flatMap((standing) => changes.filter((change) => standingOf(change) === standing));
}

/** `2 breaking · 1 risky` */
export function tally(changes: Change[]): string {
  return STANDINGS.flatMap((standing) => {
    const count = changes.filter((change) => standingOf(change) === standing).length;
    return count > 0 ? `${count} ${standing}` : [];
  }).join(" · ");
}
