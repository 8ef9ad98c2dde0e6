// Shows one conversation in the panel, and tells the user when one that is out of sight needs them.
import * as vscode from "vscode";
import { type Location, ResponseError } from "vscode-languageclient/node";
import { Conversation, type Listener } from "./conversation";
import * as editor from "./editor";
import type { ToPanel } from "./messages";
import type { Panel } from "./panel";
import type { Job } from "./protocol";
import type { Review } from "./review";
import { failureOf, type Server } from "./server";
import type { Unsaved } from "./unsaved";
import type { Unsent } from "./unsent";

export class Chat implements Listener {
  current: Conversation;
  /** The conversations that were left while at work, or with turns that only they have. */
  private readonly background = new Set<Conversation>();

  constructor(
    private readonly server: Server,
    private readonly panel: Panel,
    private readonly review: Review,
    private readonly unsaved: Unsaved,
    private readonly unsent: Unsent,
    private readonly memory: vscode.Memento,
  ) {
    this.current = new Conversation(server, this, memory.get("conversation"));
  }

  get all(): Conversation[] {
    return [this.current, ...this.background];
  }

  /** Shows the conversation that this workspace had open, unless one is shown already. */
  async restore(): Promise<void> {
    try {
      await this.current.restore();
    } catch (error) {
      // It has been deleted. If instead the server does not start, the status says so.
      if (error instanceof ResponseError) await this.open();
    }
    await this.showStatus();
  }

  /** Shows a stored conversation, or with no id an empty one. The one that was shown goes on with its turns. */
  async open(id?: string): Promise<void> {
    await this.show(this.find(id) ?? new Conversation(this.server, this, id));
  }

  /** The conversation with this id, if it is shown or in the background. */
  find(id?: string): Conversation | undefined {
    return id ? this.all.find((conversation) => conversation.id === id) : undefined;
  }

  /** Resolves once no conversation has a turn to finish. */
  async idle(): Promise<void> {
    for (let busy; (busy = this.all.find((conversation) => conversation.busy)); ) await busy.settled();
  }

  /** Sends the panel all that it shows. */
  async redraw(): Promise<void> {
    this.panel.tell(...this.current.drawn);
    await this.showStatus();
  }

  /** The parameters that name the conversation which is shown. */
  get params(): { conversation?: string; location?: Location } {
    return { conversation: this.current.id, location: editor.location() };
  }

  /** Shows the model, the mode and the jobs as the server has them. */
  async showStatus(): Promise<void> {
    const { params } = this;
    const { conversation } = params;
    const state = await this.server.request("aiserve/state", params).catch((error: unknown) => ({ error: failureOf(error) }));
    if (conversation === this.current.id) this.panel.tell({ type: "status", state });
    const listed = conversation ? await this.server.request("aiserve/jobs", { conversation }).catch(() => undefined) : undefined; // The state has told why.
    this.showJobs(conversation, listed?.jobs ?? []);
  }

  showJobs(conversation: string | undefined, jobs: Job[]): void {
    if (conversation === this.current.id) this.panel.tell({ type: "jobs", jobs });
  }

  drew(conversation: Conversation, message: ToPanel): void {
    if (conversation === this.current) this.panel.tell(message);
    if (message.type === "begin") this.unsent.remember(this.all);
  }

  started(): void {
    this.unsent.remember(this.all);
  }

  takeUnsent({ id }: Conversation): string[] {
    const texts = this.unsent.take(id);
    this.unsent.remember(this.all);
    return texts;
  }

  leftUnsaved(root: string, paths: string[]): void {
    this.unsaved.add(root, paths);
  }

  changed(conversation: Conversation): void {
    this.unsent.remember(this.all);
    if (conversation === this.current) {
      void this.memory.update("conversation", conversation.id);
      void this.showStatus();
    } else if (!conversation.busy) {
      if (!conversation.hasUnstored) this.background.delete(conversation);
      void this.offer(conversation, "aiserve has finished in another conversation.");
    }
  }

  noticed(text: string): void {
    // A notification makes links of Markdown, and a job's command is the model's text.
    void vscode.window.showInformationMessage(text.replaceAll("](", "] ("));
  }

  wroteFile(conversation: Conversation, file: string): void {
    if (conversation !== this.current) return;
    const viewColumn = editor.freeColumn(this.panel.hasKeyboard);
    void vscode.window.showTextDocument(vscode.Uri.file(file), { viewColumn, preserveFocus: true, preview: false });
  }

  async approvalChanged(conversation: Conversation): Promise<void> {
    this.panel.setBadge(this.all.filter((each) => each.waiting).length);
    // To reveal the panel would hide another view, in which the user may be typing.
    if (conversation.waiting && (conversation !== this.current || !this.panel.visible)) {
      void this.offer(conversation, "aiserve is waiting for your approval.");
    }
    if (conversation === this.current) await this.review.present(conversation.waiting?.proposal);
  }

  private async offer(conversation: Conversation, news: string): Promise<void> {
    if (!(await vscode.window.showInformationMessage(news, "Show"))) return;
    await Promise.all([this.panel.focus(), this.show(this.find(conversation.id) ?? conversation)]);
  }

  private async show(conversation: Conversation): Promise<void> {
    if (this.current.busy || this.current.hasUnstored) this.background.add(this.current);
    this.background.delete(conversation);
    this.current = conversation;
    void this.memory.update("conversation", conversation.id);
    await Promise.all([this.redraw(), this.review.present(conversation.waiting?.proposal), conversation.busy || conversation.restore()]);
  }
}
