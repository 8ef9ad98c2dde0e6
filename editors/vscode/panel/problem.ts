// A failure, with the actions that fit it.
import type { FromPanel } from "../src/messages";
import type { Failure, Remedy } from "../src/protocol";
import { button, element } from "./dom";

/** The key is that of the turn which has failed, if that is live. */
export function problem({ text, actions, path }: Failure, key?: string): HTMLElement {
  const remedies: Record<Remedy, [label: string, FromPanel]> = {
    setup: ["Set up a model", { type: "command", name: "setup" }],
    retry: ["Retry", { type: "retry", key }],
    model: ["Choose a model", { type: "command", name: "chat.model" }],
    new: ["New conversation", { type: "command", name: "chat.new" }],
    settings: ["Open the settings", { type: "settings", path }],
  };
  const buttons = (actions ?? []).map((action, i) => button(...remedies[action], `${i === 0 ? "primary" : "secondary"} ${action === "retry" ? "retry" : ""}`));
  return element("div", { className: "problem", role: "alert" }, element("p", {}, text), buttons.length > 0 && element("div", "buttons", ...buttons));
}
