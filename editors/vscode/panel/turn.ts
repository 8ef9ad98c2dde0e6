// Draws one question and all that follows from it. Stored turns and live ones have the same events.
import type { FileState } from "../src/messages";
import type { Event, Failure, Finish, Slice } from "../src/protocol";
import { ApprovalCard } from "./approval";
import { diffView } from "./code";
import { copyButton, element, fold, icon, iconButton, subject } from "./dom";
import { fileLink } from "./links";
import type { Offers } from "./offers";
import { problem } from "./problem";
import { Steps } from "./steps";
import { Stopwatch } from "./stopwatch";
import { Stream } from "./stream";

/** The id or the fences in a command that a button has sent mean nothing to a reader. */
const offerId = /(?<=^\/(?:undo turn|apply proposal)) \w+$/;
const fencedBlock = /(?<=^\/(?:run|apply)\n)(`{3,}).*\n([^]*)\n\1$/;

function readable(question: string): string {
  return question.replace(offerId, "").replace(fencedBlock, "$2");
}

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
  images: string[] = [];
  ended = false;
  failed = false;
  private root: string;
  private slices: Slice[] = [];
  private readonly question: HTMLElement;
  private readonly attached = element("span", "images");
  private readonly context = element("div");
  private readonly body = element("div", "body");
  private readonly steering = element("div", "quiet steering");
  private readonly usage = element("span", "quiet grow");
  private readonly activity = element("span", {}, "Queued");
  private readonly stopwatch = new Stopwatch();
  private readonly working = element("div", "quiet row working", icon("loading codicon-modifier-spin"), this.activity, this.stopwatch.element);
  private readonly steps = new Steps((part) => this.add(part));
  private stream?: Stream;
  /** The stretches of the answer, between which stand steps and reasoning. */
  private readonly texts: Stream[] = [];
  private approval?: ApprovalCard;

  constructor(
    { text, images = [], id, root = "", key }: Start,
    private readonly offers: Offers,
    edit: (turn: Turn) => void,
  ) {
    [this.id, this.root, this.key, this.text] = [id, root, key, text];
    this.question = element("div", "words", readable(text));
    this.showImages(images);
    const header = element("header", {}, this.question, iconButton("edit", "Edit this message", () => edit(this)), this.attached);
    this.element = element("article", { ariaLabel: text.slice(0, 80) }, header, this.context, this.body, this.steps.todo, this.steering, this.working);
  }

  get answer(): string {
    return this.texts.map((stream) => stream.text).join("\n\n");
  }

  /** A live event has the time at which it came. */
  draw(event: Event, at?: number): void {
    switch (event.type) {
      case "start":
        this.root = event.root ?? this.root;
        this.activity.textContent = "Working";
        this.stopwatch.start(at);
        break;
      case "rewind":
        this.text = event.text;
        this.question.textContent = readable(event.text);
        break;
      case "context":
        this.id = event.turn ?? this.id;
        this.slices = event.slices ?? [];
        if (event.images) this.showImages(event.images);
        if (event.turn && /^\/\w+$/.test(this.text)) this.question.textContent = event.text ?? this.text; // says what a bare command was about
        this.context.replaceChildren(...(event.slices?.length ? [this.contextOf(event.slices, event.tokens ?? 0)] : []));
        break;
      case "text":
      case "reasoning":
        this.streamOf(event.type).append(event.text);
        break;
      case "tool":
        this.steps.update(event, at);
        break;
      case "output":
        this.steps.print(event.id, event.text, event.skipped);
        break;
      case "proposal":
      case "changes":
        this.add(this.offers.draw(event, this.root));
        break;
      case "open": // The extension shows the file.
        break;
      case "edit":
        this.add(fold("step", [icon("diff"), "Diff", subject(event.paths.join(", "))], () => diffView(event.diff)));
        break;
      case "approval":
        this.approval = new ApprovalCard(event);
        this.add(this.approval.element);
        this.working.hidden = true;
        break;
      case "notice":
        this.add(element("div", "quiet notice", icon("info"), element("div", {}, event.text)));
        if (event.retracts) this.retract(event.retracts.length);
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

  /** Shows the messages that wait for the model's next step. */
  showSteering(texts: string[]): void {
    this.steering.replaceChildren(...texts.map((text) => element("div", "notice", icon("account"), element("span", {}, `With the next step: ${text}`))));
  }

  /** Takes the approval away. What came of it follows as an event. */
  decided(): void {
    this.approval?.element.remove();
    this.working.hidden = false;
  }

  end(finish?: Finish, error?: Failure): void {
    this.decided();
    this.steering.remove();
    this.steps.end();
    [this.ended, this.failed] = [true, error !== undefined];
    // With neither, /retry would mean an earlier turn.
    const repeatable = this.id !== undefined || (this.key !== undefined && finish !== "stop");
    const again = repeatable ? ({ type: "retry", key: this.key } as const) : undefined;
    this.add(error && problem(error, again));
    const retry = again && !error?.actions?.includes("retry") && iconButton("refresh", "Retry", again);
    if (retry) retry.classList.add("retry");
    const copy = this.answer !== "" && copyButton("Copy the answer", () => this.answer);
    this.working.replaceWith(element("footer", "row", this.usage, retry, copy));
  }

  private add(part?: HTMLElement): void {
    this.stream?.end();
    this.stream = undefined;
    if (part) this.body.append(part);
  }

  private streamOf(type: Stream["type"]): Stream {
    if (this.stream?.type === type) return this.stream;
    const stream = this.newStream(type);
    this.add(stream.element);
    return (this.stream = stream);
  }

  private newStream(type: Stream["type"]): Stream {
    const stream = new Stream(type, this.root, this.slices.map((slice) => slice.path));
    if (type === "text") this.texts.push(stream);
    return stream;
  }

  /** Makes reasoning of this many characters at the end of the answer. */
  private retract(length: number): void {
    const last = this.texts.pop();
    if (!last) return;
    const cut = last.text.length - length;
    const drawn = (type: Stream["type"], text: string) => {
      const stream = this.newStream(type);
      stream.append(text);
      stream.end();
      return stream.element;
    };
    if (cut > 0) last.element.before(drawn("text", last.text.slice(0, cut)));
    last.element.replaceWith(drawn("reasoning", last.text.slice(-length)));
    if (cut < 0) this.retract(-cut);
  }

  private showImages(names: string[]): void {
    this.images = names;
    this.attached.replaceChildren(...names.map((name) => element("span", "chip", icon("file-media"), element("span", {}, name))));
  }

  private contextOf(slices: Slice[], tokens: number): HTMLElement {
    const summary = `${slices.length} ${slices.length > 1 ? "items" : "item"}, ${tokens ? `${tokens.toLocaleString("en")} tokens` : "sent earlier"}`;
    const draw = () => element("ul", {}, ...slices.map((slice) => this.itemOf(slice)));
    return fold("step context", [icon("references"), "Context", subject(summary)], draw);
  }

  private itemOf(slice: Slice): HTMLElement {
    const first = slice.line ?? slice.lines?.[0]?.[0] ?? 1;
    const last = slice.lines?.find(([from, to]) => from <= first && first <= to)?.[1] ?? first;
    const place = slice.path + (slice.lines?.length ? `:${first}` : "");
    const cost = element("span", { title: slice.earlier ? "Sent earlier" : "Tokens" }, slice.earlier ? "earlier" : String(slice.tokens));
    const name = slice.detail === "note" ? element("span", {}, slice.path) : fileLink(this.root, slice.path, first, last, slice.symbol ?? place);
    const facts = [slice.guess && "a guess", slice.symbol && place, slice.reason].filter(Boolean).join(" · ");
    return element("li", "row quiet", name, subject(facts), cost);
  }
}
