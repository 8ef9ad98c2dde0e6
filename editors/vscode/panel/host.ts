// The page's one connection to the extension.
import type { FromPanel, PageState, Queries } from "../src/messages";

declare function acquireVsCodeApi(): { postMessage(message: FromPanel | PageState): void; getState(): { draft: string } | undefined };

export const host = acquireVsCodeApi();

const unanswered = new Map<number, (result: unknown, error?: string) => void>();
let queries = 0;

export function query<Name extends keyof Queries>(name: Name, params: Queries[Name][0]): Promise<Queries[Name][1]> {
  const id = ++queries;
  host.postMessage({ type: "query", id, name, params });
  return new Promise((resolve, reject) => {
    unanswered.set(id, (result, error) => (error === undefined ? resolve(result as Queries[Name][1]) : reject(new Error(error))));
  });
}

export function settleQuery(id: number, result: unknown, error?: string): void {
  unanswered.get(id)?.(result, error);
  unanswered.delete(id);
}
