// One conversation: runs its turns in order, and keeps what the panel draws of it. It goes on while another is shown.
import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";
import * as editor from "./editor";
import { append, type ToPanel } from "./messages";
import { type Origin, Proposal } from "./proposal";
import type { Approval, Choice, Event, Hunks, Outcome, Question } from "./protocol";
import { failureOf, type Server } from "./server";

/** Under a frame, so that text seldom misses one. Many more batches than frames would keep a slow window busy. */
const mergeMillis = 12;

/** How many turns a conversation opens with. The panel asks for the rest when the user scrolls to them. */
const firstLoad = 30;

interface Turn {
  key: string;
  question: Question;
  origin: Origin;
  cancel: vscode.CancellationTokenSource;
  /** Whether the server has the question, so that /retry means this one. */
  stored?: boolean;
  /** The messages that its model does not have yet. */
  steering?: { text: string }[];
  start?: { conversation: string; root?: string };
}

export interface Listener {
  drew(conversation: Conversation, message: ToPanel): void;
  /** Its id, its model or its mode may have changed, or a turn has ended. */
  changed(conversation: Conversation): void;
  /** The server has said something outside any turn. */
  noticed(text: string): void;
  wroteFile(conversation: Conversation, file: string): void;
  leftUnsaved(root: string, paths: string[]): void;
  /** A turn has left the queue. */
  started(): void;
  /** Gives, once, the questions that were queued when the window was last closed. */
  takeUnsent(conversation: Conversation): string[];
  /** An approval has begun or has ceased to wait. */
  approvalChanged(conversation: Conversation): Promise<void>;
}

