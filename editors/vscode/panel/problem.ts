// A failure, with the actions that fit it.
import type { FromPanel } from "../src/messages";
import type { Failure, Remedy } from "../src/protocol";
import { button, element } from "./dom";

/** Retry is offered only if there is a message that does it. */
export function problem({ text, actions, path }: Failure, retry?: FromPanel): HTMLElement {
  const remedies: Record<Remedy, [label: string, FromPanel | undefined]> = {
    setup: ["Set up a model", { type: "command", name: "setup" }],
    retry: ["Retry", retry],
    model: ["Choose a model", { type: "command", name: "chat.model" }],
    new: ["New conversation", { type: "command", name: "chat.new" }],
    settings: ["Open the settings", { type: "settings", path }],
  };
  const buttons = (actions ?? []).flatMap((action, i) => {
    const [label, message] = remedies[action];
    return message ? button(label, message, `${i === 0 ? "primary" : "secondary"} ${action === "retry" ? "retry" : ""}`) : [];
  });
  return element("div", { className: "problem", role: "alert" }, element("p", {}, text), buttons.length > 0 && element("div", "buttons", ...buttons));
}
