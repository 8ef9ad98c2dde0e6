// The files in which an edit is only in the editor's buffer. That holds in every conversation, until each is saved or reverted.
import { existsSync, realpathSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Panel } from "./panel";
import type { Server } from "./server";

export class Unsaved {
  private readonly uris = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly panel: Panel,
    private readonly memory: vscode.Memento,
  ) {}

  /** Takes up the last window's files that are still unsaved. A tab that is not in front tells that only once its document is loaded. */
  async restore(): Promise<void> {
    const loading = this.memory.get<string[]>("unsaved", []).map((uri) => vscode.workspace.openTextDocument(vscode.Uri.parse(uri)));
    for (const loaded of await Promise.allSettled(loading)) {
      if (loaded.status === "fulfilled" && loaded.value.isDirty) this.uris.add(loaded.value.uri.toString());
    }
    this.changed();
  }

  /** Takes the paths that a turn names. */
  add(root: string, names: string[]): void {
    const files = names.map((name) => realPath(path.resolve(root, name)));
    for (const { uri, isUntitled } of vscode.workspace.textDocuments.filter((document) => document.isDirty)) {
      if (isUntitled ? names.includes(uri.toString(true)) : files.includes(realPath(uri.fsPath))) this.uris.add(uri.toString());
    }
    this.changed();
  }

  follow(document: vscode.TextDocument): void {
    if ((document.isClosed || !document.isDirty) && this.uris.delete(document.uri.toString())) this.changed();
  }

  async save(): Promise<void> {
    for (const uri of [...this.uris]) {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
      if (document.isDirty && !(await document.save())) throw new Error(await this.whyNotSaved(uri));
      this.follow(document);
    }
  }

  show(): void {
    this.panel.tell({ type: "unsaved", names: [...this.uris].map(nameOf) });
  }

  private changed(): void {
    void this.memory.update("unsaved", [...this.uris]);
    this.show();
  }

  /** An extension cannot save over a newer file, so the user has to choose between VS Code's Compare and Overwrite. */
  private async whyNotSaved(uri: string): Promise<string> {
    const { merged } = await this.server.request("aiserve/merged", { textDocument: { uri } });
    const advice = merged
      ? "It has changed on disk, and the editor already holds that change, so Overwrite loses nothing."
      : "If VS Code says that the file is newer, choose Compare: Overwrite may erase a change on disk.";
    return `${nameOf(uri)} was not saved. ${advice}`;
  }
}

function nameOf(uri: string): string {
  return vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
}

function realPath(file: string): string {
  return existsSync(file) ? realpathSync(file) : file;
}
