// Draws Markdown as it arrives. Only the unfinished blocks are parsed again, and within them only
// the paragraphs, items and cells whose text has changed are drawn again.
import MarkdownIt, { type Token } from "markdown-it";
import { CodeBlock } from "./code";
import { checkMark, element, hasSelection, sanitised } from "./dom";
import { inline, taskOf } from "./inline";
import { linkAddresses } from "./links";
import { continueAt, inPieces, startOf } from "./lists";

// A link's definition comes after the text that uses it has been drawn, so it counts only at the end, and stays in view.
const blocks = new MarkdownIt().disable(["inline", "linkify", "reference"]);

const linkDefinition = /^ {0,3}\[[^\]\n]+\]:/m;
const blocksInSection = 12;
const linesOfLongCode = 30;
const drawnText = new WeakMap<Element, string>();
const codeBlocks = new WeakMap<Element, CodeBlock>();

export class Markdown {
  readonly element = element("div", "markdown");
  private unfinished = "";
  /** The number that it starts at, if it is the rest of a list. */
  private listStart?: number;
  /** The lines that were cut out of it, if it starts with a long block of code. */
  private earlierCode = "";
  private finishedBlocks = 0;
  private sections = 0;

  constructor(private readonly root: string) {}

  append(text: string): void {
    this.unfinished += text;
    const parsed = blocks.parse(this.unfinished, {});
    if (parsed[0] && this.listStart !== undefined) continueAt(parsed[0], this.listStart);
    if (parsed[0]) parsed[0].content = this.earlierCode + parsed[0].content;
    const tokens = inPieces(parsed);
    this.draw(tokens);

    // A short last block may yet turn out to belong to the one before it, as "2" does in a list.
    const starts = tokens.filter((token) => token.level === 0 && token.map);
    const [first, last] = [starts.at(-2), starts.at(-1)];
    const lines = last ? this.linesOf(last).length : 0;
    if (last?.type === "fence" && lines > linesOfLongCode) this.keepEndOfCode(last, starts.length - 1);
    else if (last && lines > 2 && starts.length > 1) this.keepFrom(last, starts.length - 1);
    else if (first && starts.length > 2) this.keepFrom(first, starts.length - 2);
    // Moving them would take away what the user has selected.
    if (this.finishedBlocks - this.sections >= blocksInSection && !hasSelection()) this.gather();
  }

  /** Draws the links such as [text][name], given the whole text. */
  linkReferences(whole: string): void {
    if (!linkDefinition.test(whole)) return;
    const definitions = {};
    inline.parse(whole, definitions);
    for (const parent of this.element.querySelectorAll("p, h1, h2, h3, h4, h5, h6, th, td")) {
      const text = drawnText.get(parent);
      if (text?.includes("[")) this.drawInline(parent, text, definitions);
    }
  }

  /** The lines from the start of a block to the end of the text. */
  private linesOf(block: Token): string[] {
    return this.unfinished.split(/(?<=\n|\r(?!\n))/).slice(block.map?.[0]);
  }

  private keepFrom(block: Token, blocksBefore: number): void {
    this.unfinished = this.linesOf(block).join("");
    this.listStart = block.attrGet("class") ? startOf(block) : undefined;
    this.earlierCode = "";
    this.finishedBlocks += blocksBefore;
  }

  /** Keeps only the opening fence and the last lines, so that a new line costs the same however many came before. */
  private keepEndOfCode(block: Token, blocksBefore: number): void {
    const [fence = "", ...lines] = this.linesOf(block);
    const earlier = blocksBefore === 0 ? this.earlierCode : "";
    const finished = block.content.slice(earlier.length).split(/(?<=\n)/).slice(0, -1);
    this.keepFrom(block, blocksBefore);
    this.unfinished = `${fence.trimEnd()}\n${lines.slice(finished.length).join("")}`;
    this.earlierCode = earlier + finished.join("");
  }

  /** Puts finished blocks in a section, which costs nothing once it is off the screen. */
  private gather(): void {
    const finished = [...this.element.children].slice(this.sections, this.finishedBlocks);
    const section = element("section");
    finished[0]?.before(section);
    section.append(...finished);
    this.finishedBlocks = ++this.sections;
  }

  /** Walks the tokens and the elements side by side, and keeps each element that still fits. */
  private draw(tokens: Token[]): void {
    let parent: Element = this.element;
    let next = parent.children.item(this.finishedBlocks);
    const take = (tag: string): Element => {
      const taken = next?.localName === tag ? next : parent.insertBefore(document.createElement(tag), next);
      next = taken.nextElementSibling;
      return taken;
    };
    const dropRest = () => {
      while (next?.nextElementSibling) next.nextElementSibling.remove();
      next?.remove();
    };

    for (const token of tokens) {
      if (token.nesting === 1) {
        parent = take(token.tag);
        next = parent.firstElementChild;
        setAttributes(parent, token);
      } else if (token.nesting === -1) {
        dropRest();
        next = parent.nextElementSibling;
        parent = parent.parentElement ?? this.element;
      } else if (token.type === "inline") {
        if (drawnText.get(parent) !== token.content) this.drawInline(parent, token.content);
        next = null;
      } else if (token.tag === "code") {
        const figure = take("figure");
        const block = codeBlocks.get(figure) ?? new CodeBlock(figure);
        codeBlocks.set(figure, block);
        block.update(token.info.trim().split(/[\s:]/)[0] ?? "", token.content);
      } else if (token.type === "hr") {
        take("hr");
      }
    }
    dropRest();
  }

  private drawInline(parent: Element, text: string, definitions = {}): void {
    drawnText.set(parent, text);
    const task = parent.matches("li > p:first-child") ? taskOf(text) : undefined;
    parent.replaceChildren(linkAddresses(sanitised(inline.renderInline(task?.text ?? text, definitions)), this.root));
    if (task) parent.prepend(checkMark(task.done));
  }
}

function setAttributes(target: Element, token: Token): void {
  if (target instanceof HTMLOListElement) target.start = startOf(token);
  if (target.matches("ol, ul")) target.className = String(token.attrGet("class") ?? "");
  if (target instanceof HTMLTableCellElement) target.style.textAlign = String(token.attrGet("style") ?? "").replace("text-align:", "");
}
