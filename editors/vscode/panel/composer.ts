// Where the user writes a question, and chooses what goes with it.
import type { Choice } from "../src/protocol";
import { button, element, icon, iconButton, isComposing } from "./dom";
import { loadDraft, saveDraft } from "./draft";
import { host } from "./host";
import { Images } from "./images";
import { Suggestions } from "./suggestions";
import type { Turn } from "./turn";

export class Composer {
  private readonly input = element("textarea", { ariaLabel: "Question", value: loadDraft() });
  private readonly suggestions = new Suggestions(this.input);
  private readonly images = new Images();
  private readonly placeName = element("span");
  private readonly place = element("button", { className: "chip", ariaPressed: "true", hidden: true }, icon("file-code"), this.placeName);
  private readonly model = button("", { type: "command", name: "chat.model" }, "link choice model");
  private readonly mode = button("", { type: "command", name: "chat.mode" }, "link choice");
  private readonly stop = iconButton("stop-circle", "Stop (Escape)", { type: "command", name: "chat.stop" });
  private readonly banner = element("div", { className: "row quiet editing", hidden: true });
  readonly element: HTMLElement;
  /** The approval that is waiting. */
  approval?: number;
  /** The approval that was waiting when the text was begun. Only such text can be a reason to refuse it. */
  private refuses?: number;
  private editing?: { turn: Turn; draft: string };
  /** Where the caret was when the user last left or pressed a shortcut. A mention belongs there, before all that was typed while it was on its way. */
  private mentionAt = this.input.value.length;

  constructor() {
    const attach = iconButton("attach", "Attach an image", () => this.images.choose());
    const send = iconButton("send", "Send (Enter)", () => void this.send());
    const box = element(
      "div",
      "box",
      element("div", "chips", this.place, this.images.element),
      // At each key, Chrome's autofill searches the whole page for the form and the label of a field that has none.
      element("form", {}, element("label", {}, element("span", "unseen", "Question"), this.input)),
      element("div", "row", this.mode, this.model, element("span", "grow"), attach, this.stop, send),
    );
    this.banner.append(element("span", "grow", "Replaces the dimmed messages"), button("Cancel", () => this.cancelEditing(), "link"));
    this.element = element("div", "composer", this.suggestions.element, this.banner, box);
    this.place.title = "Send the code at the cursor with the question";
    this.place.onclick = () => (this.place.ariaPressed = String(this.place.ariaPressed !== "true"));
    this.input.onkeydown = (event) => this.press(event);
    document.addEventListener("keydown", (event) => this.pressAnywhere(event));
    window.addEventListener("blur", () => (this.mentionAt = this.input.selectionStart));
    this.input.onbeforeinput = () => {
      const { value, selectionStart, selectionEnd } = this.input;
      if (selectionEnd - selectionStart === value.length) this.refuses = this.approval;
    };
    this.input.oninput = () => saveDraft(this.unsent);
    this.input.onpaste = (event) => {
      // Office programs copy a picture of the text beside it.
      if (!event.clipboardData?.getData("text/plain")) this.images.add(event.clipboardData?.files);
    };
    document.body.ondragover = (event) => event.preventDefault();
    document.body.ondrop = (event) => {
      if (event.dataTransfer?.files.length) event.preventDefault();
      this.images.add(event.dataTransfer?.files);
    };
    this.setBusy(false);
    this.setChoice({});
  }

  focus(mention?: string): void {
    if (mention) this.insert(mention);
    this.input.focus();
  }

  /** Adds a mention, and what the user has typed before the page had the keyboard. */
  insert(mention?: string, typed = ""): void {
    const { value, selectionEnd } = this.input;
    const at = Math.min(this.mentionAt, value.length);
    const before = value.slice(0, at);
    const start = (mention ? `${before.replace(/(?<=\S)$/, " ")}${mention} ` : before) + typed;
    this.write(start + value.slice(at));
    const caret = start.length + Math.max(selectionEnd - at, 0);
    this.input.setSelectionRange(caret, caret);
  }

  setBusy(busy: boolean): void {
    if (this.stop.hidden !== busy) return;
    this.stop.hidden = !busy;
    this.input.placeholder = busy ? "Steer the answer, or Escape to stop" : "Ask, @mention or /command";
  }

  setChoice({ model, mode }: Choice): void {
    showChoice(this.model, "Model", model);
    showChoice(this.mode, "Mode", mode);
  }

  setPlace(label?: string): void {
    this.place.hidden = !label;
    this.placeName.textContent = label ?? "";
  }

  /** Takes up an earlier question. One that the server never stored replaces nothing. */
  edit(turn: Turn): void {
    this.endEditing();
    this.editing = { turn, draft: this.input.value };
    this.markEditing(true);
    this.write(turn.text);
    this.images.addEarlier(turn.images);
    this.focus();
  }

  /** Brings back the draft. A question that was changed and not sent stays below it. */
  endEditing(): void {
    if (!this.editing) return;
    const { unsent } = this;
    this.markEditing(false);
    this.editing = undefined;
    this.write(unsent);
    this.images.removeEarlier();
  }

  private cancelEditing(): void {
    this.write("");
    this.endEditing();
  }

  /** All that the user has written and not sent, including a draft that has made way for an earlier question. */
  private get unsent(): string {
    const { value } = this.input;
    if (!this.editing) return value;
    return [this.editing.draft, value !== this.editing.turn.text && value].filter(Boolean).join("\n");
  }

  private markEditing(editing: boolean): void {
    const replaces = editing && this.editing?.turn.id !== undefined;
    this.editing?.turn.element.classList.toggle("replaced", replaces);
    this.element.classList.toggle("replacing", replaces);
    this.banner.hidden = !replaces;
  }

  private write(text: string): void {
    this.input.value = text;
    this.mentionAt = text.length;
    this.suggestions.close();
    saveDraft(this.unsent);
  }

  private press(event: KeyboardEvent): void {
    if (isComposing(event) || event.shiftKey) return;
    if (this.suggestions.press(event.key)) {
      event.preventDefault();
    } else if (event.key === "Enter") {
      event.preventDefault();
      void this.send();
    }
  }

  /** Escape works anywhere in the panel, and typing that is in no field goes to the question. */
  private pressAnywhere(event: KeyboardEvent): void {
    if (event.altKey) this.mentionAt = this.input.selectionStart;
    if (event.defaultPrevented || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape" && this.editing) this.cancelEditing();
    else if (event.key === "Escape") this.stop.click();
    else if (/^\S$/u.test(event.key) && !(event.target as Element).matches("input, select")) this.input.focus();
  }

  async send(): Promise<void> {
    const text = this.input.value.trim();
    this.focus();
    if (!text) return;
    const from = this.editing?.turn.id;
    const unstored = this.editing?.turn.failed && from === undefined ? this.editing.turn.key : undefined;
    const images = this.images.take();
    const { refuses } = this;
    this.refuses = undefined;
    this.write("");
    this.endEditing();
    // An edited question is about the code that it was first asked about.
    const withPlace = this.place.ariaPressed === "true" && from === undefined;
    host.postMessage({ type: "send", text, from, unstored, refuses, withPlace, images: await images });
  }
}

function showChoice(target: HTMLElement, what: string, name?: string): void {
  const label = `${what}: ${name ?? "none"}`;
  if (target.title === label) return; // To draw it anew would lose a click that is under way.
  target.replaceChildren(element("span", {}, name ?? what), icon("chevron-down"));
  target.title = target.ariaLabel = label;
}
