// A turn's tool calls, each with its status, its time and its output, and the model's to-do list.
import type { ToolEvent } from "../src/protocol";
import { Code } from "./code";
import { checkMark, element, fold, icon, subject } from "./dom";
import { taskOf } from "./inline";
import { Stopwatch } from "./stopwatch";

/** A step is stopped if its turn has ended first. */
type Status = ToolEvent["status"] | "stopped";

const icons = { waiting: "watch", running: "loading codicon-modifier-spin", done: "check", failed: "error", refused: "circle-slash", stopped: "debug-stop" };
const maxLiveOutput = 8000;

export class Steps {
  /** Only the newest list is shown. */
  readonly todo = element("ul", { className: "todo", ariaLabel: "To-do list" });
  private readonly steps = new Map<string, Step>();

  constructor(private readonly add: (part: HTMLElement) => void) {}

  update({ id, name, status, text, output, seconds }: ToolEvent, at?: number): void {
    if (text !== undefined) {
      const step = new Step(name, text);
      this.steps.set(id, step);
      this.add(step.element);
    }
    const step = this.steps.get(id);
    step?.setStatus(status, at, seconds);
    if (name === "todo" && status === "done") {
      step?.element.remove();
      this.showTodo(output ?? "");
    } else if (output) {
      step?.setOutput(output);
    }
  }

  print(id: string, text: string, skipped?: number): void {
    this.steps.get(id)?.print(skipped ? `… ${skipped} lines left out\n${text}` : text);
  }

  end(): void {
    for (const step of this.steps.values()) if (step.unfinished) step.setStatus("stopped");
  }

  private showTodo(list: string): void {
    const tasks = list.split("\n").flatMap((line) => taskOf(line) ?? []);
    this.todo.replaceChildren(...tasks.map(({ done, text }) => element("li", {}, checkMark(done), text)));
  }
}

class Step {
  readonly element: HTMLElement;
  private readonly line: HTMLElement;
  private readonly word = element("span");
  private readonly stopwatch = new Stopwatch();
  private live?: HTMLElement;
  private status?: Status;

  constructor(name: string, text: string) {
    this.line = element("div", "step", icon("blank"), name, subject(text), element("span", "state", this.word, " ", this.stopwatch.element));
    this.element = element("div", "call", this.line);
  }

  get unfinished(): boolean {
    return this.status === "waiting" || this.status === "running";
  }

  setStatus(status: Status, at?: number, seconds = 0): void {
    if (status === this.status) return;
    this.status = this.line.dataset.status = status;
    this.line.firstElementChild?.replaceWith(icon(icons[status]));
    this.word.textContent = status;
    this.word.className = status === "done" || status === "running" ? "unseen" : ""; // Their icons say enough.
    if (this.unfinished) this.stopwatch.start(at);
    else this.stopwatch.stop(seconds);
  }

  /** Shows the end of what a running command has printed. */
  print(text: string): void {
    this.live ??= this.element.appendChild(element("pre", "live")).appendChild(element("code"));
    this.live.textContent = (this.live.textContent + text).slice(-maxLiveOutput);
  }

  setOutput(output: string): void {
    const last = output.trimEnd().split("\n").at(-1);
    this.element.replaceChildren(this.line, fold("step", ["Output", subject(last)], () => new Code().update("", output).element));
  }
}
