// Hosts the panel's page, and draws it again when VS Code has reloaded it.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Drawn, FromPanel, ToPanel } from "./messages";

/** More batches than this on their way to a busy page would only wait in line, each for a frame of its own. */
const maxUndrawn = 2;

export class Panel implements vscode.WebviewViewProvider {
  private readonly received = new vscode.EventEmitter<FromPanel>();
  readonly onMessage = this.received.event;
  private page?: vscode.Webview;
  private drawn: ToPanel[] = [];
  private early: ToPanel[] = [];
  private unsent: ToPanel[] = [];
  private undrawn = 0;

  constructor(private readonly folder: vscode.Uri) {}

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
        <body><script nonce="${nonce}" src="${url("main.js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: FromPanel | Drawn) => {
      if (message.type === "ready") [this.page, this.unsent, this.undrawn] = [webview, [...this.drawn, ...this.early.splice(0)], 0];
      if (message.type === "drawn") this.undrawn--;
      else this.received.fire(message);
      this.send();
    });
    view.onDidDispose(() => (this.page = undefined));
  }

  /** Sends a part of the conversation. */
  draw(message: ToPanel): void {
    if (message.type === "transcript") this.drawn = [];
    append(this.drawn, message);
    this.tell(message);
  }

  /** Sends what matters only now. */
  tell(message: ToPanel): void {
    if (this.page) append(this.unsent, message);
    this.send();
  }

  async focus(mention?: string): Promise<void> {
    await vscode.commands.executeCommand("aiserve.chat.focus");
    if (this.page) this.tell({ type: "focus", mention });
    else this.early.push({ type: "focus", mention });
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand("aiserve.chat.focus", { preserveFocus: true });
  }

  private send(): void {
    if (!this.page || this.unsent.length === 0 || this.undrawn >= maxUndrawn) return;
    this.undrawn++;
    void this.page.postMessage(this.unsent.splice(0));
  }
}

/** Joins text to the text before it. */
function append(list: ToPanel[], next: ToPanel): void {
  const last = list.at(-1);
  if (last?.type === "event" && next.type === "event" && (next.event.type === "text" || next.event.type === "reasoning") && last.event.type === next.event.type) {
    list[list.length - 1] = { ...next, event: { ...next.event, text: last.event.text + next.event.text } };
  } else {
    list.push(next);
  }
}
