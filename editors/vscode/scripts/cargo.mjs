import { execFileSync } from "node:child_process";
import { repository } from "./folders.mjs";

/**
 * Builds the server, and gives its path.
 * @param {"dev" | "release"} profile
 */
export function buildServer(profile) {
  const messages = execFileSync(
    "cargo",
    [
      "build",
      "--locked",
      `--profile=${profile}`,
      "--bin=toolwatch",
      "--message-format=json-render-diagnostics",
    ],
    { cwd: repository, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity },
  );
  // Cargo's settings can put the target folder anywhere.
  const executable = /"executable":("(?:[^"\\]|\\.)+")/.exec(messages)?.[1];
  if (!executable) throw new Error("cargo built no executable");
  return String(JSON.parse(executable));
}
