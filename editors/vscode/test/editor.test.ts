// The packaged extension in real VS Code. Needs TOOLWATCH_VSIX, and on PATH chromium,
// code-server and the Node that it came with.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { eventually } from "./eventually";
import { fixture } from "./repository";
import { expectOnDisk, expectUnchanged, open, openFolder, repository, server } from "./windows";

const RENAMED = [/^tools\.yaml ?1 breaking/, /^execute_sql ?1 breaking$/, /^renamed database → db$/];

test("a typed break is shown before saving, and the quick fix brings back the committed bytes", async () => {
  const repo = repository("typing");
  const window = await open(repo);
  await expectUnchanged(window);

  await window.typeOver(8, 9, "database", "db");
  await window.expect(window.rows, RENAMED);
  await window.expect(window.errorSquiggles, [/^$/]);
  await window.expect(window.status, [/^1 breaking$/]);
  assert.equal(repo.read("tools.yaml"), fixture("tools.yaml"));

  // Saved, so that the bytes on disk at the end can only be the fix's.
  await window.save();
  await expectOnDisk(repo, "tools.yaml", fixture("tools.yaml").replace("database:", "db:"));
  await window.quickFix(/^Revert/);
  await expectUnchanged(window);
  await window.save();
  await expectOnDisk(repo, "tools.yaml", fixture("tools.yaml"));
});

test("the lens opens the card, a row jumps, and a commit made outside clears them", async () => {
  const repo = repository("card");
  repo.replace("tools.yaml", "database:", "db:");
  const window = await open(repo);
  await window.expect(window.rows, RENAMED);

  // VS Code drops a pending request for lenses when the editor loses the focus, and asks again when it is back.
  await window.run("View: Focus Active Editor Group");
  const lenses = window.editor.locator(".codelens-decoration a");
  await window.expect(lenses, [/^1 breaking\s·\s~\d+\stokens/]);
  await lenses.click();
  await window.expect(window.editor.locator(".monaco-hover:visible"), [
    /execute_sql.*database → db.*now fails/,
  ]);

  await window.rows.last().click();
  await window.expectCursor(8, 9);

  repo.commit();
  await expectUnchanged(window);
  await window.expect(lenses, []);
});

test("the view reverts a change, a tool and a file, and accepts a change", async () => {
  const repo = repository("view");
  const breakTools = () => {
    repo.replace("tools.yaml", "database:", "db:");
    repo.replace("tools.yaml", ", unwanted]", "]");
    repo.replace("tools.yaml", " ONLY when the customer confirms.", "");
  };
  breakTools();
  // The changed file is not open at first.
  const window = await open(repo, "tools.json");
  await window.expect(window.status, [/^2 breaking · 1 risky$/]);
  // A double click reverts one change, once.
  await window.clickInline("renamed", /^Revert/, 2);
  await window.expect(window.status, [/^1 breaking · 1 risky$/]);
  await window.clickInline("refund_order", /^Revert This Tool/);
  await expectUnchanged(window);

  await window.run("File: Revert File");
  await window.expect(window.status, [/^2 breaking · 1 risky$/]);
  await window.clickInline("tools.yaml", /^Revert This File/);
  await expectUnchanged(window);
  await window.save();
  await expectOnDisk(repo, "tools.yaml", fixture("tools.yaml"));

  await window.typeOver(8, 9, "database", "db");
  await window.expect(window.rows, RENAMED);
  await window.accept("renamed", /^Accept/, "callers moved");
  await window.expect(window.status, [/^1 accepted$/]);
  await window.save();
  await eventually(() => {
    assert.match(
      repo.read("tools.yaml"),
      /# toolwatch: accept param-renamed execute_sql database -- callers moved/,
    );
  });

  await window.clickInline("renamed", /^Withdraw/);
  await window.expect(window.status, [/^1 breaking$/]);
  await window.typeOver(22, 33, "unwanted", "late");
  await window.expect(window.status, [/^2 breaking$/]);
  await window.accept("tools.yaml", /^Accept All/, "version 2");
  await window.expect(window.status, [/^2 accepted$/]);
});

