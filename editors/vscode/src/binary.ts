// Finds the server: the setting, then the bundled one, then PATH.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";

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
