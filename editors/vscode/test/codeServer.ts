// A real code-server with the packaged extension installed, and a Chromium to look at it.

import assert from "node:assert/strict";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium, type Browser } from "playwright-core";
import { eventually, PATIENCE_MS } from "./eventually";
import { Workbench } from "./workbench";

const SERVER_FLAGS = [
  "--bind-addr=127.0.0.1:0",
  "--auth=none",
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-proxy",
  "--disable-workspace-trust",
  "--disable-getting-started-override",
];
const BROWSER_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const USER_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.openRepositoryInParentFolders": "never",
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class CodeServer {
  /** Holds the editor's data and the tests' repositories. */
  readonly scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolwatch-vscode-")));
  private process?: ChildProcess;
  private browser?: Browser;
  private host = "";

  async start(vsix: string): Promise<void> {
    this.writeSettings("User", USER_SETTINGS);
    this.writeSettings("Machine", {});
    const folders = [
      "--user-data-dir",
      path.join(this.scratch, "data"),
      "--extensions-dir",
      path.join(this.scratch, "extensions"),
    ];
    const env = {
      ...process.env,
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: this.scratch,
      XDG_DATA_HOME: this.scratch,
    };
    execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

    let output = "";
    // In a process group of its own, so that its extension hosts end with it.
    this.process = spawn("code-server", [...folders, ...SERVER_FLAGS], { env, detached: true });
    process.once("exit", () => this.kill());
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream?.on("data", (chunk) => (output += String(chunk)));
    }
    this.host = await eventually(
      () => /listening on http:\/\/([\d.:]+)/.exec(output)?.[1] ?? assert.fail(output),
    );
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    this.browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
  }

  writeSettings(scope: "User" | "Machine", settings: object): void {
    const folder = path.join(this.scratch, "data", scope);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
  }

  /** A new window on `folder`, with `file` open. */
  async open(folder: string, file?: string): Promise<Workbench> {
    assert.ok(this.browser, "code-server was not started");
    const page = await this.browser.newPage({
      viewport: { width: 1280, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    page.setDefaultTimeout(PATIENCE_MS);
    const payload = JSON.stringify(file ? [["openFile", `vscode-remote://${this.host}${file}`]] : []);
    await page.goto(`http://${this.host}/?${new URLSearchParams({ folder, payload }).toString()}`);
    const workbench = new Workbench(page);
    await page
      .locator(file ? ".editor-instance .view-line" : ".explorer-item")
      .first()
      .waitFor();
    return workbench;
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.process && this.kill()) await once(this.process, "exit");
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Says whether it was still running. */
  private kill(): boolean {
    const server = this.process;
    if (!server?.pid || server.exitCode !== null || server.signalCode !== null) return false;
    return process.kill(-server.pid, "SIGKILL");
  }
}
