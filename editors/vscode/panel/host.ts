// The page's one connection to the extension.
import type { Drawn, FromPanel } from "../src/messages";

interface Saved {
  draft: string;
}

declare function acquireVsCodeApi(): { postMessage(message: FromPanel | Drawn): void; getState(): Saved | undefined; setState(state: Saved): void };

export const host = acquireVsCodeApi();
