// The parts of docs/protocol.md that this extension uses.
import type { Location, Range } from "vscode-languageclient";

export interface Methods {
  "aiserve/chat": [Question & { conversation?: string; model?: string; approvals: true; partialResultToken: string }, Outcome];
  "aiserve/approve": [{ approval: number; choice: string; hunks?: Hunks; reason?: string }, null];
  "aiserve/steer": [{ conversation: string; text: string }, { taken: boolean }];
  "aiserve/conversations": [Placed & { query?: string; limit?: number }, { conversations: Conversation[] }];
  "aiserve/transcript": [Placed & { conversation: string }, { title: string; turns: StoredTurn[] }];
  "aiserve/rename": [Placed & { conversation: string; title: string }, null];
  "aiserve/delete": [Placed & { conversation: string }, null];
  "aiserve/models": [Placed & { conversation?: string }, { models: Model[] }];
  "aiserve/complete": [Placed & { text: string; conversation?: string }, { items: Completion[] | null }];
  "aiserve/status": [object, { model?: string; keys: string[]; error?: string }];
}

interface Placed {
  location?: Location;
}

export interface Question extends Placed {
  text: string;
  diagnostics?: Diagnostic[];
  images?: Image[];
  from?: string;
}

export interface Diagnostic {
  uri: string;
  range: Range;
  message: string;
  source?: string;
}

export interface Image {
  name: string;
  data: string;
}

export type Finish = "stop" | "length" | "cancelled" | "interrupted";

export interface Outcome {
  conversation: string;
  text: string;
  finish: Finish;
  reload?: boolean;
}

export type Event =
  | { type: "start"; conversation: string; root?: string }
  | { type: "rewind"; turn: string; text: string }
  | { type: "context"; turn?: string; slices?: Slice[]; tokens?: number; text?: string }
  | { type: "text" | "reasoning" | "notice" | "steer"; text: string }
  | ToolEvent
  | { type: "edit"; diff: string; paths: string[] }
  | { type: "usage"; text: string; model?: string }
  | Approval;

export interface Approval {
  type: "approval";
  approval: number;
  text: string;
  choices: [yes: string, ...others: string[]];
  files?: ProposedFile[];
}

export interface ProposedFile {
  path: string;
  before: string;
  after: string;
  creates?: boolean;
  hunks: Record<Side, [line: number, count: number]>[];
}

export type Side = "before" | "after";

export type Hunks = Record<string, number[]>;

export interface Slice {
  path: string;
  lines?: [first: number, last: number][];
  symbol?: string;
  reason: string;
  tokens: number;
  guess?: boolean;
  earlier?: boolean;
  detail: string;
}

export interface StoredTurn {
  id: string;
  text: string;
  root: string;
  images?: string[];
  events: Event[];
  finish?: Finish;
}

export interface Conversation {
  id: string;
  title: string;
  updated: string;
  excerpt?: string;
}

export interface Model {
  name: string;
  detail: string;
  current?: boolean;
}

export interface Completion {
  text: string;
  kind: "command" | "keyword" | "file" | "folder" | "symbol";
  detail?: string;
}

/** The first event of a call has its subject as `text`. Later events with the same `id` give its new status. */
export interface ToolEvent {
  type: "tool";
  id: string;
  name: string;
  status: "waiting" | "running" | "done" | "failed" | "refused";
  text?: string;
  output?: string;
}
