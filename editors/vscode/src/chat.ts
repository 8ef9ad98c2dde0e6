// The conversation that the panel shows: runs its turns in order, and passes their events on.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import * as editor from "./editor";
import type { ToPanel } from "./messages";
import type { Panel } from "./panel";
import type { Approval, Hunks, Model, Outcome, Question } from "./protocol";
import type { Review } from "./review";
import { describe, type Server } from "./server";

interface Turn {
  key: string;
  question: Question;
  /** Its diff then takes the focus, since it covers the editor that had it. */
  fromEditor: boolean;
  cancel: vscode.CancellationTokenSource;
  /** Whether the server has the question, so that /retry means this one. */
  stored?: boolean;
}

export class Chat {
  /** The model that the next turn switches to. */
  chosenModel?: string;
  private usedModel?: string;
  private readonly unfinished = new Set<Turn>();
  private loaded = false;
  private latest?: Turn;
  private waiting?: { turn: Turn; approval: Approval };
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly panel: Panel,
    private readonly review: Review,
    private readonly memory: vscode.Memento,
  ) {}

  get conversation(): string | undefined {
    return this.memory.get("conversation");
  }

  /** Runs a task once the turns before it have ended. */
  enqueue(task: () => Promise<void>): Promise<void> {
    const done = this.queue.then(task);
    this.queue = done.catch(() => undefined); // the caller is told
    return done;
  }

  /** Shows the conversation that this workspace had open, unless one is shown already. */
  async restore(): Promise<void> {
    await this.enqueue(async () => {
      try {
        if (!this.loaded) await this.load(this.conversation);
      } catch (error) {
        // It has been deleted. If instead the server does not start, the status says so.
        if (error instanceof ResponseError) await this.load();
      }
    });
    await this.showStatus();
  }

  /** Shows a stored conversation, or with no id an empty one. */
  open(conversation?: string): Promise<void> {
    this.stop();
    return this.enqueue(async () => {
      await this.load(conversation);
      this.chosenModel = undefined;
      void this.showStatus();
    });
  }

  send(question: Question, fromEditor = false): Promise<void> {
    const turn = { key: randomUUID(), question, fromEditor, cancel: new vscode.CancellationTokenSource() };
    this.unfinished.add(turn);
    this.begin(turn);
    return this.enqueue(() => this.run(turn));
  }

  /** Gives text to the running turn, and reports whether that took it. It refuses a waiting approval, with text as the reason. */
  async steer(text: string): Promise<boolean> {
    if (this.unfinished.size !== 1 || !this.latest?.stored || !this.conversation || text.startsWith("/")) return false;
    if (!this.waiting) return (await this.server.request("aiserve/steer", { conversation: this.conversation, text })).taken;
    const { turn, approval } = this.waiting;
    this.panel.draw({ type: "event", key: turn.key, event: { type: "steer", text } });
    await this.approve(approval.approval, approval.choices.at(-1) ?? "", undefined, text);
    return true;
  }

  retry(key?: string): Promise<void> {
    if (!key || this.latest?.key !== key || this.latest.stored) return this.send({ text: "/retry" });
    this.panel.draw({ type: "drop", key });
    return this.send(this.latest.question);
  }

  stop(): void {
    for (const turn of this.unfinished) turn.cancel.cancel();
  }

  async approve(approval: number, choice: string, hunks?: Hunks, reason?: string): Promise<void> {
    if (this.waiting?.approval.approval !== approval) return;
    this.panel.draw({ type: "decided", key: this.waiting.turn.key });
    this.waiting = undefined;
    await this.review.close();
    await this.server.request("aiserve/approve", { approval, choice, hunks, reason });
  }

  async models(): Promise<Model[]> {
    return (await this.server.request("aiserve/models", { conversation: this.conversation, location: editor.location() })).models;
  }

  async showStatus(): Promise<void> {
    try {
      const status = await this.server.request("aiserve/status", {});
      this.panel.tell({ type: "status", model: this.chosenModel ?? this.usedModel ?? status.model, problem: status.error });
    } catch (error) {
      this.panel.tell({ type: "status", problem: describe(error) });
    }
  }

  private begin({ key, question }: Turn): void {
    this.panel.draw({ type: "begin", key, text: question.text, images: question.images?.map((image) => image.name) });
  }

  private async load(conversation?: string): Promise<void> {
    const stored = conversation ? await this.server.request("aiserve/transcript", { conversation, location: editor.location() }) : undefined;
    void this.memory.update("conversation", conversation);
    this.loaded = true;
    this.usedModel = stored?.turns.flatMap((turn) => turn.events).findLast((event) => event.type === "usage")?.model;
    this.panel.draw({ type: "transcript", turns: stored?.turns ?? [] });
    for (const turn of this.unfinished) this.begin(turn);
  }

  private async run(turn: Turn): Promise<void> {
    const { key } = turn;
    this.latest = turn;
    let end: ToPanel;
    try {
      const outcome = await this.ask(turn);
      if (outcome.reload) {
        await this.load(outcome.conversation);
        this.panel.draw({ type: "event", key, event: { type: "text", text: outcome.text } });
      } else {
        void this.memory.update("conversation", outcome.conversation || undefined);
      }
      if (/^\/model\b/i.test(turn.question.text)) this.usedModel = (await this.models()).find((model) => model.current)?.name;
      end = { type: "end", key, finish: outcome.finish };
    } catch (error) {
      const stopped = turn.cancel.token.isCancellationRequested; // as it is while it waits for another turn
      if (stopped) this.panel.draw({ type: "event", key, event: { type: "notice", text: "Stopped." } });
      end = stopped ? { type: "end", key, finish: "cancelled" } : { type: "end", key, error: describe(error) };
    }
    this.unfinished.delete(turn);
    this.waiting = undefined;
    this.panel.draw(end);
    void this.showStatus();
    await this.review.close();
  }

  private async ask(turn: Turn): Promise<Outcome> {
    const { key, question } = turn;
    const model = this.chosenModel;
    let started: string | undefined;
    const listening = await this.server.onEvent(key, (event) => {
      if (event.type === "start") {
        started = event.conversation;
      } else if (event.type === "context" && event.turn) {
        turn.stored = true;
        void this.memory.update("conversation", started);
      } else if (event.type === "usage") {
        this.usedModel = event.model;
      }
      // The panel has no use for whole files.
      this.panel.draw({ type: "event", key, event: event.type === "approval" ? { ...event, files: event.files && [] } : event });
      if (event.type === "approval") this.awaitApproval(turn, event);
    });
    try {
      const diagnostics = editor.diagnostics(question.location?.uri);
      const params = { ...question, diagnostics, conversation: this.conversation, model, partialResultToken: key };
      const outcome = await this.server.request("aiserve/chat", { ...params, approvals: true }, turn.cancel.token);
      if (model && model === this.chosenModel) [this.usedModel, this.chosenModel] = [model, undefined];
      return outcome;
    } finally {
      listening.dispose();
    }
  }

  private awaitApproval(turn: Turn, approval: Approval): void {
    this.waiting = { turn, approval };
    void this.panel.reveal();
    if (!approval.files) return;
    const [yes, ...others] = approval.choices;
    void this.review.begin(approval.files, turn.fromEditor, {
      changed: (files) => this.panel.draw({ type: "review", key: turn.key, files }),
      decided: (hunks) => this.approve(approval.approval, hunks ? yes : (others.at(-1) ?? ""), hunks),
    });
  }
}
