// Highlighted code, and the buttons on a block of it.
import highlighter from "highlight.js/lib/common";
import { button, copyButton, element, iconButton, sanitised } from "./dom";
import { host } from "./host";

const shells = ["sh", "bash", "shell", "zsh", "console"];

// Long code is highlighted in pieces, so that a new line costs the same however many came before.
// A piece ends before an unindented line that follows an empty one, which is seldom inside a string.
// If it is, the next piece is highlighted behind the line that opened the string.
const piece = /(?:[^\n]*\n){15,40}?\n(?=\S)|(?:[^\n]*\n){40}|[^]+/g;
const maxHighlighted = 20_000;

export class Code {
  readonly element = element("pre", { tabIndex: 0 });
  private readonly pieces: Piece[] = [];

  update(language: string, code: string): this {
    // New text can move only the last cut, so the pieces before it are not searched again.
    const settled = this.pieces.slice(0, -2).map((each) => each.text);
    const start = settled.join("");
    const texts = code.startsWith(start) ? [...settled, ...(code.slice(start.length).match(piece) ?? [])] : (code.match(piece) ?? []);
    for (const gone of this.pieces.splice(texts.length)) gone.element.remove();
    for (const [i, text] of texts.entries()) (this.pieces[i] ??= new Piece(this.element)).update(language, text, this.pieces[i - 1]?.leftOpen ?? "");
    return this;
  }
}

/** Draws only the lines whose markup has changed, which while an answer streams is the last one. */
class Piece {
  readonly element = element("code");
  text = "";
  /** The line that began a string or comment which goes on after this piece. */
  leftOpen = "";
  private opening = "";
  private language = "";
  private lines: string[] = [];

  constructor(parent: Element) {
    parent.append(this.element);
  }

  update(language: string, text: string, opening: string): void {
    if (text === this.text && language === this.language && opening === this.opening) return;
    const plain = !highlighter.getLanguage(language) || opening.length + text.length > maxHighlighted;
    const html = highlighter.highlight(opening + text, { language: plain ? "plaintext" : language }).value;
    const lines = splitLines(opening ? withoutFirstLine(html) : html);
    this.leftOpen = /\n(?:<\/span>)+$/.test(html.slice(-100)) ? firstLineOfLast(opening + text, html) : "";
    let kept = 0;
    while (kept < lines.length && lines[kept] === this.lines[kept]) kept++;
    while (this.element.childElementCount > kept) this.element.lastElementChild?.remove();
    this.element.append(sanitised(lines.slice(kept).map((line) => `<span>${line}</span>`).join("")));
    [this.language, this.text, this.opening, this.lines] = [language, text, opening, lines];
  }
}

/** Takes the first line's text out of highlighted markup, and leaves its spans. */
function withoutFirstLine(html: string): string {
  return html.replace(/^[^\n]*\n/, (line) => line.match(/<[^>]*>/g)?.join("") ?? "");
}

/** The line of code on which the last span of its markup begins. */
function firstLineOfLast(code: string, html: string): string {
  const breaks = splitLines(html).at(-1)?.match(/\n/g)?.length ?? 1;
  return code.split(/(?<=\n)/).at(-breaks) ?? "";
}

/** Cuts highlighted markup after each line break that is in no span. */
function splitLines(html: string): string[] {
  const lines = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of html.matchAll(/<\/?span|\n/g)) {
    if (token !== "\n") depth += token === "<span" ? 1 : -1;
    else if (depth === 0) lines.push(html.slice(start, (start = index + 1)));
  }
  return start < html.length ? [...lines, html.slice(start)] : lines;
}

export function diffView(diff: string): HTMLElement {
  return new Code().update("diff", diff).element;
}

export class CodeBlock {
  private readonly code = new Code();
  private readonly label = element("span", "grow");
  private readonly run = button("Run", () => this.send("/run"), "icon");
  private language = "";
  private text = "";

  constructor(figure: Element) {
    const copy = copyButton("Copy code", () => this.text);
    const insert = iconButton("insert", "Insert at the cursor", () => host.postMessage({ type: "insert", text: this.text }));
    const apply = button("Apply", () => this.send("/apply"), "icon");
    figure.append(element("figcaption", "row", this.label, this.run, apply, insert, copy), this.code.element);
  }

  update(language: string, code: string): void {
    if (language !== this.language) this.label.textContent = language;
    [this.language, this.text] = [language, code.replace(/\n$/, "")];
    this.run.hidden = !shells.includes(language) && !language.includes("sql");
    this.code.update(language, code);
  }

  private send(command: "/apply" | "/run"): void {
    host.postMessage({ type: "block", command, language: this.language, code: this.text });
  }
}