test("accepting in a JSON file saves the settings, from the light bulb and from the view", async () => {
  const repo = repository("json");
  repo.replace("tools.json", '"integer"', '"boolean"');
  repo.replace("tools.json", '"string"', '"integer"');
  const window = await open(repo, "tools.json");
  await window.expect(window.status, [/^2 breaking$/]);

  await window.goTo(9, 31);
  await window.quickFix(/^Accept/);
  await eventually(() => {
    assert.match(repo.read(".toolwatch.yaml"), /tools\.json type-changed read_file path/);
  });
  await window.expect(window.status, [/^1 breaking$/]);

  await window.accept("größe", /^Accept/, "");
  await eventually(() => {
    assert.match(repo.read(".toolwatch.yaml"), /read_file path[^]*read_file größe/);
  });
  await window.expect(window.status, [/^2 accepted$/]);
});

test("Undo after Accept in a JSON file takes back the acceptance, and not the user's edit", async () => {
  const repo = repository("undo");
  repo.write(".toolwatch.yaml", "exclude: [vendor/**]\n");
  repo.commit();
  const window = await open(repo, "tools.json");
  await window.typeOver(9, 30, "string", "boolean");
  await window.expect(window.status, [/^1 breaking$/]);
  await window.quickFix(/^Accept/);
  await eventually(() => {
    assert.match(repo.read(".toolwatch.yaml"), /type-changed read_file path/);
  });
  await window.expect(window.status, [/^1 accepted$/]);
  // The disk has the text a moment before VS Code counts it as saved.
  await window.expect(window.page.locator(".tab.dirty"), [/^tools\.json/]);

  await window.page.keyboard.press("Control+z");
  await expectOnDisk(repo, ".toolwatch.yaml", "exclude: [vendor/**]\n");
  await window.expect(window.status, [/^1 breaking$/]);
});

test("another revision is compared, diffed and copied, and a bad one is not taken for no changes", async () => {
  const repo = repository("revision");
  repo.git("tag", "released");
  repo.replace("tools.yaml", "database:", "db:");
  repo.commit();
  const window = await open(repo);
  const compareWith = async (base: string) => {
    await window.run("toolwatch: Compare with Another Revision");
    await window.page.getByPlaceholder("Compare tools with").waitFor();
    await eventually(() => window.pick(base));
  };
  await expectUnchanged(window);

  await compareWith("no-such-branch");
  await window.expect(window.status, [/^not compared$/]);
  await window.expect(window.rows.first(), [/^Not compared: .*no-such-branch/]);

  // The start of a name picks that name.
  await compareWith("rele");
  await window.view.getByText("against released").waitFor();
  await window.expect(window.rows, RENAMED);

  await window.run("toolwatch: Copy Report as Markdown");
  await eventually(async () => {
    assert.match(await window.page.evaluate(() => navigator.clipboard.readText()), /`database` → `db`/);
  });

  await window.clickInline("tools.yaml", /^Open Diff/);
  const committed = window.page.locator(".monaco-diff-editor .view-line", { hasText: "database:" });
  await committed.first().waitFor();
  await compareWith("HEAD");
  await window.expect(committed, []);
  await window.expect(window.page.locator(".tab.active"), [/^tools\.yaml \(baseline ↔ now\)/]);
});

test("nested repositories, deleted and unparsable files are listed, and a tool's name stays text", async () => {
  const [first, second] = [repository("nested/first"), repository("nested/second")];
  first.replace("tools.yaml", "name: refund_order", 'name: "$(bug) **a** [b](command:c)"');
  first.commit();
  first.replace("tools.yaml", ", unwanted]", "]");
  const window = await open(first, "tools.yaml", path.dirname(first.root));
  await window.expect(window.status, [/^1 breaking$/]);

  // VS Code gives no sign of when its file watcher has started, so the write is repeated.
  const writer = setInterval(() => {
    fs.writeFileSync(second.path("tools.yaml"), fixture("tools.yaml").replace("[query]", "[query"));
  }, 2000);
  await window.expect(window.status, [/^1 breaking · not compared$/]).finally(() => {
    clearInterval(writer);
  });

  fs.rmSync(second.path("tools.json"));
  await window.expect(window.status, [/^2 breaking · not compared$/]);
  await window.expect(window.rows, [
    /^first/,
    /^tools\.yaml/,
    /^\$\(bug\) \*\*a\*\* \[b\]\(command:c\)/,
    /enum lost "unwanted"/,
    /^second/,
    /^tools\.json ?deleted · 1 breaking/,
    /^read_file/,
    /^tool removed$/,
    /^tools\.yaml ?not compared/,
    /^Not compared: /,
  ]);
});

