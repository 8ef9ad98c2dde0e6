// Completes /commands and @mentions in the question, from what the server offers.
import type { Completion } from "../src/protocol";
import { element, icon } from "./dom";
import { query } from "./host";

const completable = /^\/\S*$|@[^\n]*$/;
const icons = { command: "terminal", keyword: "symbol-keyword", file: "file", folder: "folder", symbol: "symbol-method" };

export class Suggestions {
  readonly element = element("ul", { id: "suggestions", role: "listbox", ariaLabel: "Suggestions", hidden: true });
  private items: Completion[] = [];
  private active = 0;
  private wordStart = 0;
  private asked?: string;

  constructor(private readonly input: HTMLTextAreaElement) {
    input.setAttribute("aria-controls", this.element.id);
    input.ariaAutoComplete = "list";
    input.addEventListener("input", () => void this.ask());
    input.addEventListener("blur", () => this.close());
    input.addEventListener("click", () => this.close());
  }

  /** Reports whether the key was meant for the list. */
  press(key: string): boolean {
    const item = this.items[this.active];
    if (!item) return false;
    if (key === "ArrowDown" || key === "ArrowUp") {
      this.activate((this.active + (key === "ArrowDown" ? 1 : this.items.length - 1)) % this.items.length);
    } else if (key === "Tab" || (key === "Enter" && this.completes(item))) {
      this.accept(item);
    } else if (["Escape", "Enter", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) {
      this.close();
      return key === "Escape";
    } else {
      return false;
    }
    return true;
  }

  close(): void {
    this.asked = undefined;
    this.show([]);
  }

  private get typed(): string {
    return this.input.value.slice(0, this.input.selectionStart);
  }

  /** The list may be a few keys behind the text, so the word is all that now follows its start. */
  private get word(): string {
    return this.typed.slice(this.wordStart);
  }

  /** A word that is typed out, or has left the list behind, is sent as it is, unless the user has moved to another item. */
  private completes(item: Completion): boolean {
    if (this.active > 0) return item.text !== this.word;
    const typedPart = this.word.replace(/^."?/, "").toLowerCase();
    return this.items.every(({ text }) => text !== this.word) && item.text.toLowerCase().includes(typedPart);
  }

  private async ask(): Promise<void> {
    const text = this.typed;
    if (!completable.test(text)) {
      if (this.asked) this.close();
      return;
    }
    this.asked = text;
    const found = await query("complete", text).catch(() => undefined); // A failure shows when the question is sent.
    if (text !== this.asked) return;
    this.wordStart = text.length - (found?.word.length ?? 0);
    this.show(found?.items ?? []);
  }

  private show(items: Completion[]): void {
    this.items = items;
    this.element.hidden = items.length === 0;
    this.element.replaceChildren(...items.map((item, i) => this.optionOf(item, i)));
    this.activate(0);
  }

  private accept({ text, kind }: Completion): void {
    const end = this.input.selectionStart;
    this.input.setRangeText(kind === "folder" ? text : `${text} `, this.wordStart, end, "end");
    this.close();
    this.input.dispatchEvent(new Event("input"));
  }

  private activate(index: number): void {
    this.active = index;
    for (const [i, option] of [...this.element.children].entries()) option.ariaSelected = String(i === index);
    const option = this.element.children.item(index);
    option?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  private optionOf(item: Completion, index: number): HTMLElement {
    const onmousedown = (event: Event) => {
      event.preventDefault(); // the question keeps the focus
      this.accept(item);
    };
    const properties = { id: `suggestion-${index}`, className: "row", role: "option", onmousedown };
    return element("li", properties, icon(icons[item.kind]), element("span", {}, item.text), element("span", "quiet grow", item.detail));
  }
}
