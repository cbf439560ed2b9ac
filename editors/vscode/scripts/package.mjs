// Builds a .vsix for one platform, with the server inside.
// Usage: npm run package -- [--binary PATH] [--target TARGET] [--out FILE]

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import manifest from "../package.json" with { type: "json" };
import { bundledPackages } from "./bundle.mjs";
import { buildServer } from "./cargo.mjs";
import { extension, repository } from "./folders.mjs";

const SCHEMA = "schemas/toolwatch.schema.json";
const hostTarget = `${process.platform}-${process.arch === "arm" ? "armhf" : process.arch}`;

/** npm runs scripts in the package's folder, but paths mean what they did where it was typed. */
const asTyped = (/** @type {string} */ file) => path.resolve(process.env.INIT_CWD ?? ".", file);

function thirdPartyNotices() {
  const notices = [...bundledPackages].sort().map((name) => {
    const folder = path.join(extension, name);
    const licence = fs.readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} has no licence file`);
    return `${path.basename(name)}\n\n${fs.readFileSync(path.join(folder, licence), "utf8")}`;
  });
  return notices.join(`\n${"-".repeat(72)}\n\n`);
}

/**
 * @param {string} folder
 * @param {string} binary
 * @param {string} target
 */
function stage(folder, binary, target) {
  const server = `bin/toolwatch${target.startsWith("win32") ? ".exe" : ""}`;
  const hasSchema = fs.existsSync(path.join(repository, SCHEMA));
  const copies = {
    [server]: fs.realpathSync(binary),
    "dist/extension.js": path.join(extension, "dist/extension.js"),
    "README.md": path.join(extension, "README.md"),
    "LICENSE.txt": path.join(repository, "LICENSE"),
    ...(hasSchema && { [SCHEMA]: path.join(repository, SCHEMA) }),
  };
  for (const [name, source] of Object.entries(copies)) fs.cpSync(source, path.join(folder, name));
  fs.chmodSync(path.join(folder, server), 0o755);
  fs.writeFileSync(path.join(folder, "ThirdPartyNotices.txt"), thirdPartyNotices());

  const yamlValidation = hasSchema ? [{ fileMatch: ".toolwatch.yaml", url: `./${SCHEMA}` }] : undefined;
  const staged = {
    ...manifest,
    contributes: { ...manifest.contributes, yamlValidation },
    files: [...Object.keys(copies), "ThirdPartyNotices.txt"],
    scripts: undefined,
    devDependencies: undefined,
  };
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(staged, null, 2));
}

const { binary, target, out } = parseArgs({
  options: {
    binary: { type: "string" },
    target: { type: "string", default: hostTarget },
    out: { type: "string" },
  },
}).values;
if (!binary && target !== hostTarget) {
  console.error(`This machine is ${hostTarget}: pass --binary with a toolwatch built for ${target}.`);
  process.exit(2);
}

const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "toolwatch-vsix-"));
try {
  stage(cwd, binary ? asTyped(binary) : buildServer("release"), target);
  const packagePath = out
    ? asTyped(out)
    : path.join(extension, `toolwatch-${target}-${manifest.version}.vsix`);
  await createVSIX({ cwd, target, packagePath, dependencies: false, allowMissingRepository: true });
} finally {
  fs.rmSync(cwd, { recursive: true });
}
