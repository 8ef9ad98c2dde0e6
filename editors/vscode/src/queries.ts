// Answers what the panel asks.
import type { Chat } from "./chat";
import * as editor from "./editor";
import type { Queries, ToPanel } from "./messages";
import { failureOf, type Server } from "./server";

type Handlers = { [Name in keyof Queries]: (params: Queries[Name][0]) => Promise<Queries[Name][1]> };

export async function answer(server: Server, chat: Chat, { id, name, params }: { id: number; name: keyof Queries; params: unknown }): Promise<ToPanel> {
  const handlers: Handlers = {
    complete: (text) => server.request("aiserve/complete", { ...chat.params, text }),
    links: async (markup) => (await server.request("aiserve/markup", markup)).links ?? [],
    setup: () => server.request("aiserve/setup", { location: editor.location() }),
    connect: (connection) => server.request("aiserve/connect", { ...chat.params, ...connection }).finally(() => void chat.showStatus()),
    jobOutput: async (job) => (await server.request("aiserve/jobOutput", { conversation: chat.current.id ?? "", job })).text,
    allTurns: async () => (await server.request("aiserve/transcript", { conversation: chat.current.id ?? "", location: editor.location() })).turns,
  };
  try {
    return { type: "reply", id, result: await handlers[name](params as never) };
  } catch (error) {
    return { type: "reply", id, error: failureOf(error).text };
  }
}
