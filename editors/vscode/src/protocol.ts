// The parts of docs/protocol.md that this extension uses.
import type { Location, Range } from "vscode-languageclient";

export interface Methods {
  "aiserve/chat": [Question & { conversation?: string; approvals: true; mergeMillis: number; partialResultToken: string }, Outcome];
  "aiserve/approve": [{ approval: number; choice: string; hunks?: Hunks; reason?: string }, null];
  "aiserve/steer": [{ conversation: string; text: string }, { taken: boolean }];
  "aiserve/conversations": [Placed & { query?: string; limit?: number }, { conversations: Conversation[] }];
  "aiserve/transcript": [Placed & { conversation: string; last?: number }, { title: string; turns: StoredTurn[]; earlier?: boolean }];
  "aiserve/rename": [Placed & { conversation: string; title: string }, null];
  "aiserve/delete": [Placed & { conversation: string }, null];
  "aiserve/models": [Placed & { conversation?: string }, { models: Model[] }];
  "aiserve/complete": [Placed & { text: string; conversation?: string }, Completions];
  "aiserve/state": [Placed & { conversation?: string }, State];
  "aiserve/switch": [Placed & Choice & { conversation?: string }, State];
  "aiserve/setup": [Placed, Setup];
  "aiserve/connect": [Placed & Connection & { conversation?: string }, Connected];
  "aiserve/markup": [Markup, { links: Link[] | null }];
  "aiserve/jobs": [{ conversation: string }, { jobs: Job[] | null }];
  "aiserve/jobOutput": [{ conversation: string; job: number }, { text: string }];
  "aiserve/stopJob": [{ conversation: string; job: number }, { jobs: Job[] }];
  "aiserve/merged": [{ textDocument: { uri: string } }, { merged: boolean }];
  "aiserve/status": [object, { keys: string[] }];
}

interface Placed {
  location?: Location;
}

export interface Question extends Placed {
  text: string;
  /** The document as it was when `location` was taken. */
  locationText?: string;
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

/** A new image, or by its number from 1 an image of the turn that is replaced. */
export type Image = { name: string; data: string } | { name: string; earlier: number };

export interface Failure {
  text: string;
  kind: string;
  actions: Remedy[] | null;
  path?: string;
}

export type Remedy = "setup" | "retry" | "model" | "new" | "settings";

export interface Choice {
  model?: string;
  mode?: string;
}

export interface State extends Choice {
  conversation?: string;
  modes?: { name: string; detail: string }[];
  /** What a switch has caused. */
  notices?: string[];
  error?: Failure;
}

export interface Setup {
  models: Model[] | null;
  providers: Provider[];
}

export interface Provider {
  name: string;
  title: string;
  model?: string;
  needs: ("url" | "key" | "model")[] | null;
  optional?: string[];
}

export interface Connection {
  provider?: string;
  url?: string;
  key?: string;
  model?: string;
}

export interface Connected {
  text: string;
  warning?: string;
}

export interface Markup {
  text: string;
  root: string;
  paths: string[];
}

export interface Link {
  text: string;
  path: string;
  line: number;
  endLine: number;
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
  | { type: "context"; turn?: string; slices?: Slice[]; tokens?: number; images?: string[]; text?: string }
  | { type: "text" | "reasoning" | "steer"; text: string }
  | { type: "notice"; text: string; unsaved?: string[]; retracts?: string }
  | ToolEvent
  | { type: "output"; id: string; text: string; skipped?: number }
  | { type: "edit"; diff: string; paths: string[] }
  | { type: "open"; path: string }
  | { type: "usage"; text: string }
  | Offer
  | Approval;

/** What a turn leaves for later. An event with no `paths` or `files` updates the earlier one that has its `id`. */
export type Offer =
  | { type: "proposal"; id: string; paths?: string[]; kept?: boolean }
  | { type: "changes"; id: string; files?: ChangedFile[]; undone?: boolean };

export interface ChangedFile {
  path: string;
  status: "created" | "changed" | "deleted";
  added: number;
  removed: number;
  diff: string;
}

export interface Approval {
  type: "approval";
  approval: number;
  text: string;
  heading?: string;
  command?: string;
  choices: [yes: string, ...others: string[]];
  autoChoice?: string;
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
  line?: number;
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
  error?: Failure;
  local?: boolean;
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

export interface Job {
  id: number;
  command: string;
  status: "running" | "done" | "failed" | "stopped";
  ending?: string;
  ports?: { port: number; url?: string }[];
}

export interface Completions {
  word: string;
  items: Completion[] | null;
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
  /** How long it has run, once it has ended. */
  seconds?: number;
}
