// One code-server for a test file, and a new window and repository for each test.

import assert from "node:assert/strict";
import path from "node:path";
import { after, afterEach, before } from "node:test";
import { CodeServer } from "./codeServer";
import { eventually } from "./eventually";
import { Repository } from "./repository";
import type { Workbench } from "./workbench";

export const server = new CodeServer();
let current: Workbench | undefined;

before(() => server.start(process.env.TOOLWATCH_VSIX ?? assert.fail("set TOOLWATCH_VSIX to the package")));
after(() => server.stop());
afterEach(async (context) => {
  await current?.page.screenshot({ path: `out/screens/${context.name.replace(/\W+/g, "-")}.png` });
  await current?.page.close();
  server.writeSettings("Machine", {});
  current = undefined;
});

export function repository(name: string): Repository {
  return new Repository(path.join(server.scratch, name));
}

export async function open(repo: Repository, file = "tools.yaml", folder = repo.root): Promise<Workbench> {
  current = await server.open(folder, repo.path(file));
  await current.showView();
  return current;
}

/** With no file and no view open. */
export async function openFolder(repo: Repository): Promise<Workbench> {
  current = await server.open(repo.root);
  return current;
}

export async function expectUnchanged(window: Workbench): Promise<void> {
  await window.view.getByText("No tool's contract has changed.").waitFor();
  await window.status.waitFor({ state: "hidden" });
  await window.expect(window.errorSquiggles, []);
}

export async function expectOnDisk(repo: Repository, file: string, text: string): Promise<void> {
  await eventually(() => {
    assert.equal(repo.read(file), text);
  });
}
