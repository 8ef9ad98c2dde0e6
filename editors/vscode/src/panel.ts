// Hosts the panel's page, and draws it again when VS Code has reloaded it.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { FromPanel, ToPanel } from "./messages";

export class Panel implements vscode.WebviewViewProvider {
  private readonly received = new vscode.EventEmitter<FromPanel>();
  readonly onMessage = this.received.event;
  private page?: vscode.Webview;
  private drawn: ToPanel[] = [];
  private early: ToPanel[] = [];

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
    webview.onDidReceiveMessage((message: FromPanel) => {
      if (message.type === "ready") {
        this.page = webview;
        for (const each of [...this.drawn, ...this.early.splice(0)]) this.tell(each);
      }
      this.received.fire(message);
    });
    view.onDidDispose(() => (this.page = undefined));
  }

  /** Sends a part of the conversation. */
  draw(message: ToPanel): void {
    if (message.type === "transcript") this.drawn = [];
    this.drawn.push(message);
    this.tell(message);
  }

  /** Sends what matters only now. */
  tell(message: ToPanel): void {
    void this.page?.postMessage(message);
  }

  async focus(mention?: string): Promise<void> {
    await vscode.commands.executeCommand("aiserve.chat.focus");
    if (this.page) this.tell({ type: "focus", mention });
    else this.early.push({ type: "focus", mention });
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand("aiserve.chat.focus", { preserveFocus: true });
  }
}