test("a missing binary gives one message, a repository cannot choose one, and hints follow the setting", async () => {
  const repo = repository("settings");
  const writeWorkspaceSettings = (hints: boolean) => {
    fs.mkdirSync(repo.path(".vscode"), { recursive: true });
    const settings = { "toolwatch.path": repo.path("from-the-repository"), "toolwatch.hints": hints };
    fs.writeFileSync(repo.path(".vscode/settings.json"), JSON.stringify(settings));
  };
  writeWorkspaceSettings(false);
  repo.replace("tools.yaml", "        query:", "        limit: {type: integer}\n        query:");
  server.writeSettings("Machine", { "toolwatch.path": repo.path("missing") });
  const window = await open(repo);
  await window.expect(window.status, [/^not compared$/]);
  await window.run("Notifications: Show Notifications");
  await window.expect(window.notifications, [/missing\. Correct or clear the setting/]);
  await window.page.keyboard.press("Escape");

  server.writeSettings("Machine", {});
  await window.expect(window.status, [/^1 additive$/]);
  const hints = window.editor.locator(".squiggly-hint");
  await window.expect(hints, []);
  writeWorkspaceSettings(true);
  await window.expect(hints, [/^$/]);

  await window.run("toolwatch: Restart Server");
  await window.run("toolwatch: Show Log");
  await window.expect(window.page.locator(".output-view .view-line", { hasText: "Starting" }), [
    /Starting/,
    /Starting/,
  ]);
  await window.expect(window.status, [/^1 additive$/]);
});

test("a path that names another program gives one message, which names the setting", async () => {
  server.writeSettings("Machine", { "toolwatch.path": "/bin/cat" });
  const window = await open(repository("other-program"));
  await window.expect(window.status, [/^not compared$/]);
  await window.run("Notifications: Show Notifications");
  await window.expect(window.notifications, [/cat is not a working toolwatch.*Set toolwatch\.path/]);
});

test("a typo in the settings is told as that, beside the changes", async () => {
  const repo = repository("typo");
  repo.write(".toolwatch.yaml", "excludes: [a]\n");
  repo.replace("tools.yaml", "database:", "db:");
  const window = await open(repo);
  await window.expect(window.status, [/^1 breaking · invalid settings$/]);
  await window.expect(window.rows, [/^Invalid settings: .*excludes/, ...RENAMED]);
});

test("a break on disk shows in the status bar and a badge, with no file open", async () => {
  const repo = repository("closed");
  repo.replace("tools.yaml", "database:", "db:");
  const window = await openFolder(repo);
  await window.expect(window.status, [/^1 breaking$/]);
  await window.page.locator('.activitybar [aria-label*="Tool changes: 1 breaking"]').first().waitFor();
});

test("the server stays off in a repository with no tools, until one is written", async () => {
  const repo = repository("no-tools");
  repo.git("rm", "-r", ".");
  repo.write("package.json", '{"name": "shop"}\n');
  repo.commit();
  const [wrapper, calls] = ["toolwatch", "calls"].map((name) => path.join(server.scratch, name)) as [
    string,
    string,
  ];
  // VS Code takes its PATH from a login shell.
  const real = execSync("command -v toolwatch", { encoding: "utf8" }).trim();
  fs.writeFileSync(wrapper, `#!/bin/sh\necho "$*" >>'${calls}'\nexec '${real}' "$@"\n`, { mode: 0o755 });
  server.writeSettings("Machine", { "toolwatch.path": wrapper });
  const expectCalls = (pattern: RegExp) =>
    eventually(() => {
      assert.match(fs.readFileSync(calls, "utf8"), pattern);
    });

  const window = await openFolder(repo);
  await expectCalls(/--probe .*no-tools\n/);
  await window.openFile("package.json");
  await expectCalls(/--probe .*package\.json\n/);
  repo.write("other.yaml", "a: 1\n");
  await window.openFile("other.yaml");
  await expectCalls(/^(lsp --probe .*\n)*lsp --probe .*other\.yaml\n$/);

  repo.write("tools.yaml", fixture("tools.yaml"));
  await window.openFile("tools.yaml");
  await expectCalls(/^lsp$/m);
});
