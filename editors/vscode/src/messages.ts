// What the extension and its panel say to each other. A live turn is known by a key, since it has no id yet.
import type { Completions, Connected, Connection, Event, Failure, Finish, Image, Job, Link, Markup, Setup, State, StoredTurn } from "./protocol";

/** Milliseconds for which a new approval takes no answer, since a click that soon was aimed at what was there before. */
export const doubleClickTime = 500;

/** These go in batches. */
export type ToPanel =
  | { type: "clock"; now: number }
  | { type: "transcript"; turns: StoredTurn[]; earlier?: boolean }
  | { type: "begin"; key: string; text: string; images?: string[] }
  | { type: "event"; key: string; event: Event; at: number }
  | { type: "review"; key: string; files: FileState[] }
  | { type: "steering"; key: string; texts: string[] }
  | { type: "decided"; key: string }
  | { type: "end"; key: string; finish?: Finish; error?: Failure }
  | { type: "drop"; key: string }
  | { type: "status"; state: State }
  | { type: "setup" }
  | { type: "jobs"; jobs: Job[] }
  | { type: "unsaved"; names: string[] }
  | { type: "place"; label?: string }
  | { type: "focus"; mention?: string }
  | { type: "typed"; mention?: string; text: string; send: boolean }
  | { type: "reply"; id: number; result?: unknown; error?: string };

export type FromPanel =
  | { type: "ready" | "refresh" | "save" }
  | Send
  | { type: "ask"; text: string }
  | { type: "retry"; key?: string }
  | { type: "query"; id: number; name: keyof Queries; params: unknown }
  | { type: "approve"; approval: number; choice: string }
  | { type: "review"; action: "show" | Verdict; file?: number }
  | { type: "open"; root: string; path: string; first: number; last: number }
  | { type: "stopJob"; job: number }
  | { type: "settings"; path?: string }
  | { type: "copy" | "insert"; text: string }
  | { type: "block"; command: "/apply" | "/run"; language: string; code: string }
  | { type: "command"; name: "chat.stop" | "chat.model" | "chat.mode" | "chat.new" | "setup" };

export interface Send {
  type: "send";
  text: string;
  images: Image[];
  withPlace: boolean;
  /** The id of the stored turn that this question replaces. */
  from?: string;
  /** The key of the turn that it replaces, if the server never stored that. */
  unstored?: string;
  /** The approval that the user had before them when they began the text. */
  refuses?: number;
}

/** What the panel can ask the extension, with the parameters and the result of each. */
export interface Queries {
  complete: [text: string, Completions];
  links: [Markup, Link[]];
  setup: [undefined, Setup];
  connect: [Connection, Connected];
  jobOutput: [job: number, string];
  allTurns: [undefined, StoredTurn[]];
}

export type PageState = { type: "keyboard"; here: boolean };

export type Verdict = "accept" | "reject";

export interface FileState {
  path: string;
  /** For each hunk; null until the user has decided. */
  verdicts: (Verdict | null)[];
}

/** Adds a message to a list, and joins a turn's text to its text before. */
export function append(list: ToPanel[], next: ToPanel): void {
  const last = list.at(-1);
  if (last?.type === "event" && next.type === "event" && last.key === next.key) {
    if ((next.event.type === "text" || next.event.type === "reasoning") && last.event.type === next.event.type) {
      list[list.length - 1] = { ...next, event: { ...next.event, text: last.event.text + next.event.text } };
      return;
    }
  }
  list.push(next);
}
