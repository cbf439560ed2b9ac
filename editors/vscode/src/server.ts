// Starts, configures and stops the language server.

import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient, State } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { causeOf, showError } from "./messages";
import { reportChanged } from "./protocol";
import { saveSettingsAfter } from "./settingsFile";

const CONFIG_FILES = "**/*.{yaml,yml,json,jsonc}";

export class Server {
  readonly log = vscode.window.createOutputChannel("toolwatch", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the report may differ, also because the server started or stopped. */
  readonly onDidChange = this.changed.event;

  private readonly watchers = [
    vscode.workspace.createFileSystemWatcher(CONFIG_FILES, false, false, true),
    // A deleted folder is reported alone, without the files that it held.
    vscode.workspace.createFileSystemWatcher("**", true, true, false),
  ];
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("toolwatch.base")) this.chosenBase = undefined;
      if (event.affectsConfiguration("toolwatch.path")) void this.restart();
      else if (event.affectsConfiguration("toolwatch")) void this.sendSettings();
    }),
    // The watchers miss the part of a repository that is outside the workspace.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) this.changed.fire();
    }),
  );
  private client?: LanguageClient;
  private failure?: string;
  private chosenBase?: string;
  private started = Promise.resolve();

  constructor(private readonly extensionPath: string) {}

  /** The running client, once a start that is under way has ended. Throws why there is none. */
  async connection(): Promise<LanguageClient> {
    await this.started;
    if (this.client?.isRunning()) return this.client;
    throw new Error(this.failure ?? "The server has stopped. Run “toolwatch: Restart Server”.");
  }

  restart(): Promise<void> {
    this.started = this.started.then(async () => {
      await this.stop();
      await this.start();
      this.changed.fire();
    });
    return this.started;
  }

  /** Overrides `toolwatch.base` in this window; `undefined` goes back to the setting. */
  async compareWith(base: string | undefined): Promise<void> {
    this.chosenBase = base;
    await this.sendSettings();
  }

  async close(): Promise<void> {
    this.listeners.dispose();
    await this.started;
    await this.stop();
    vscode.Disposable.from(...this.watchers, this.changed, this.log).dispose();
  }

  private settings(): { base: string; hints: boolean } {
    const own = vscode.workspace.getConfiguration("toolwatch");
    return { base: this.chosenBase ?? own.get("base", ""), hints: own.get("hints", false) };
  }

  private async sendSettings(): Promise<void> {
    await this.started;
    if (!this.client?.isRunning()) return;
    await this.client.sendNotification(DidChangeConfigurationNotification.type, {
      settings: this.settings(),
    });
  }

  private async start(): Promise<void> {
    this.failure = undefined;
    let command;
    try {
      command = findBinary(
        vscode.workspace.getConfiguration("toolwatch").get("path", "").trim(),
        this.extensionPath,
      );
    } catch (error) {
      this.failure = causeOf(error);
      void offerSettings(error);
      return;
    }
    this.log.info(`Starting ${command}`);
    this.client = this.createClient(command);
    try {
      await this.client.start();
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

  private createClient(command: string): LanguageClient {
    const client = new LanguageClient(
      "toolwatch",
      { command, args: ["lsp"] },
      {
        documentSelector: [
          ...["yaml", "json", "jsonc"].map((language) => ({ scheme: "file", language })),
          // Other extensions give some of these files a language of their own.
          { scheme: "file", pattern: CONFIG_FILES },
        ],
        initializationOptions: () => ({ ...this.settings(), changesView: true }),
        synchronize: { fileEvents: this.watchers },
        outputChannel: this.log,
        middleware: {
          provideCodeActions: async (document, range, context, token, next) => {
            const actions = await next(document, range, context, token);
            for (const action of actions ?? []) {
              if ("edit" in action && action.edit) action.command = saveSettingsAfter(action.edit);
            }
            return actions;
          },
        },
      },
    );
    client.onNotification(reportChanged, () => {
      this.changed.fire();
    });
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) this.changed.fire();
    });
    return client;
  }
}

async function offerSettings(error: unknown): Promise<void> {
  if (await showError(error, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "toolwatch.path");
  }
}
