// Runs the language server, with the user's settings and keys.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { ErrorCodes, LanguageClient, type Middleware, ProgressType, ResponseError, RevealOutputChannelOn, State, type StaticFeature } from "vscode-languageclient/node";
import { contributes } from "../package.json";
import { reports, save, sourceSchemes } from "./editor";
import type { Keys } from "./keys";
import type { Event, Failure, Job, Methods } from "./protocol";

const lostConnection: number[] = [ErrorCodes.PendingResponseRejected, ErrorCodes.ConnectionInactive, ErrorCodes.MessageWriteError];

/** Tells the server that it may ask for a buffer to be saved. */
const saving: StaticFeature = {
  fillClientCapabilities: (capabilities) => (capabilities.experimental = { aiserveSave: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

class StartError extends Error {}

export class Server {
  private readonly log = vscode.window.createOutputChannel("aiserve", { log: true });
  private readonly jobsChanged = new vscode.EventEmitter<{ conversation: string; jobs: Job[] }>();
  readonly onJobsChanged = this.jobsChanged.event;
  private starting?: Promise<LanguageClient>;

  constructor(
    private readonly folder: vscode.Uri,
    private readonly keys: Keys,
    private readonly middleware: Middleware,
  ) {}

  async request<M extends keyof Methods>(method: M, params: Methods[M][0], cancel?: vscode.CancellationToken): Promise<Methods[M][1]> {
    const client = await this.client();
    try {
      return await (cancel ? client.sendRequest(method, params, cancel) : client.sendRequest(method, params));
    } catch (error) {
      if (error instanceof ResponseError && lostConnection.includes(error.code)) {
        throw new Error("aiserve has stopped unexpectedly. The conversation is saved, so try again. The Output view has its log.", { cause: error });
      }
      throw error;
    }
  }

  async onEvent(token: string, listener: (event: Event) => void): Promise<vscode.Disposable> {
    return (await this.client()).onProgress(new ProgressType<Event>(), token, listener);
  }

  async sendSettings(): Promise<void> {
    await (await this.client()).sendNotification("workspace/didChangeConfiguration", { settings: { aiserve: settings() } });
  }

  /** The next request starts it again. */
  async stop(): Promise<void> {
    const starting = this.starting;
    this.starting = undefined;
    await starting?.then((client) => client.dispose()).catch(() => undefined); // it had not started, or has died
  }

  private async client(): Promise<LanguageClient> {
    this.starting ??= this.start().catch((error: unknown) => {
      this.starting = undefined;
      throw error;
    });
    const client = await this.starting;
    if (client.state === State.Stopped) {
      await client.start(); // it has crashed too often to be restarted unasked
    }
    return client;
  }

  private async start(): Promise<LanguageClient> {
    const bundled = vscode.Uri.joinPath(this.folder, "dist", process.platform === "win32" ? "aiserve.exe" : "aiserve").fsPath;
    const command = vscode.workspace.getConfiguration("aiserve").get<string>("path") || bundled;
    // A relative path must never find a program in the workspace.
    const options = { cwd: this.folder.fsPath, env: { ...process.env, ...(await this.keys.all()) } };
    await promisify(execFile)(command, ["--version"], { ...options, timeout: 10_000 }).catch((error: unknown) => {
      const step = command === bundled ? "Build the extension on this platform, or set aiserve.path" : "Correct or clear the setting aiserve.path";
      throw new StartError(`aiserve could not be started (${describe(error).trim()}). ${step}.`);
    });
    const client = new LanguageClient("aiserve", { command, args: ["--stdio"], options }, {
      documentSelector: sourceSchemes.map((scheme) => ({ scheme })),
      initializationOptions: settings,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: this.middleware,
    });
    reportDiagnostics(client);
    client.registerFeature(saving);
    client.onRequest("aiserve/save", async ({ uri, version }: { uri: string; version: number }) => ({ saved: await save(vscode.Uri.parse(uri), version) }));
    client.onNotification("aiserve/jobsChanged", (change: { conversation: string; jobs: Job[] }) => this.jobsChanged.fire(change));
    await client.start();
    return client;
  }
}

/** While the server runs, it gets the Problems view, so that the model learns what its edits have broken. */
function reportDiagnostics(client: LanguageClient): void {
  const report = (uris?: readonly vscode.Uri[]) =>
    void client.sendNotification("aiserve/diagnostics", { files: reports(uris) }).catch(() => undefined); // it has just stopped
  let listener: vscode.Disposable | undefined;
  client.onDidChangeState(({ newState }) => {
    listener?.dispose();
    if (newState !== State.Running) return;
    listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => report(uris));
    report();
  });
}

/** The editor's settings under the server's names: baseUrl is base_url. */
function settings(): Record<string, unknown> {
  const names = Object.keys(contributes.configuration.properties).filter((name) => name !== "aiserve.path");
  const serverName = (name: string) => name.slice("aiserve.".length).replace(/[A-Z]/g, "_$&").toLowerCase();
  return Object.fromEntries(names.map((name) => [serverName(name), vscode.workspace.getConfiguration().get(name) ?? ""]));
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error with the actions that fit it. The server names those of its own errors. */
export function failureOf(error: unknown): Failure {
  const data = error instanceof ResponseError ? (error.data as Failure | undefined) : undefined;
  return data?.kind ? data : { text: describe(error), kind: "other", actions: [error instanceof StartError ? "settings" : "retry"] };
}
