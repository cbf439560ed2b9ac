// Findings, fixes and renames that reach from one file to others, in real VS Code.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { eventually } from "./eventually";
import { fixture } from "./repository";
import { expectOnDisk, expectUnchanged, open, repository } from "./windows";

test("an edit to a referenced schema file is marked and reverted", async () => {
  const [repo, schema] = [repository("schema"), "agent/order.schema.json"];
  const window = await open(repo, schema);
  await expectUnchanged(window);
  await window.typeOver(4, 28, "string", "boolean");
  await window.expect(window.errorSquiggles, [/^$/]);
  await window.expect(window.rows.filter({ hasText: "order.schema.json" }), [/1 breaking/]);
  await window.expect(window.rows.filter({ hasText: /^lookup_order/ }).last(), [/1 breaking/]);
  await window.save();
  await window.quickFix(/^Revert/);
  await expectUnchanged(window);
  await window.save();
  await expectOnDisk(repo, schema, fixture(schema));
});

test("a deleted file is accepted, withdrawn and restored from the view", async () => {
  const repo = repository("deleted");
  repo.git("rm", "tools.json");
  const window = await open(repo);
  await window.accept("tool removed", /^Accept/, "nobody called it");
  await eventually(() => {
    assert.match(repo.read(".toolwatch.yaml"), /tools\.json tool-removed read_file -- nobody called it/);
  });
  await window.expect(window.status, [/^1 accepted$/]);
  await window.clickInline("tool removed", /^Withdraw/);
  await window.expect(window.status, [/^1 breaking$/]);
  await window.clickInline("tool removed", /^Revert/);
  await expectOnDisk(repo, "tools.json", fixture("tools.json"));
  await expectUnchanged(window);
});

test("reverting a move takes the tool back to its file", async () => {
  const repo = repository("moved");
  const [kept = "", moved = ""] = fixture("tools.yaml").split(/\n(?= {2}- name: refund_order)/);
  repo.write("tools.yaml", kept);
  repo.write("refunds.yaml", `tools:\n${moved}`);
  const window = await open(repo);
  await window.clickInline("moved", /^Revert/);
  await expectUnchanged(window);
  await window.run("File: Save All Files");
  await expectOnDisk(repo, "tools.yaml", fixture("tools.yaml"));
  await eventually(() => {
    assert.doesNotMatch(
      fs.existsSync(repo.path("refunds.yaml")) ? repo.read("refunds.yaml") : "",
      /refund_order/,
    );
  });
});

test("in a large file, where a fix's edit is fetched once it is chosen, the settings are saved too", async () => {
  const repo = repository("large");
  repo.replace("tools.json", "Read a file.", "Read a file. ".repeat(3000));
  repo.commit();
  repo.replace("tools.json", '"integer"', '"boolean"');
  repo.replace("tools.json", '"string"', '"integer"');
  const window = await open(repo, "tools.json");
  await window.expect(window.status, [/^2 breaking$/]);
  await window.goTo(9, 31);
  await window.quickFix(/^Accept all/);
  await eventually(() => {
    assert.match(repo.read(".toolwatch.yaml"), /read_file path[^]*read_file größe/);
  });
  await window.expect(window.status, [/^2 accepted$/]);
});

test("a removed tool is marked where it stood", async () => {
  const repo = repository("removed");
  repo.write("tools.yaml", fixture("tools.yaml").replace(/\n {2}- name: refund_order[^]*/, ""));
  const window = await open(repo);
  await window.expect(window.rows, [/^tools\.yaml/, /^refund_order/, /^tool removed$/]);
  await window.rows.last().click();
  await window.expect(window.page.locator('[id="status.editor.selection"]'), [/^Ln 1[34],/]);
});

test("a file that was not judged is listed, with no all-clear", async () => {
  const repo = repository("unread");
  repo.write(
    "tools.json",
    `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 1\n`,
  );
  repo.commit();
  repo.replace("tools.json", "size 1", "size 2");
  const window = await open(repo);
  await window.expect(window.rows, [/^Not compared: tools\.json: .*LFS/]);
  await window.expect(window.status, [/^not compared$/]);
  await window.view.getByText("No tool's contract has changed.").waitFor({ state: "hidden" });
});

test("a tool is found and renamed in an unsaved prompt, an allow-list and an eval", async () => {
  const repo = repository("rename");
  const typed = "Prefer lookup_order.\n";
  const window = await open(repo, "agent/prompt.md");
  await window.typeOver(1, 1, "", typed);
  await window.openFile("orders.yaml");
  await window.goTo(2, 14);
  await window.run("Peek References");
  await window.page.locator(".peekview-title", { hasText: "(5)" }).waitFor();
  await window.page.keyboard.press("Escape");

  await window.goTo(2, 14);
  await window.rename("find_order");
  await window.expect(window.status, [/^1 breaking$/]);
  await window.run("File: Save All Files");
  for (const name of ["orders.yaml", "prompt.md", "allowed.json", "eval.jsonl"]) {
    const before = (name === "prompt.md" ? typed : "") + fixture(`agent/${name}`);
    await expectOnDisk(repo, `agent/${name}`, before.replaceAll("lookup_order", "find_order"));
  }
});
