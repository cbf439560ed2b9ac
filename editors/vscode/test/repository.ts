// Scratch git repositories with the fixtures committed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Tests run in the extension's folder. */
const FIXTURES = path.resolve("../fixtures");

export function fixture(name: string): string {
  return fs.readFileSync(path.join(FIXTURES, name), "utf8");
}

export class Repository {
  constructor(readonly root: string) {
    fs.cpSync(FIXTURES, root, { recursive: true });
    this.git("init", "--initial-branch=main");
    this.commit();
  }

  git(...args: string[]): void {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
    execFileSync("git", [...identity, ...args], { cwd: this.root, env, stdio: "pipe" });
  }

  commit(): void {
    this.git("add", "--all");
    this.git("commit", "--message=Change the tools");
  }

  path(name: string): string {
    return path.join(this.root, name);
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  write(name: string, text: string): void {
    fs.writeFileSync(this.path(name), text);
  }

  replace(name: string, from: string, to: string): void {
    assert.ok(this.read(name).includes(from), `${name} has no ${from}`);
    fs.writeFileSync(
      this.path(name),
      this.read(name).replace(from, () => to),
    );
  }
}
