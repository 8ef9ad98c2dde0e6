// Hosts the panel's page, and passes messages to it no faster than the window takes them.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { append, type FromPanel, type PageState, type ToPanel } from "./messages";

/** In milliseconds. */
const frameTime = 16;

export class Panel implements vscode.WebviewViewProvider {
  private readonly received = new vscode.EventEmitter<FromPanel>();
  readonly onMessage = this.received.event;
  private readonly entered = new vscode.EventEmitter<void>();
  /** Fires when the user comes to the panel. */
  readonly onKeyboard = this.entered.event;
  hasKeyboard = false;
  private view?: vscode.WebviewView;
  private ready = false;
  private early: ToPanel[] = [];
  private unsent: ToPanel[] = [];
  private inFlight = 0;
  /** The quickest round trip so far, which tells a distant window from a busy one. */
  private roundTrip?: number;

  /** The page keeps each workspace's draft apart. */
  constructor(
    private readonly folder: vscode.Uri,
    private readonly workspace: string,
  ) {}

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    const dist = vscode.Uri.joinPath(this.folder, "dist");
    const url = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
    const nonce = randomUUID();
    const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data:`;
    webview.options = { enableScripts: true, enableForms: false, enableCommandUris: false, localResourceRoots: [dist] };
    webview.html = `<!doctype html>
      <html lang="en">
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}; base-uri 'none'; form-action 'none'">
        <link rel="stylesheet" href="${url("style.css")}">
        <body data-workspace="${encodeURIComponent(this.workspace)}"><script nonce="${nonce}" src="${url("main.js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: FromPanel | PageState) => this.receive(message));
    view.onDidDispose(() => {
      [this.view, this.hasKeyboard] = [undefined, false];
      this.setReady(false);
    });
    this.view = view;
  }

  /** A page that is not yet ready asks for all that it needs later. */
  tell(...messages: ToPanel[]): void {
    if (this.ready) for (const message of messages) append(this.unsent, message);
    this.send();
  }

  setBadge(approvals: number): void {
    if (this.view) this.view.badge = { value: approvals, tooltip: approvals > 0 ? "Waiting for your approval" : "" };
  }

  /** Gives the page the keyboard, and then the message that says where to put it. */
  async focus(then: ToPanel = { type: "focus" }): Promise<void> {
    if (!this.ready && then.type === "focus") return this.focusWhileLoading(then.mention);
    await vscode.commands.executeCommand("aiserve.chat.focus");
    this.tellWhenReady(then);
  }

  /** Keeps a message for a page that is still loading. */
  tellWhenReady(message: ToPanel): void {
    if (this.ready) this.tell(message);
    else this.early.push(message);
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand("aiserve.chat.focus", { preserveFocus: true });
  }

  /** A page that is loading would drop keys, so a box takes them. It closes when the page takes the keyboard from it. */
  private async focusWhileLoading(mention?: string): Promise<void> {
    const box = Object.assign(vscode.window.createInputBox(), { title: "Ask aiserve", prompt: "The panel is opening, and will take over what you type." });
    const takeOver: ToPanel = { type: "focus" };
    const closed = new Promise<boolean>((resolve) => {
      box.onDidAccept(() => resolve(true));
      box.onDidHide(() => resolve(false));
    });
    box.show();
    this.tellWhenReady(takeOver);
    const [send] = await Promise.all([closed, this.reveal()]);
    this.early = this.early.filter((message) => message !== takeOver); // The user may have gone elsewhere.
    this.tellWhenReady({ type: "typed", mention, text: box.value, send });
    if (send) await vscode.commands.executeCommand("aiserve.chat.focus");
    box.dispose();
  }

  private setReady(ready: boolean): void {
    this.ready = ready;
    void vscode.commands.executeCommand("setContext", "aiserve.panelReady", ready);
  }

  private receive(message: FromPanel | PageState): void {
    if (message.type === "ready") {
      this.setReady(true);
      this.unsent = [{ type: "clock", now: Date.now() }, ...this.early.splice(0)];
    }
    if (message.type === "keyboard") this.hasKeyboard = message.here;
    else this.received.fire(message);
    if (message.type === "keyboard" && message.here) this.entered.fire();
    this.send();
  }

  /** A distant window needs a batch on its way for each frame of the trip. Any more would only wait in line. */
  private get maxInFlight(): number {
    return 1 + Math.floor((this.roundTrip ?? 0) / frameTime);
  }

  private send(): void {
    if (!this.view || !this.ready || this.unsent.length === 0 || this.inFlight >= this.maxInFlight) return;
    this.inFlight++;
    const sent = performance.now();
    // The window answers each post anyway. A receipt from the page would double the traffic that the text waits behind.
    const delivered = () => {
      this.inFlight--;
      this.roundTrip = Math.min(this.roundTrip ?? Infinity, performance.now() - sent);
      this.send();
    };
    this.view.webview.postMessage(this.unsent.splice(0)).then(delivered, delivered);
  }
}
