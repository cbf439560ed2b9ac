// Finds the program (the setting, then the bundled one, then PATH), and asks it short questions.

import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";

const NAME = process.platform === "win32" ? "toolwatch.exe" : "toolwatch";

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    // A relative path would let the open folder supply the program.
    return path.isAbsolute(file) && fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Throws an error that tells the user what to do. */
export function findBinary(setting: string, extensionPath: string): string {
  if (setting) {
    const chosen = setting.replace(/^~(?=[/\\])/, () => os.homedir());
    if (isExecutable(chosen)) return chosen;
    throw new Error(
      `toolwatch.path is not the absolute path of a program: ${setting}. Correct or clear the setting.`,
    );
  }
  const folders = [path.join(extensionPath, "bin"), ...(process.env.PATH ?? "").split(path.delimiter)];
  const found = folders.map((folder) => path.join(folder, NAME)).find(isExecutable);
  if (found) return found;
  throw new Error("The toolwatch program was not found. Put it on PATH, or set toolwatch.path to it.");
}

async function output(binary: string, ...args: string[]): Promise<string> {
  const running = promisify(execFile)(binary, args, { timeout: 20_000, killSignal: "SIGKILL" });
  // Another program might wait for input.
  running.child.stdin?.end();
  return (await running).stdout;
}

/** Throws unless `binary` is toolwatch: the client would start anything else five times, and show each failure. */
export async function checkBinary(binary: string): Promise<void> {
  const answer = await output(binary, "--version").catch(
    (error: unknown) => (error as { stderr?: string }).stderr ?? "",
  );
  if (/^toolwatch \d/.test(answer)) return;
  const line = answer.trim().split("\n")[0]?.slice(0, 200);
  throw new Error(
    `${binary} is not a working toolwatch: its --version gives ${line ? `“${line}”` : "nothing"}. ` +
      "Set toolwatch.path to the toolwatch program, or clear it.",
  );
}

export async function hasTools(binary: string, paths: string[]): Promise<boolean> {
  return (await output(binary, "lsp", "--probe", ...paths)).trim() !== "false";
}
