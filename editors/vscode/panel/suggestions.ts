// Completes /commands and @mentions in the question, from what the server offers.
import type { Completion } from "../src/protocol";
import { element, icon } from "./dom";
import { host } from "./host";

const lastWord = /^\/\S*$|(?<![^\s(])@\S*$/;
const icons = { command: "terminal", keyword: "symbol-keyword", file: "file", folder: "folder", symbol: "symbol-method" };

export class Suggestions {
  readonly element = element("ul", { id: "suggestions", role: "listbox", ariaLabel: "Suggestions", hidden: true });
  private items: Completion[] = [];
  private active = 0;
  private asked?: string;

  constructor(private readonly input: HTMLTextAreaElement) {
    input.setAttribute("aria-controls", this.element.id);
    input.ariaAutoComplete = "list";
    input.addEventListener("input", () => this.ask());
    input.addEventListener("blur", () => this.close());
    input.addEventListener("click", () => this.close());
  }

  offer(text: string, items: Completion[]): void {
    if (text !== this.asked) return;
    this.items = items;
    this.element.hidden = items.length === 0;
    this.element.replaceChildren(...items.map((item, i) => this.optionOf(item, i)));
    this.activate(0);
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
    this.offer((this.asked = ""), []);
    this.asked = undefined;
  }

  private get typed(): string {
    return this.input.value.slice(0, this.input.selectionStart);
  }

  private get word(): string {
    return lastWord.exec(this.typed)?.[0] ?? "";
  }

  /** A word that is typed out, or has left the list behind, is sent as it is. */
  private completes(item: Completion): boolean {
    return item.text !== this.word && item.text.toLowerCase().includes(this.word.slice(1).toLowerCase());
  }

  private ask(): void {
    if (this.word) host.postMessage({ type: "complete", text: (this.asked = this.typed) });
    else if (this.asked) this.close();
  }

  private accept({ text, kind }: Completion): void {
    const end = this.input.selectionStart;
    this.input.setRangeText(kind === "folder" ? text : `${text} `, end - this.word.length, end, "end");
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
