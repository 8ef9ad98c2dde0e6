// Shows a proposed edit in the editor's diff view, and collects a verdict on each hunk.
import * as path from "node:path";
import * as vscode from "vscode";
import type { FileState, Verdict } from "./messages";
import type { Hunks, ProposedFile, Side } from "./protocol";

export const scheme = "aiserve-proposal";

const stillTyping = 1500;

type File = ProposedFile & FileState & { uris: Record<Side, vscode.Uri> };

interface Listener {
  changed(files: FileState[]): void;
  /** Called once, with the accepted hunks if there are any. */
  decided(hunks?: Hunks): Promise<void>;
}

export class Review implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly textChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChange = this.textChanged.event;
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  private typedAt = 0;
  private files: File[] = [];
  private listener?: Listener;
  private opening?: Thenable<unknown>;

  async begin(files: ProposedFile[], takeFocus: boolean, listener: Listener): Promise<void> {
    const began = Date.now();
    this.files = files.map((file) => {
      const uri = (side: Side) => vscode.Uri.from({ scheme, path: `/${file.path}`, query: `${side}-${began}` });
      return { ...file, verdicts: file.hunks.map(() => null), uris: { before: uri("before"), after: uri("after") } };
    });
    this.listener = listener;
    this.report();
    void vscode.commands.executeCommand("setContext", "aiserve.reviewing", true);
    // Keys that were meant for a file must not go to the diff. The panel has a link to it.
    if (began - this.typedAt > stillTyping) await this.show(0, !takeFocus);
  }

  noteTyping({ kind, selections }: vscode.TextEditorSelectionChangeEvent): void {
    if (kind === vscode.TextEditorSelectionChangeKind.Keyboard && selections[0]?.isEmpty) this.typedAt = Date.now();
  }

  async close(): Promise<void> {
    this.files = [];
    this.listener = undefined;
    void vscode.commands.executeCommand("setContext", "aiserve.reviewing", false);
    await this.opening;
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === scheme), true);
  }

  async show(index: number, preserveFocus = false): Promise<void> {
    const file = this.files[index];
    if (!file) return;
    const title = `${path.posix.basename(file.path)} (${file.creates ? "new file" : "proposed"})`;
    // A preview would take the place of the user's own preview tab.
    const options = { preview: false, preserveFocus, selection: lineAt(compose(file, "after").starts[file.verdicts.indexOf(null)]) };
    this.opening = vscode.commands.executeCommand("vscode.diff", file.uris.before, file.uris.after, title, options);
    await this.opening;
  }

  /** Decides the hunks that are still open: of one file, or of all. */
  async decideRest(verdict: Verdict, index?: number): Promise<void> {
    for (const file of this.files.filter((_, i) => index === undefined || i === index)) {
      file.verdicts = file.verdicts.map((given) => given ?? verdict);
    }
    await this.goOn(index);
  }

  async decideHunk(verdict: Verdict | null, index: number, hunk: number): Promise<void> {
    const file = this.files[index];
    if (!file) return;
    file.verdicts[hunk] = verdict;
    await this.goOn(index);
  }

  /** Decides the file in the active editor, or its open hunk nearest to the cursor. */
  async decideHere(verdict: Verdict, extent: "hunk" | "file", uri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    const found = uri && this.locate(uri);
    if (!found) return;
    if (extent === "file") return this.decideRest(verdict, found.index);
    const { file, side, index } = found;
    const line = vscode.window.activeTextEditor?.selection.active.line ?? 0;
    const distances = compose(file, side).starts.map((start, i) =>
      file.verdicts[i] ? Infinity : Math.max(0, start - line, line - start - (file.hunks[i]?.[side][1] ?? 0) + 1),
    );
    const nearest = Math.min(...distances);
    if (nearest < Infinity) await this.decideHunk(verdict, index, distances.indexOf(nearest));
  }

  /** A side gets its new text a moment after a verdict, which moves the hunk that the cursor was put on. */
  followText({ document }: vscode.TextDocumentChangeEvent): void {
    const found = document === vscode.window.activeTextEditor?.document ? this.locate(document.uri) : undefined;
    if (found?.side === "after") void this.show(found.index);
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
        new vscode.CodeLens(lineAt(line), { title, command: "aiserve.review.decide", arguments: [verdict, found.index, hunk] });
      const given = found.file.verdicts[hunk];
      if (given) return lens(`$(discard) ${given === "accept" ? "Accepted" : "Rejected"}: undo`, null);
      return [lens("$(check) Accept", "accept"), lens("$(close) Reject", "reject")];
    });
  }

  private locate(uri: vscode.Uri): { file: File; index: number; side: Side } | undefined {
    const side = uri.query.startsWith("before") ? "before" : "after";
    const index = this.files.findIndex((file) => file.uris[side].toString() === uri.toString());
    const file = this.files[index];
    return file && { file, index, side };
  }

  private report(): void {
    this.listener?.changed(this.files.map((file) => ({ path: file.path, verdicts: [...file.verdicts] })));
  }

  /** Moves to the next open hunk, or gives the decision when none is left. */
  private async goOn(index = 0): Promise<void> {
    this.report();
    const next = this.files[index]?.verdicts.includes(null) ? index : this.files.findIndex((file) => file.verdicts.includes(null));
    if (next < 0) {
      const hunks = Object.fromEntries(this.files.map((file) => [file.path, file.verdicts.flatMap((given, i) => (given === "accept" ? i : []))]));
      return this.listener?.decided(Object.values(hunks).flat().length > 0 ? hunks : undefined);
    }
    for (const uri of Object.values(this.files[index]?.uris ?? {})) this.textChanged.fire(uri);
    this.lensesChanged.fire();
    await this.show(next);
  }
}

function lineAt(line = 0): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

/** One side of the diff, and the line of each hunk in it. A hunk with a verdict is the same on both sides. */
function compose(file: File, side: Side): { text: string; starts: number[] } {
  const lines = { before: file.before.split(/(?<=\n)/), after: file.after.split(/(?<=\n)/) };
  let shown: string[] = [];
  let done = 0;
  const starts = file.hunks.map((hunk, i) => {
    const from = file.verdicts[i] ? ({ accept: "after", reject: "before" } as const)[file.verdicts[i]] : side;
    const [start, count] = hunk[from];
    shown = shown.concat(lines.before.slice(done, hunk.before[0]), lines[from].slice(start, start + count));
    done = hunk.before[0] + hunk.before[1];
    return shown.length - count;
  });
  return { text: shown.concat(lines.before.slice(done)).join(""), starts };
}
