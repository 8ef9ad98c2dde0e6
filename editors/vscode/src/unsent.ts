// Remembers the text of queued questions, so that a reload of the window does not drop them in silence.
import type * as vscode from "vscode";

type ByConversation = Record<string, string[]>;

export class Unsent {
  /** What earlier windows have left, and has not been shown since. */
  private readonly left: Map<string, string[]>;
  private closed = false;

  constructor(private readonly memory: vscode.Memento) {
    this.left = new Map(Object.entries(memory.get<ByConversation>("unsent", {})));
  }

  remember(conversations: { id?: string; queued: string[] }[]): void {
    const queues = conversations.flatMap(({ id, queued }) => (id && queued.length > 0 ? [[id, queued] as const] : []));
    if (!this.closed) void this.memory.update("unsent", Object.fromEntries([...this.left, ...queues]));
  }

  take(conversation = ""): string[] {
    const texts = this.left.get(conversation) ?? [];
    this.left.delete(conversation);
    return texts;
  }

  /** Keeps the queues as they are now. They empty as the server stops. */
  close(): void {
    this.closed = true;
  }
}
