// What the extension and its panel say to each other. A live turn is known by a key, since it has no id yet.
import type { Completion, Event, Finish, Image, StoredTurn } from "./protocol";

/** These go in batches, each of which the panel answers with "drawn". */
export type ToPanel =
  | { type: "transcript"; turns: StoredTurn[] }
  | { type: "begin"; key: string; text: string; images?: string[] }
  | { type: "event"; key: string; event: Event }
  | { type: "review"; key: string; files: FileState[] }
  | { type: "decided"; key: string }
  | { type: "end"; key: string; finish?: Finish; error?: string }
  | { type: "drop"; key: string }
  | { type: "status"; model?: string; problem?: string }
  | { type: "place"; label?: string }
  | { type: "focus"; mention?: string }
  | { type: "completions"; text: string; items: Completion[] };

export type FromPanel =
  | { type: "ready" }
  | { type: "send"; text: string; images: Image[]; from?: string; withPlace: boolean }
  | { type: "retry"; key?: string }
  | { type: "complete"; text: string }
  | { type: "approve"; approval: number; choice: string }
  | { type: "review"; action: "show" | Verdict; file?: number }
  | { type: "open"; root: string; path: string; first: number; last: number }
  | { type: "copy" | "insert"; text: string }
  | { type: "block"; command: "/apply" | "/run"; language: string; code: string }
  | { type: "command"; name: "chat.stop" | "chat.model" | "setKey" | "settings" };

export interface Drawn {
  type: "drawn";
}

export type Verdict = "accept" | "reject";

export interface FileState {
  path: string;
  /** For each hunk; null until the user has decided. */
  verdicts: (Verdict | null)[];
}
