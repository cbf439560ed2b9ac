// Compares the tools that toolwatch reads from generated source with those that the real MCP SDK lists for it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";

import { generateServer } from "./generate.mjs";

const SEEDS = (process.env.TOOLWATCH_SEEDS ?? "1,2,3,4,5").split(",").map(Number);
const TOOLS_A_SEED = 100;
/** The folder in node_modules of each major version of zod. */
const ZOD_FOLDERS = { 3: "zod3", 4: "zod" };

function run(project, program, args) {
  const result = spawnSync(program, args, { cwd: project, encoding: "utf8", maxBuffer: 2 ** 28 });
  assert.ok(result.status === 0 || result.status === 1, `${program} ${args[0]}: ${result.error ?? result.stderr}`);
  return result.stdout;
}

function toolwatch(project, args) {
  return JSON.parse(run(project, process.env.TOOLWATCH_BIN, args));
}

/** A repository that uses this version of zod. It is under this folder, so that Node finds the SDK. */
function makeProject(name, version, source) {
  const project = path.join(import.meta.dirname, "projects", name);
  const zod = path.join(import.meta.dirname, "node_modules", ZOD_FOLDERS[version]);
  fs.rmSync(project, { recursive: true, force: true });
  fs.mkdirSync(path.join(project, "node_modules"), { recursive: true });
  fs.symlinkSync(zod, path.join(project, "node_modules", "zod"));
  fs.writeFileSync(path.join(project, "package.json"), JSON.stringify({ dependencies: { zod: `^${version}` } }));
  fs.writeFileSync(path.join(project, ".gitignore"), "node_modules\n*.out.json\n");
  fs.writeFileSync(path.join(project, "server.mjs"), source);
  run(project, "git", ["init", "--quiet"]);
  return project;
}

async function listedBySdk(project) {
  const { server } = await import(pathToFileURL(path.join(project, "server.mjs")));
  const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "differential", version: "1.0.0" });
  await Promise.all([server.connect(serverSide), client.connect(clientSide)]);
  const { tools } = await client.request({ method: "tools/list" }, ListToolsResultSchema);
  await client.close();
  return tools;
}

/** zod 4 writes a pattern of its own beside a format. toolwatch reads the format alone. */
function withoutFormatPatterns(key, value) {
  const hasOwnPattern = ["email", "uuid", "date", "date-time"].includes(value?.format);
  return hasOwnPattern ? { ...value, pattern: undefined } : value;
}

/** A line for each finding, of any severity, from what the SDK lists to what toolwatch reads. */
function differences(project, listed) {
  const read = toolwatch(project, ["list", "--format", "mcp"]);
  assert.equal(read.tools.length, listed.length);
  fs.writeFileSync(path.join(project, "listed.out.json"), JSON.stringify({ tools: listed }, withoutFormatPatterns));
  fs.writeFileSync(path.join(project, "read.out.json"), JSON.stringify(read));
  const report = toolwatch(project, ["diff", "listed.out.json", "read.out.json", "--format", "json"]);
  assert.deepEqual([...report.errors, ...report.unread], []);
  return report.changes.map((change) => `${change.tool} ${change.param ?? ""} ${change.rule}: ${change.summary}`);
}

for (const version of [3, 4]) {
  for (const seed of SEEDS) {
    test(`zod ${version}, seed ${seed}: every tool is read as the SDK lists it`, async () => {
      const project = makeProject(`zod${version}-${seed}`, version, generateServer(seed, version, TOOLS_A_SEED));
      const listed = await listedBySdk(project);
      assert.equal(listed.length, TOOLS_A_SEED);
      assert.deepEqual(differences(project, listed), [], `the source is in ${project}`);
    });
  }

  test(`zod ${version}: source that differs from the server is noticed`, async () => {
    const source = generateServer(1, version, TOOLS_A_SEED);
    const project = makeProject(`zod${version}-edited`, version, source);
    const listed = await listedBySdk(project);
    fs.writeFileSync(path.join(project, "server.mjs"), source.replace("LIMIT = 4 * 25", "LIMIT = 4 * 24"));
    assert.match(differences(project, listed).join("\n"), /\b96\b/);
  });
}
