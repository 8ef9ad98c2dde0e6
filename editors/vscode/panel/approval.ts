// A question that a turn waits on: a command to run, or an edit to review.
import { doubleClickTime, type FileState, type Verdict } from "../src/messages";
import type { Approval } from "../src/protocol";
import { announce, button, element, iconButton, link } from "./dom";

const goToDiff = navigator.userAgent.includes("Mac") ? "Cmd+Alt+R" : "Alt+D";

export class ApprovalCard {
  readonly element: HTMLElement;
  private readonly files = element("div");
  private readonly choices = element("div", "buttons");
  private readonly accept = button("", { type: "review", action: "accept" }, "primary");
  private readonly reject = button("", { type: "review", action: "reject" });

  constructor({ approval, text, heading = text, command, choices, autoChoice, files }: Approval) {
    const asked = choices.map((choice, i) => button(choice, { type: "approve", approval, choice }, i === 0 ? "primary" : "secondary"));
    asked.find((each) => each.textContent === autoChoice)?.classList.add("to-auto");
    this.choices.append(...(files ? [this.accept, this.reject] : asked));
    const answers = element("fieldset", { disabled: true }, this.files, this.choices);
    setTimeout(() => (answers.disabled = false), doubleClickTime);
    const question = [element("p", {}, heading), command !== undefined && element("pre", "command", element("code", {}, command))];
    const hint = element("p", "quiet", `${files ? `${goToDiff} goes to the diff. ` : ""}To refuse with a reason, send it as a message.`);
    this.element = element("div", { className: "approval", role: "group", ariaLabel: "Approval" }, ...question, answers, hint);
    announce(`Approval needed. ${text}`);
  }

  review(files: FileState[]): void {
    const extent = files.some((file) => file.verdicts.some(Boolean)) ? "the rest" : "all";
    this.accept.textContent = `Accept ${extent}`;
    this.reject.textContent = `Reject ${extent}`;
    this.files.replaceChildren(...files.map((file, index) => fileRow(file, index, files.length > 1)));
  }
}

function fileRow({ path, verdicts }: FileState, file: number, oneOfSeveral: boolean): HTMLElement {
  const count = (verdict: Verdict | null, word: string) => verdicts.includes(verdict) && `${verdicts.filter((v) => v === verdict).length} ${word}`;
  const state = [count("accept", "accepted"), count("reject", "rejected"), count(null, "to review")].filter(Boolean).join(", ");
  const open = oneOfSeveral && verdicts.includes(null);
  return element(
    "div",
    "row",
    Object.assign(link({ type: "review", action: "show", file }, path), { title: `Show the diff of ${path}` }),
    element("span", "quiet grow subject", state),
    open && iconButton("check", `Accept ${path}`, { type: "review", action: "accept", file }),
    open && iconButton("close", `Reject ${path}`, { type: "review", action: "reject", file }),
  );
}