export class Conversation {
  /** All that a new page needs to show the conversation. */
  drawn: ToPanel[] = [{ type: "transcript", turns: [] }];
  waiting?: { turn: Turn; approval: Approval; proposal?: Proposal };
  private readonly unfinished = new Set<Turn>();
  /** The turns that have ended and that the server does not have, by their keys. */
  private readonly unstored = new Map<string, Turn>();
  private loaded = false;
  private running?: Turn;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly listener: Listener,
    public id?: string,
  ) {}

  get busy(): boolean {
    return this.unfinished.size > 0;
  }

  /** Whether it shows turns that the server may not have, such as /usage. */
  get hasUnstored(): boolean {
    return this.unstored.size > 0;
  }

  /** The questions that the server has not begun. */
  get queued(): string[] {
    return [...this.unfinished].filter((turn) => !turn.start).map((turn) => turn.question.text);
  }

  /** Resolves when the turns that have been sent so far have ended. */
  async settled(): Promise<void> {
    await this.queue;
  }

  /** Draws the stored turns, unless that has been done. */
  restore(): Promise<void> {
    return this.enqueue(() => (this.loaded ? Promise.resolve() : this.load(this.id)));
  }

  send(question: Question, origin: Origin = "panel"): Promise<void> {
    const turn = { key: randomUUID(), question, origin, cancel: new vscode.CancellationTokenSource() };
    this.unfinished.add(turn);
    this.begin(turn);
    return this.enqueue(() => this.run(turn));
  }

  /** Gives text to the running turn, and reports whether that took it. If the given approval still waits, text is the reason to refuse it. */
  async steer(text: string, refuses?: number): Promise<boolean> {
    if (this.unfinished.size !== 1 || !this.running?.stored || !this.id || text.startsWith("/")) return false;
    if (!this.waiting || this.waiting.approval.approval !== refuses) return this.sendSteering(this.running, this.id, text);
    const { turn, approval } = this.waiting;
    this.drawEvent(turn, { type: "steer", text });
    await this.approve(approval.approval, approval.choices.at(-1) ?? "", undefined, text);
    return true;
  }

  async retry(key?: string): Promise<void> {
    if (this.busy) return; // The first press has started it.
    return this.send(this.takeUnstored(key) ?? { text: "/retry" });
  }

  /** Sends a question in place of one that the server never stored, and so with the images from here. */
  resend(key: string, question: Question): Promise<void> {
    const earlier = this.takeUnstored(key)?.images;
    return this.send({ ...question, images: question.images?.flatMap((image) => ("earlier" in image ? (earlier?.[image.earlier - 1] ?? []) : image)) });
  }

  /** Changes the model or the mode, also while a turn runs. Later turns wait for that. */
  async choose(choice: Choice): Promise<void> {
    const change = async () => {
      const conversation = this.id ?? this.running?.start?.conversation;
      const state = await this.server.request("aiserve/switch", { ...choice, conversation, location: editor.location() });
      this.id = state.conversation;
      for (const notice of state.notices ?? []) this.listener.noticed(notice);
    };
    // A turn that is about to start the conversation must not get a second one beside it.
    const changed = (this.id ?? this.running?.start) ? change() : this.queue.then(change);
    this.queue = Promise.allSettled([this.queue, changed]);
    await changed;
    this.listener.changed(this);
  }

  stop(): void {
    for (const turn of this.unfinished) turn.cancel.cancel();
  }

  async approve(approval: number, choice: string, hunks?: Hunks, reason?: string): Promise<void> {
    if (this.waiting?.approval.approval !== approval) return;
    await this.endApproval();
    await this.server.request("aiserve/approve", { approval, choice, hunks, reason });
  }

  private async sendSteering(turn: Turn, conversation: string, text: string): Promise<boolean> {
    const message = { text };
    this.setSteering(turn, [...(turn.steering ?? []), message]);
    const { taken } = await this.server.request("aiserve/steer", { conversation, text });
    if (!taken) this.setSteering(turn, turn.steering?.filter((each) => each !== message));
    return taken;
  }

  private setSteering(turn: Turn, messages: Turn["steering"] = []): void {
    turn.steering = messages;
    this.draw({ type: "steering", key: turn.key, texts: messages.map(({ text }) => text) });
  }

  private takeUnstored(key = ""): Question | undefined {
    const turn = this.unstored.get(key);
    if (this.unstored.delete(key)) this.draw({ type: "drop", key });
    return turn?.question;
  }

  private enqueue(task: () => Promise<void>): Promise<void> {
    const done = this.queue.then(task);
    this.queue = done.catch(() => undefined); // The caller is told.
    return done;
  }

  private draw(message: ToPanel): void {
    if (message.type === "transcript") this.drawn = [];
    append(this.drawn, message);
    this.listener.drew(this, message);
  }

  private drawEvent({ key }: Turn, event: Event): void {
    this.draw({ type: "event", key, event, at: Date.now() });
  }

  private begin({ key, question }: Turn): void {
    this.draw({ type: "begin", key, text: question.text, images: question.images?.map((image) => image.name) });
  }

  private async load(conversation?: string): Promise<void> {
    const stored = conversation ? await this.server.request("aiserve/transcript", { conversation, location: editor.location(), last: firstLoad }) : undefined;
    this.id = conversation;
    this.loaded = true;
    this.draw({ type: "transcript", turns: stored?.turns ?? [], earlier: stored?.earlier });
    for (const text of this.listener.takeUnsent(this)) this.showUnsent(text);
    for (const turn of this.unfinished) this.begin(turn);
  }

  /** It has no Retry, since the selection that it was about is not known any more. */
  private showUnsent(text: string): void {
    const turn: Turn = { key: randomUUID(), question: { text }, origin: "panel", cancel: new vscode.CancellationTokenSource() };
    this.unstored.set(turn.key, turn);
    this.begin(turn);
    const reason = "This was not sent, because the window closed while it was queued. The pencil takes it up again.";
    this.draw({ type: "end", key: turn.key, finish: "stop", error: { text: reason, kind: "request", actions: null } });
  }

  private async run(turn: Turn): Promise<void> {
    const { key } = turn;
    this.running = turn;
    let end: ToPanel;
    try {
      const outcome = await this.ask(turn);
      if (outcome.reload) {
        await this.load(outcome.conversation || undefined);
        this.drawEvent(turn, { type: "text", text: outcome.text });
      } else {
        this.id = outcome.conversation || undefined;
      }
      end = { type: "end", key, finish: outcome.finish };
    } catch (error) {
      const stopped = turn.cancel.token.isCancellationRequested; // as it is while it waits for another turn
      if (stopped) this.drawEvent(turn, { type: "notice", text: "Stopped." });
      end = stopped ? { type: "end", key, finish: "cancelled" } : { type: "end", key, error: failureOf(error) };
    }
    await this.endApproval();
    this.running = undefined;
    this.unfinished.delete(turn);
    if (!turn.stored) this.unstored.set(key, turn);
    this.draw(end);
    this.listener.changed(this);
  }

  private async ask(turn: Turn): Promise<Outcome> {
    const { key, question } = turn;
    let afterApproval = false;
    const listening = await this.server.onEvent(key, (event) => {
      if (afterApproval) this.listener.changed(this); // The answer may have switched the mode.
      afterApproval = event.type === "approval";
      if (event.type === "start") {
        turn.start = event;
        this.listener.started();
      } else if (event.type === "context" && event.turn) {
        turn.stored = true;
        this.id = turn.start?.conversation;
        this.listener.changed(this);
      } else if (event.type === "steer") {
        this.setSteering(turn, turn.steering?.slice(1));
      } else if (event.type === "open") {
        this.listener.wroteFile(this, path.resolve(turn.start?.root ?? "", event.path));
      } else if (event.type === "notice" && event.unsaved) {
        this.listener.leftUnsaved(turn.start?.root ?? "", event.unsaved);
        return;
      }
      // The panel has no use for whole files.
      this.drawEvent(turn, event.type === "approval" ? { ...event, files: event.files && [] } : event);
      if (event.type === "approval") this.beginApproval(turn, event);
    });
    try {
      const diagnostics = editor.diagnostics(question.location?.uri);
      const locationText = question.locationText === editor.textOf(question.location?.uri) ? undefined : question.locationText;
      const params = { ...question, locationText, diagnostics, conversation: this.id, partialResultToken: key };
      return await this.server.request("aiserve/chat", { ...params, approvals: true, mergeMillis }, turn.cancel.token);
    } finally {
      listening.dispose();
    }
  }

  private beginApproval(turn: Turn, approval: Approval): void {
    const [yes, ...others] = approval.choices;
    const proposal =
      approval.files &&
      new Proposal(approval.files, turn.origin, {
        changed: (files) => this.draw({ type: "review", key: turn.key, files }),
        decided: (hunks) => this.approve(approval.approval, hunks ? yes : (others.at(-1) ?? ""), hunks),
      });
    this.waiting = { turn, approval, proposal };
    void this.listener.approvalChanged(this);
  }

  private async endApproval(): Promise<void> {
    if (!this.waiting) return;
    this.draw({ type: "decided", key: this.waiting.turn.key });
    this.waiting = undefined;
    await this.listener.approvalChanged(this);
  }
}
