// Highlighted code, and the buttons on a block of it.
import highlighter from "highlight.js/lib/common";
import { button, copyButton, element, iconButton, sanitised } from "./dom";
import { host } from "./host";

const shells = ["sh", "bash", "shell", "zsh", "console"];

// Long code is highlighted in pieces, so that a new line costs the same however many came before.
// A piece ends before an unindented line that follows an empty one, which is seldom inside a string.
const piece = /(?:[^\n]*\n){30,120}?\n(?=\S)|(?:[^\n]*\n){120}|[^]+/g;
const maxHighlighted = 20_000;

export class Code {
  readonly element = element("pre", { tabIndex: 0 });
  private pieces: string[] = [];
  private language = "";

  update(language: string, code: string): this {
    const pieces = code.match(piece) ?? [];
    const kept = language === this.language ? pieces.findIndex((each, i) => each !== this.pieces[i]) : 0;
    const from = kept < 0 ? pieces.length : kept;
    while (this.element.childElementCount > from) this.element.lastElementChild?.remove();
    this.element.append(...pieces.slice(from).map((each) => element("code", {}, highlighted(language, each))));
    [this.pieces, this.language] = [pieces, language];
    return this;
  }
}

function highlighted(language: string, code: string): Node | string {
  if (!highlighter.getLanguage(language) || code.length > maxHighlighted) return code;
  return sanitised(`<span>${highlighter.highlight(code, { language }).value}</span>`);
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
