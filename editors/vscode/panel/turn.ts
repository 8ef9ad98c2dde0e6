// Draws one question and all that follows from it. Stored turns and live ones have the same events.
import type { FileState } from "../src/messages";
import type { Event, Finish, Slice, ToolEvent } from "../src/protocol";
import { ApprovalCard } from "./approval";
import { Code } from "./code";
import { button, copyButton, element, fold, icon, iconButton } from "./dom";
import { fileLink } from "./links";
import { Markdown } from "./markdown";

interface Start {
  text: string;
  images?: string[];
  /** Of a stored turn. */
  id?: string;
  root?: string;
  /** Of a live one. */
  key?: string;
}

export class Turn {
  readonly element: HTMLElement;
  readonly key?: string;
  id?: string;
  text: string;
  answer = "";
  private root: string;
  private readonly question: HTMLElement;
  private readonly context = element("div");
  private readonly body = element("div", "body");
  private readonly usage = element("span", "quiet grow");
  private readonly working = element("div", "quiet row working", icon("loading codicon-modifier-spin"), "Working");
  private readonly steps = new Map<string, HTMLElement>();
  private stream?: { type: string; append(text: string): void };
  private approval?: ApprovalCard;

  constructor({ text, images = [], id, root = "", key }: Start, edit: (turn: Turn) => void) {
    [this.id, this.root, this.key, this.text] = [id, root, key, text];
    this.question = element("div", "words", text);
    const attached = images.map((name) => element("span", "chip", icon("file-media"), element("span", {}, name)));
    const header = element("header", {}, this.question, iconButton("edit", "Edit this message", () => edit(this)), ...attached);
    this.element = element("article", { ariaLabel: text.slice(0, 80) }, header, this.context, this.body, this.working);
  }

  draw(event: Event): void {
    switch (event.type) {
      case "start":
        this.root = event.root ?? "";
        break;
      case "rewind":
        this.question.textContent = this.text = event.text;
        break;
      case "context":
        this.id = event.turn ?? this.id;
        if (event.turn && /^\/\w+$/.test(this.text)) this.question.textContent = event.text ?? this.text; // says what a bare command was about
        this.context.replaceChildren(...(event.slices?.length ? [this.contextOf(event.slices, event.tokens ?? 0)] : []));
        break;
      case "text":
        this.answer += (this.answer && this.stream?.type !== "text" ? "\n\n" : "") + event.text;
        this.streamOf("text").append(event.text);
        break;
      case "reasoning":
        this.streamOf("reasoning").append(event.text);
        break;
      case "tool":
        this.drawTool(event);
        break;
      case "edit":
        this.add(fold("step", [icon("diff"), "Diff", subject(event.paths.join(", "))], () => new Code().update("diff", event.diff).element));
        break;
      case "approval":
        this.approval = new ApprovalCard(event);
        this.add(this.approval.element);
        this.working.hidden = true;
        break;
      case "notice":
        this.add(element("div", "quiet notice", icon("info"), element("span", {}, event.text)));
        break;
      case "steer":
        this.add(element("div", "notice", icon("account"), element("span", {}, event.text)));
        break;
      case "usage":
        this.usage.textContent = event.text;
    }
  }

  review(files: FileState[]): void {
    this.approval?.review(files);
  }

  /** Takes the approval away. What came of it follows as an event. */
  decided(): void {
    this.approval?.element.remove();
    this.working.hidden = false;
  }

  end(finish?: Finish, error?: string): void {
    this.decided();
    if (error) this.add(problem(error));
    const retry = iconButton("refresh", "Retry", { type: "retry", key: this.key });
    retry.classList.add("retry");
    const copy = this.answer !== "" && copyButton("Copy the answer", () => this.answer);
    this.working.replaceWith(element("footer", "row", this.usage, (this.id !== undefined || finish !== "stop") && retry, copy));
  }

  private add(part: HTMLElement): void {
    this.stream = undefined;
    this.body.append(part);
  }

  private streamOf(type: "text" | "reasoning"): NonNullable<Turn["stream"]> {
    if (this.stream?.type === type) return this.stream;
    const markdown = new Markdown(this.root);
    let held = "";
    const flush = () => {
      markdown.append(held);
      held = "";
      return markdown.element;
    };
    const folded = type === "reasoning" ? fold("step reasoning", [icon("lightbulb"), "Reasoning"], flush) : undefined;
    this.add(folded ?? markdown.element);
    const append = (text: string) => {
      held += text;
      if (markdown.element.parentElement) flush(); // reasoning is not drawn until it is unfolded
    };
    return (this.stream = { type, append });
  }

  private drawTool({ id, name, status, text, output }: ToolEvent): void {
    if (text !== undefined) {
      const step = element("div", "step", icon("tools"), name, subject(text));
      this.steps.set(id, step);
      this.add(step);
    } else if (status === "failed" || status === "refused") {
      this.steps.get(id)?.append(`(${status})`);
    }
    if (output !== undefined) {
      const last = output.trimEnd().split("\n").at(-1);
      this.add(fold("step", [icon("terminal"), "Output", subject(last)], () => new Code().update("", output).element));
    }
  }

  private contextOf(slices: Slice[], tokens: number): HTMLElement {
    const summary = `${slices.length} ${slices.length > 1 ? "items" : "item"}, ${tokens ? `${tokens.toLocaleString("en")} tokens` : "sent earlier"}`;
    const draw = () => element("ul", {}, ...slices.map((slice) => this.itemOf(slice)));
    return fold("step context", [icon("references"), "Context", subject(summary)], draw);
  }

  private itemOf(slice: Slice): HTMLElement {
    const [first, last] = slice.lines?.[0] ?? [1, 1];
    const place = slice.path + (slice.lines?.length ? `:${first}` : "");
    const cost = element("span", { title: slice.earlier ? "Sent earlier" : "Tokens" }, slice.earlier ? "earlier" : String(slice.tokens));
    const name = slice.detail === "note" ? element("span", {}, slice.path) : fileLink(this.root, slice.path, first, last, slice.symbol ?? place);
    const facts = [slice.guess && "a guess", slice.symbol && place, slice.reason].filter(Boolean).join(" · ");
    return element("li", "row quiet", name, subject(facts), cost);
  }
}

/** Text that is cut to fit its line, and whole in a tooltip. */
function subject(text = ""): HTMLElement {
  return element("span", { className: "subject", title: text }, text);
}

/** A failure, with the buttons that most often mend one. */
export function problem(text: string): HTMLElement {
  const mend = [
    button("Settings", { type: "command", name: "settings" }),
    button("Set a key", { type: "command", name: "setKey" }),
  ];
  return element("div", { className: "problem", role: "alert" }, element("p", {}, text), element("div", "buttons", ...mend));
}
