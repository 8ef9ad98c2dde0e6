// Small builders of elements. Strings that pass through them stay text.
import DOMPurify from "dompurify";
import type { FromPanel } from "../src/messages";
import { host } from "./host";

type Child = Node | string | false | undefined;
type Action = FromPanel | (() => void);

export function element<T extends keyof HTMLElementTagNameMap>(
  tag: T,
  properties: Partial<HTMLElementTagNameMap[T]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[T] {
  const made = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function icon(name: string): HTMLElement {
  return element("i", { className: `codicon codicon-${name}`, ariaHidden: "true" });
}

export function checkMark(done: boolean): HTMLElement {
  return element("span", { className: "check", role: "img", ariaLabel: done ? "Done" : "To do" }, icon(done ? "pass-filled" : "circle-large"));
}

function handler(action: Action): (event: Event) => void {
  return (event) => {
    // VS Code would otherwise follow a link itself.
    event.preventDefault();
    event.stopPropagation();
    if (typeof action === "function") action();
    else host.postMessage(action);
  };
}

/** Makes a double click on a button or link count once. Its second half would hit whatever has taken that place. */
export function ignoreSecondClicks(): void {
  let beganOnButton = false;
  const filter = (event: MouseEvent) => {
    if (event.detail <= 1) {
      beganOnButton = (event.target as Element).closest("button, a, [role=option]") !== null || (event.type === "click" && beganOnButton);
    } else if (beganOnButton) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  document.addEventListener("mousedown", filter, true);
  document.addEventListener("click", filter, true);
}

export function button(label: string, action: Action, className = "secondary"): HTMLButtonElement {
  return element("button", { className, onclick: handler(action) }, label);
}

export function iconButton(name: string, label: string, action: Action): HTMLButtonElement {
  return element("button", { className: "icon", title: label, ariaLabel: label, onclick: handler(action) }, icon(name));
}

export function copyButton(label: string, text: () => string): HTMLButtonElement {
  const made = iconButton("copy", label, () => {
    host.postMessage({ type: "copy", text: text() });
    made.replaceChildren(icon("check"));
    setTimeout(() => made.replaceChildren(icon("copy")), 1200);
  });
  return made;
}

export function link(action: Action, ...children: Child[]): HTMLAnchorElement {
  return element("a", { href: "#", onclick: handler(action) }, ...children);
}

/** Text that is cut to fit its line, and whole in a tooltip. */
export function subject(text = ""): HTMLElement {
  return element("span", { className: "subject", title: text }, text.trim().replaceAll("\n", " ↵ "));
}

/** A line that opens to show more, which is drawn only then. */
export function fold(className: string, summary: Child[], draw: () => Node): HTMLDetailsElement {
  const details = element("details", className, element("summary", {}, icon("chevron-right"), ...summary));
  details.addEventListener("toggle", () => details.append(draw()), { once: true });
  return details;
}

const live = element("div", { className: "unseen", role: "status" });
document.body.append(live);

/** Tells a screen reader. */
export function announce(text: string): void {
  live.replaceChildren(element("p", {}, text));
}

/** Parses inline markup, and keeps only what can neither run nor load anything. */
export function sanitised(html: string): DocumentFragment {
  const kept = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: ["a", "br", "code", "em", "s", "span", "strong"],
    ALLOWED_ATTR: ["class", "href"],
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  return kept ?? new DocumentFragment();
}

/** Whether the user has selected text, which is lost if its elements are moved or removed. */
export function hasSelection(): boolean {
  return getSelection()?.type === "Range";
}

/** An input method's Enter confirms a word. Safari ends the composition first, and only the code 229 tells. */
export function isComposing(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return event.isComposing || event.keyCode === 229;
}
