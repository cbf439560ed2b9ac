// Tools in Python and TypeScript source, in real VS Code.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fixture } from "./repository";
import { expectOnDisk, expectUnchanged, open, repository } from "./windows";

test("a break in a Python server is shown before saving, and reverted", async () => {
  const [repo, file] = [repository("python"), "library/server.py"];
  // With no other tool file, only the source code can start the server.
  repo.git("rm", "-r", "agent", "tools.json", "tools.yaml");
  repo.commit();
  const window = await open(repo, file);
  await expectUnchanged(window);

  await window.typeOver(10, 5, "author", "writer");
  await window.expect(window.rows, [/server\.py/, /^find_books/, /^renamed author → writer$/]);
  await window.expect(window.errorSquiggles, [/^$/]);
  await window.run("View: Focus Active Editor Group");
  await window.expect(window.editor.locator(".codelens-decoration a"), [/^1 breaking/]);
  assert.equal(repo.read(file), fixture(file));
  await window.run("Show or Focus Hover");
  await window.expect(window.editor.locator(".monaco-hover:visible"), [/find_books.*author.*now fails/]);
  // docs/images/python.png is a copy of this picture.
  await window.page.screenshot({ path: "out/screens/python.png" });

  await window.save();
  await window.quickFix(/^Revert/);
  await expectUnchanged(window);
  await window.save();
  await expectOnDisk(repo, file, fixture(file));
});

test("in TypeScript a break is accepted in a comment, and F2 stays with TypeScript", async () => {
  const [repo, file] = [repository("typescript"), "library/rooms.ts"];
  const window = await open(repo, file);
  await window.typeOver(11, 27, "8", "4");
  await window.expect(window.status, [/^1 breaking$/]);
  await window.accept("max", /^Accept/, "rooms are scarce");
  await window.expect(window.status, [/^1 accepted$/]);

  await window.goTo(17, 8);
  await window.rename("firstHour");
  await window.editor.getByText("console.log(firstHour)").waitFor();
  await window.save();
  assert.match(repo.read(file), /\n\/\/ toolwatch: accept .* -- rooms are scarce.*\nserver\.tool\(/);
});
