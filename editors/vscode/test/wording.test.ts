import assert from "node:assert/strict";
import { test } from "node:test";
import type { Change } from "../src/protocol";
import { plain, values } from "../src/wording";

test("backticks go from around names, and stay in a quoted value", () => {
  assert.equal(plain('`format` enum lost "`a`", "\\"`" of `b`'), 'format enum lost "`a`", "\\"`" of b');
});

test("values are shown only where there are two, and the summary lacks one", () => {
  const shown = (summary: string, before: string, after: string) =>
    values({ summary, before, after } as Change);
  assert.equal(shown("tool removed", "legacy_search", "—"), undefined);
  assert.equal(shown("type changed string → integer", "string", "integer"), undefined);
  assert.equal(shown("description edited", "Run a query.", "Run it."), "Run a query. → Run it.");
});
