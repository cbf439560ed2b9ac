import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { findBinary } from "../src/binary";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "toolwatch-binary-"));
after(() => {
  fs.rmSync(scratch, { recursive: true });
});

function program(folder: string): string {
  const file = path.join(scratch, folder, "toolwatch");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, "", { mode: 0o755 });
  return file;
}

const [chosen, bundled, onPath] = [program("chosen"), program("extension/bin"), program("path")];
const extension = path.join(scratch, "extension");

test("the setting comes first, then the bundled binary, then PATH", () => {
  process.env.PATH = path.dirname(onPath);
  assert.equal(findBinary(chosen, extension), chosen);
  assert.equal(findBinary("", extension), bundled);
  assert.equal(findBinary("", scratch), onPath);
});

test("a wrong setting is an error, not a reason to run another binary", () => {
  assert.throws(() => findBinary(path.join(scratch, "missing"), extension), /Correct or clear/);
  assert.throws(() => findBinary(scratch, extension), /Correct or clear/);
});

test("the working folder cannot supply the binary", () => {
  process.env.PATH = path.relative(".", path.dirname(onPath));
  assert.throws(() => findBinary("", scratch), /not found/);
  assert.throws(() => findBinary(path.relative(".", chosen), scratch), /absolute path/);
});
