// A change in plain text, for a row and its tooltip.

import type { Change } from "./protocol";
import { standingOf } from "./tally";

const ABSENT = "—";

/** Takes away the backticks around names. Those in a quoted value are the user's own. */
export function plain(text: string): string {
  return text.replace(/"(?:[^"\\]|\\.)*"|`([^`]*)`/g, (match, name?: string) => name ?? match);
}

/** `old → new`, where there are both and the summary lacks one. */
export function values({ summary, before, after }: Change): string | undefined {
  const both = [before, after];
  const isNeedless = both.includes(ABSENT) || both.every((value) => summary.includes(value));
  return isNeedless || before === after ? undefined : `${before} → ${after}`;
}

export function explanation(change: Change): string {
  const { tool, summary, before, after, note, rule, rationale } = change;
  const sides = Object.entries({ Before: before, After: after }).filter(
    ([, value]) => value !== ABSENT && value !== tool,
  );
  const paragraphs = [
    `${tool}: ${plain(summary)}`,
    sides.map(([side, value]) => `${side}: ${value}`).join("\n"),
    plain(note ?? ""),
    `${standingOf(change)} (${rule}): ${plain(rationale)}`,
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
