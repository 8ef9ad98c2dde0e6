// Shows a proposal in the editor's diff view, and takes verdicts there. The diff gets the keyboard only when the user asks for it.
import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";
import { freeColumn } from "./editor";
import { doubleClickTime, type Verdict } from "./messages";
import type { Panel } from "./panel";
import { compose, type File, type Origin, type Proposal } from "./proposal";
import type { Side } from "./protocol";

export const scheme = "aiserve-proposal";

export class Review implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly textChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChange = this.textChanged.event;
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  private proposal?: Proposal;
  /** Is part of each address, since VS Code keeps the text of a closed document for a while. */
  private id = "";
  private shown?: File;
  private shownAt = 0;
  /** Whether the user's file gets the keyboard when the diffs close. */
  private returnToFile = false;
  private opening?: Thenable<unknown>;

  constructor(private readonly panel: Panel) {}

  /** Shows a proposal in place of the one before. With none it only closes the diffs. */
  async present(proposal?: Proposal): Promise<void> {
    this.proposal = proposal;
    this.id = randomUUID();
    const preserveFocus = !this.returnToFile;
    this.returnToFile = false;
    this.updateKeys();
    await this.opening;
    await vscode.window.tabGroups.close(tabs().filter((tab) => !proposedIn(tab)?.query.endsWith(this.id)), preserveFocus);
    await this.show(proposal?.nextOpen() ?? 0, true);
  }

  /** Tells the keybindings where the diff is and where a review ends, so that they move the keyboard without waiting for this process. */
  updateKeys(): void {
    const { proposal } = this;
    const front = tabs().find((tab) => tab.isActive && this.locate(proposedIn(tab))?.file.verdicts.includes(null));
    const context = {
      reviewing: proposal !== undefined,
      reviewColumn: front?.group.viewColumn,
      reviewOrigin: this.couldBeRead() ? proposal?.origin : undefined,
      lastHunk: front !== undefined && proposal?.openHunks === 1,
    };
    for (const [name, value] of Object.entries(context)) void vscode.commands.executeCommand("setContext", `aiserve.${name}`, value);
  }

  /** Gives the last verdicts, for a keybinding that has already taken the keyboard back to where the user asked. */
  async finish(verdict: Verdict, extent: "hunk" | "all"): Promise<void> {
    const { proposal } = this;
    if (!proposal) return;
    // The keybinding may have gone by an older state.
    if (!this.couldBeRead() || (extent === "hunk" && proposal.openHunks > 1)) return this.show(proposal.nextOpen(), true);
    proposal.decideRest(verdict);
    this.returnToFile = proposal.origin === "editor";
    await proposal.conclude();
  }

  /** Gives the keyboard to the diff of a file, by default the first that is still open. */
  async focus(index = this.proposal?.nextOpen() ?? 0): Promise<void> {
    await this.show(index, false);
  }

  /** Decides the open hunks of one file, or of all, from the panel. The keyboard stays there. */
  async decideFromPanel(verdict: Verdict, index?: number): Promise<void> {
    await this.decide(index, "panel", (proposal) => proposal.decideRest(verdict, index));
  }

  async decideAll(verdict: Verdict): Promise<void> {
    if (this.couldBeRead()) await this.decide(0, "editor", (proposal) => proposal.decideRest(verdict));
  }

  async decideFile(verdict: Verdict, uri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    const index = this.locate(uri)?.index;
    if (index !== undefined && this.couldBeRead()) await this.decide(index, "editor", (proposal) => proposal.decideRest(verdict, index));
  }

  async decideHunk(verdict: Verdict | null, uri: vscode.Uri, hunk: number): Promise<void> {
    const index = this.locate(uri)?.index;
    if (index !== undefined && this.couldBeRead()) await this.decide(index, "editor", (proposal) => proposal.decideHunk(verdict, index, hunk));
  }

  /** Decides the open hunk that is nearest to the cursor. */
  async decideNearest(verdict: Verdict): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const found = this.locate(editor?.document.uri);
    if (!editor || !found) return;
    const { file, side } = found;
    const { line } = editor.selection.active;
    const distances = compose(file, side).starts.map((start, i) =>
      file.verdicts[i] ? Infinity : Math.max(0, start - line, line - start - (file.hunks[i]?.[side][1] ?? 0) + 1),
    );
    const nearest = Math.min(...distances);
    if (nearest < Infinity) await this.decideHunk(verdict, editor.document.uri, distances.indexOf(nearest));
  }

  /** A side gets its new text a moment after a verdict, which moves the hunk that the cursor was put on. */
  followText({ document }: vscode.TextDocumentChangeEvent): void {
    const found = document === vscode.window.activeTextEditor?.document ? this.locate(document.uri) : undefined;
    if (found?.side === "after") void this.show(found.index, true);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const found = this.locate(uri);
    return found ? compose(found.file, found.side).text : "";
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const found = this.locate(uri);
    if (found?.side !== "after") return [];
    return compose(found.file, "after").starts.flatMap((line, hunk) => {
      const lens = (title: string, verdict: Verdict | null) =>
        new vscode.CodeLens(lineAt(line), { title, command: "aiserve.review.decide", arguments: [verdict, uri, hunk] });
      const given = found.file.verdicts[hunk];
      if (given) return lens(`$(discard) ${given === "accept" ? "Accepted" : "Rejected"}: undo`, null);
      return [lens("$(check) Accept", "accept"), lens("$(close) Reject", "reject")];
    });
  }

  /** A verdict that comes as soon as a file is shown is the second half of a double click on the file before. */
  private couldBeRead(): boolean {
    return Date.now() - this.shownAt > doubleClickTime;
  }

  /** Gives verdicts, and moves on to the next open hunk or ends the review. */
  private async decide(index = 0, from: Origin, give: (proposal: Proposal) => void): Promise<void> {
    const { proposal } = this;
    const file = proposal?.files[index];
    if (!proposal || !file) return;
    give(proposal);
    if (proposal.nextOpen() < 0) {
      // This comes before the diff closes, so that the file below it never gets keys that are meant for the panel.
      if (from === "editor" && proposal.origin === "panel") await this.panel.focus();
      this.returnToFile = from === "editor" && proposal.origin === "editor";
      return proposal.conclude();
    }
    for (const side of ["before", "after"] as const) this.textChanged.fire(this.uri(file, side));
    this.lensesChanged.fire();
    await this.show(proposal.nextOpen(index), from === "panel");
  }

  private async show(index: number, preserveFocus: boolean): Promise<void> {
    const file = this.proposal?.files[index];
    if (!file) return;
    if (file !== this.shown) {
      [this.shown, this.shownAt] = [file, Date.now()];
      setTimeout(() => this.updateKeys(), doubleClickTime + 10); // A timer may be a little early.
    }
    this.updateKeys();
    const title = `${path.posix.basename(file.path)} (${file.creates ? "new file" : "proposed"})`;
    const selection = lineAt(compose(file, "after").starts[file.verdicts.indexOf(null)]);
    const viewColumn = tabs()[0]?.group.viewColumn ?? freeColumn(this.panel.hasKeyboard);
    // A preview would take the place of the user's own preview tab.
    const options = { preview: false, preserveFocus, viewColumn, selection };
    this.opening = vscode.commands.executeCommand("vscode.diff", this.uri(file, "before"), this.uri(file, "after"), title, options);
    await this.opening;
  }

  private uri(file: File, side: Side): vscode.Uri {
    return vscode.Uri.from({ scheme, path: `/${file.path}`, query: `${side}-${this.id}` });
  }

  private locate(uri?: vscode.Uri): { file: File; index: number; side: Side } | undefined {
    const side = uri?.query.startsWith("before") ? "before" : "after";
    const files = this.proposal?.files ?? [];
    const index = files.findIndex((file) => this.uri(file, side).toString() === uri?.toString());
    const file = files[index];
    return file && { file, index, side };
  }
}

function proposedIn({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === scheme ? input.modified : undefined;
}

function tabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(proposedIn);
}

function lineAt(line = 0): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}
