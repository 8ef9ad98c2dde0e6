// Reads the cursor and the problems from the editor, and takes the user to code.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Location, Range } from "vscode-languageclient";
import type { Diagnostic, Question } from "./protocol";

export const sourceSchemes = ["file", "untitled"];
const maxDiagnostics = 1000;

function sourceEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((editor) => editor && sourceSchemes.includes(editor.document.uri.scheme));
}

function plain({ start, end }: vscode.Range): Range {
  return { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
}

export function location(): Location | undefined {
  const editor = sourceEditor();
  return editor && { uri: editor.document.uri.toString(), range: plain(editor.selection) };
}

/** The text of an open document. */
export function textOf(uri?: string): string | undefined {
  return opened(uri)?.getText();
}

function opened(uri?: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
}

/** A location for a question that may have to wait. With the text that it refers to, the server follows later edits. */
export function anchor(at = location()): Pick<Question, "location" | "locationText"> {
  return { location: at, locationText: textOf(at?.uri) };
}

/** Reports whether the file on disk now has the buffer's text. A buffer that has moved on from the given version is not saved. */
export async function save(uri: vscode.Uri, version?: number): Promise<boolean> {
  const document = opened(uri.toString());
  if (version !== undefined && version !== document?.version) return false;
  return !document?.isDirty || document.save();
}

/** Where to open something unasked. An editor that is covered loses the keyboard, so that is beside any that may have it. */
export function freeColumn(panelHasKeyboard: boolean): vscode.ViewColumn {
  return panelHasKeyboard || !vscode.window.tabGroups.activeTabGroup.activeTab ? vscode.ViewColumn.Active : vscode.ViewColumn.Beside;
}

/** What the Problems view lists, with this document's first. */
export function diagnostics(first?: string): Diagnostic[] {
  return vscode.languages
    .getDiagnostics()
    .flatMap(([uri, problems]) => problems.map((problem) => ({ uri: uri.toString(), problem })))
    .filter(({ problem }) => problem.severity !== vscode.DiagnosticSeverity.Hint)
    .sort((a, b) => Number(b.uri === first) - Number(a.uri === first) || a.problem.severity - b.problem.severity)
    .slice(0, maxDiagnostics)
    .map(({ uri, problem }) => ({ uri, ...plainProblem(problem) }));
}

function plainProblem({ range, message, source }: vscode.Diagnostic): Omit<Diagnostic, "uri"> {
  return { range: plain(range), message, source };
}

/** The errors and warnings in some files, or in all that have been checked. */
export function reports(uris: readonly vscode.Uri[] = vscode.languages.getDiagnostics().map(([uri]) => uri)) {
  return uris.map((uri) => {
    const serious = vscode.languages.getDiagnostics(uri).filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
    return { uri: uri.toString(), diagnostics: serious.slice(0, maxDiagnostics).map(plainProblem) };
  });
}

function lines({ start, end }: vscode.Selection): string {
  const last = end.character === 0 ? end.line : end.line + 1;
  return last > start.line + 1 ? `${start.line + 1}-${last}` : `${start.line + 1}`;
}

/** The cursor or selection, as in cart.go:3-5. */
export function place(): string | undefined {
  const editor = sourceEditor();
  return editor && `${path.basename(editor.document.fileName)}:${lines(editor.selection)}`;
}

/** The selection as a mention, if one can name it. */
export function mention(): string | undefined {
  const editor = sourceEditor();
  if (!editor || editor.selection.isEmpty || !vscode.workspace.getWorkspaceFolder(editor.document.uri)) return undefined;
  const name = vscode.workspace.asRelativePath(editor.document.uri, false);
  return `@${/\s/.test(name) ? `"${name}"` : name}:${lines(editor.selection)}`;
}

export async function insert(text: string): Promise<void> {
  const editor = sourceEditor();
  // As a snippet it is indented to fit, and appendText escapes all that a snippet would expand.
  if (!(await editor?.insertSnippet(new vscode.SnippetString().appendText(text)))) {
    throw new Error("Put the cursor in a file that can be edited, then insert the code.");
  }
}

/** Selects lines, counted from 1, of a file that a turn names. */
export async function open(root: string, name: string, first: number, last: number): Promise<void> {
  const selection = new vscode.Range(Math.max(first - 1, 0), 0, Math.max(last - 1, 0), last > first ? Number.MAX_SAFE_INTEGER : 0);
  const uri = await find(root, name);
  if (uri) await vscode.window.showTextDocument(uri, { selection });
}

/** Opens a file of settings, which may not exist yet. */
export async function openSettingsFile(name: string): Promise<void> {
  const uri = vscode.Uri.file(name);
  if (!(await exists(uri))) await vscode.workspace.fs.writeFile(uri, new Uint8Array());
  await vscode.window.showTextDocument(uri);
}

function exists(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(Boolean, () => false);
}

async function find(root: string, name: string): Promise<vscode.Uri | undefined> {
  const untitled = vscode.workspace.textDocuments.find((document) => document.isUntitled && document.uri.toString(true) === name);
  if (untitled) return untitled.uri;
  const uri = vscode.Uri.file(path.resolve(root, name));
  const relative = path.relative(root, uri.fsPath);
  // The file that is open goes with the next question, so a model's link must not lead elsewhere.
  const outsideRoot = !root || relative.split(path.sep)[0] === ".." || path.isAbsolute(relative);
  if (outsideRoot && !vscode.workspace.getWorkspaceFolder(uri)) throw new Error(`${name} is outside the workspace.`);
  if (await exists(uri)) return uri;

  // Models often give only the end of a path.
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(vscode.Uri.file(root), `**/${name}`), undefined, 50);
  if (found.length === 0) throw new Error(`The workspace has no file ${name}.`);
  const items = found.map((each) => ({ label: vscode.workspace.asRelativePath(each), uri: each }));
  return found.length === 1 ? found[0] : (await vscode.window.showQuickPick(items, { title: `Which ${name}?` }))?.uri;
}
