// Starts, configures and stops the language server.

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { checkBinary, findBinary, hasTools } from "./binary";
import { causeOf, showError } from "./messages";
import { REPORT_CHANGED, type Requests, type Settings } from "./protocol";

const WATCHED = "**/*.{yaml,yml,json,jsonc,jsonl,toml,md,txt,py,ts,tsx,mts,cts,js,jsx,mjs,cjs,go}";

export class Server {
  readonly log = vscode.window.createOutputChannel("toolwatch", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the report may differ, also because the server started or stopped. Never before the first start. */
  readonly onDidChange = this.changed.event;

  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("toolwatch.base")) this.chosenBase = undefined;
      if (event.affectsConfiguration("toolwatch.path")) void this.restart();
      else if (event.affectsConfiguration("toolwatch")) void this.sendSettings();
    }),
    // The watchers miss the part of a repository that is outside the workspace.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused && this.client) this.changed.fire();
    }),
  );
  private watchers?: vscode.FileSystemWatcher[];
  private client?: LanguageClient;
  private failure?: string;
  private chosenBase?: string;
  /** `undefined` until the server is first wanted. */
  private started?: Promise<void>;

  constructor(private readonly extensionPath: string) {}

  /** The running client, once a start has ended. Throws why there is none. */
  async connection(): Promise<LanguageClient> {
    await (this.started ?? this.restart());
    if (this.client?.isRunning()) return this.client;
    throw new Error(this.failure ?? "The server has stopped. Run “toolwatch: Restart Server”.");
  }

  async request<M extends keyof Requests>(
    method: M,
    params: Requests[M]["params"],
  ): Promise<Requests[M]["result"]> {
    return (await this.connection()).sendRequest(method, params);
  }

  /** Starts the server if these files or folders have tools. If nobody can tell, the start says why. */
  async startIfNeeded(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const probe = async () => this.settings().base !== "" || hasTools(this.binary(), paths);
    if (await probe().catch(() => true)) await (this.started ?? this.restart());
  }

  restart(): Promise<void> {
    this.started = Promise.resolve(this.started).then(async () => {
      await this.stop();
      await this.start();
      this.changed.fire();
    });
    return this.started;
  }

  /** Overrides `toolwatch.base` in this window; `undefined` goes back to the setting. */
  async compareWith(base: string | undefined): Promise<void> {
    this.chosenBase = base;
    await this.connection();
    await this.sendSettings();
  }

  async close(): Promise<void> {
    this.listeners.dispose();
    await this.started;
    await this.stop();
    vscode.Disposable.from(...(this.watchers ?? []), this.changed, this.log).dispose();
  }

  private binary(): string {
    const setting = vscode.workspace.getConfiguration("toolwatch").get("path", "");
    return findBinary(setting.trim(), this.extensionPath);
  }

  private settings(): Settings {
    const own = vscode.workspace.getConfiguration("toolwatch");
    return { base: this.chosenBase ?? own.get("base", ""), hints: own.get("hints", false) };
  }

  private async sendSettings(): Promise<void> {
    await this.started;
    if (!this.client?.isRunning()) return;
    await this.client.sendNotification("workspace/didChangeConfiguration", { settings: this.settings() });
  }

  private async start(): Promise<void> {
    this.failure = undefined;
    let command;
    try {
      command = this.binary();
      await checkBinary(command);
    } catch (error) {
      this.failure = causeOf(error);
      void offerSettings(error);
      return;
    }
    this.log.info(`Starting ${command}`);
    const { createClient, State } = await import("./client.js");
    this.watchers ??= [
      // Not every file, or each step of a build would start a comparison.
      vscode.workspace.createFileSystemWatcher(WATCHED, false, false, true),
      // A deleted folder is reported alone, without the files that it held.
      vscode.workspace.createFileSystemWatcher("**", true, true, false),
    ];
    const client = createClient(command, () => this.settings(), this.watchers, this.log);
    const fire = () => {
      this.changed.fire();
    };
    client.onNotification(REPORT_CHANGED, fire);
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) fire();
    });
    this.client = client;
    try {
      await client.start();
    } catch (error) {
      // The client has shown this already.
      this.failure = `The server did not start: ${causeOf(error)}`;
    }
  }

  private async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${causeOf(error)}`);
    });
  }
}

async function offerSettings(error: unknown): Promise<void> {
  if (await showError(error, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "toolwatch.path");
  }
}
