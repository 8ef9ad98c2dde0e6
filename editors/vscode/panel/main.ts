// Routes the extension's messages to the parts of the page.
import type { ToPanel } from "../src/messages";
import type { Failure, State } from "../src/protocol";
import { Composer } from "./composer";
import { announce, button, element, icon, ignoreSecondClicks } from "./dom";
import { keepEditingKeys } from "./editing";
import { host, settleQuery } from "./host";
import { Jobs } from "./jobs";
import { Log } from "./log";
import { problem } from "./problem";
import { Setup } from "./setup";

const composer = new Composer();
const log = new Log((turn) => composer.edit(turn));
const trouble = element("div", "trouble");
const unsaved = element("div", { className: "unsaved", role: "status" });
const jobs = new Jobs();
const setup = new Setup();
const unfinished = new Set<string>();
/** How far the page's clock is ahead of the extension's, which may be on another computer. */
let clockOffset = 0;
let shownFailure: Failure | undefined;

function showStatus(state: State): void {
  composer.setChoice(state);
  document.body.dataset.mode = state.mode;
  const { error } = state;
  if (error?.text === shownFailure?.text) return;
  shownFailure = error;
  const firstRun = error?.kind === "no_model";
  if (firstRun) setup.open(error.text);
  else setup.closeIfUnused();
  trouble.replaceChildren(...(error && !firstRun ? [problem(error, { type: "refresh" })] : []));
}

function showUnsaved(names: string[]): void {
  const text = `Not saved yet: ${names.join(", ")}. Until you save, your terminal and other programs see the old text.`;
  const save = button(names.length > 1 ? `Save ${names.length} files` : "Save", { type: "save" });
  unsaved.replaceChildren(...(names.length > 0 ? [element("div", "quiet notice", icon("warning"), element("span", "grow", text), save)] : []));
}

function receive(message: ToPanel): void {
  const turn = "key" in message ? log.live(message.key) : undefined;
  switch (message.type) {
    case "clock":
      clockOffset = Date.now() - message.now;
      break;
    case "transcript":
      unfinished.clear();
      jobs.clear();
      announce("");
      composer.approval = undefined;
      composer.endEditing();
      log.show(message.turns, message.earlier);
      break;
    case "begin":
      unfinished.add(message.key);
      setup.closeIfDone();
      log.begin(message.key, message.text, message.images);
      break;
    case "event":
      if (turn && message.event.type === "rewind") log.rewind(message.event.turn, turn);
      if (message.event.type === "approval") {
        composer.approval = message.event.approval;
        log.follow();
      }
      log.offers.note(message.event);
      turn?.draw(message.event, message.at + clockOffset);
      break;
    case "review":
      turn?.review(message.files);
      break;
    case "steering":
      turn?.showSteering(message.texts);
      break;
    case "decided":
      composer.approval = undefined;
      turn?.decided();
      announce("");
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
      showStatus(message.state);
      break;
    case "setup":
      setup.open();
      setup.focus();
      break;
    case "jobs":
      jobs.show(message.jobs);
      break;
    case "unsaved":
      showUnsaved(message.names);
      break;
    case "place":
      composer.setPlace(message.label);
      break;
    case "focus":
      composer.focus(message.mention);
      break;
    case "typed":
      composer.insert(message.mention, message.text);
      if (message.send) void composer.send();
      break;
    case "reply":
      settleQuery(message.id, message.result, message.error);
  }
}

/** A button that has done its work is gone, and must not leave the keyboard with nowhere to be. */
function keepKeyboard(): void {
  if (document.hasFocus() && document.activeElement === document.body) composer.focus();
}

document.body.append(log.element, trouble, unsaved, setup.element, jobs.element, composer.element);
ignoreSecondClicks();
keepEditingKeys();
window.addEventListener("message", (event: MessageEvent<ToPanel[]>) => {
  event.data.forEach(receive);
  composer.setBusy(unfinished.size > 0);
  keepKeyboard();
});
window.addEventListener("focus", () => {
  host.postMessage({ type: "keyboard", here: true });
  keepKeyboard();
});
window.addEventListener("blur", () => host.postMessage({ type: "keyboard", here: false }));
window.addEventListener("click", () => setTimeout(keepKeyboard), true);
host.postMessage({ type: "ready" });
host.postMessage({ type: "keyboard", here: document.hasFocus() });
