// The files in which an edit is only in the editor's buffer. That holds in every conversation, until each is saved or reverted.
import { existsSync, realpathSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Panel } from "./panel";

export class Unsaved {
  private readonly uris: Set<string>;

  constructor(
    private readonly panel: Panel,
    private readonly memory: vscode.Memento,
  ) {
    // After a reload, a tab that is not in front has no document yet.
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const dirty = tabs.flatMap(({ input, isDirty }) => (isDirty && input instanceof vscode.TabInputText ? input.uri.toString() : []));
    this.uris = new Set(memory.get<string[]>("unsaved", []).filter((uri) => dirty.includes(uri)));
  }

  /** Takes the paths that a turn names. */
  add(root: string, names: string[]): void {
    const files = names.map((name) => realPath(path.resolve(root, name)));
    for (const { uri, isUntitled } of vscode.workspace.textDocuments.filter((document) => document.isDirty)) {
      if (isUntitled ? names.includes(uri.toString(true)) : files.includes(realPath(uri.fsPath))) this.uris.add(uri.toString());
    }
    this.show();
  }

  follow(document: vscode.TextDocument): void {
    if ((document.isClosed || !document.isDirty) && this.uris.delete(document.uri.toString())) this.show();
  }

  async save(): Promise<void> {
    for (const uri of [...this.uris]) {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
      if (document.isDirty && !(await document.save())) throw new Error(`${nameOf(uri)} could not be saved.`);
      this.follow(document);
    }
  }

  show(): void {
    void this.memory.update("unsaved", [...this.uris]);
    this.panel.tell({ type: "unsaved", names: [...this.uris].map(nameOf) });
  }
}

function nameOf(uri: string): string {
  return vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
}

function realPath(file: string): string {
  return existsSync(file) ? realpathSync(file) : file;
}
