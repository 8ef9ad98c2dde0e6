// Routes the extension's messages to the parts of the page.
import type { ToPanel } from "../src/messages";
import { Composer } from "./composer";
import { announce, element } from "./dom";
import { host } from "./host";
import { Log } from "./log";
import { problem } from "./turn";

const composer = new Composer();
const log = new Log((turn) => composer.edit(turn));
const trouble = element("div", "trouble");
const unfinished = new Set<string>();

function receive(message: ToPanel): void {
  const turn = "key" in message ? log.live(message.key) : undefined;
  switch (message.type) {
    case "transcript":
      composer.endEditing();
      log.show(message.turns);
      break;
    case "begin":
      unfinished.add(message.key);
      log.begin(message.key, message.text, message.images);
      break;
    case "event":
      if (turn && message.event.type === "rewind") log.rewind(message.event.turn, turn);
      if (message.event.type === "approval") log.follow();
      turn?.draw(message.event);
      break;
    case "review":
      turn?.review(message.files);
      break;
    case "decided":
      turn?.decided();
      break;
    case "end":
      unfinished.delete(message.key);
      turn?.end(message.finish, message.error);
      if (turn && !message.error) announce(message.finish === "cancelled" ? "Stopped." : turn.answer.slice(0, 2000) || "Done.");
      break;
    case "drop":
      if (turn) log.remove(turn);
      break;
    case "status":
      composer.setModel(message.model);
      trouble.replaceChildren(...(message.problem ? [problem(message.problem)] : []));
      break;
    case "place":
      composer.setPlace(message.label);
      break;
    case "focus":
      composer.focus(message.mention);
      break;
    case "completions":
      composer.suggestions.offer(message.text, message.items);
  }
  composer.setBusy(unfinished.size > 0);
  // A button that has done its work is gone, and must not leave the keyboard with nowhere to be.
  if (document.hasFocus() && document.activeElement === document.body) composer.focus();
}

document.body.append(log.element, trouble, composer.element);
window.addEventListener("message", (event: MessageEvent<ToPanel[]>) => {
  requestAnimationFrame(() => host.postMessage({ type: "drawn" }));
  event.data.forEach(receive);
});
window.addEventListener("focus", () => {
  if (document.activeElement === document.body) composer.focus();
});
host.postMessage({ type: "ready" });
