// What F5 needs: the bundle, a debug server beside it, and a fresh example in target/demo.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import "./bundle.mjs";
import { buildServer } from "./cargo.mjs";
import { extension, repository } from "./folders.mjs";

const server = buildServer("dev");
fs.cpSync(server, path.join(extension, "bin", path.basename(server)));

const demo = path.join(repository, "target/demo");
fs.rmSync(demo, { recursive: true, force: true });
execFileSync(server, ["demo", demo], { stdio: "inherit" });
