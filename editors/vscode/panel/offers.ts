// What turns leave for later: their changed files, which can be undone, and edits that were not applied.
import type { ChangedFile, Event, Offer } from "../src/protocol";
import { diffView } from "./code";
import { button, element, fold, subject } from "./dom";
import { fileLink } from "./links";

export class Offers {
  /** Whether each has been taken up. That may be told in a later turn, and so before the offer is drawn. */
  private readonly used = new Map<string, boolean>();
  private readonly redraws = new Map<string, () => void>();

  /** Starts anew with a conversation's stored events. */
  reset(events: Event[]): void {
    this.used.clear();
    this.redraws.clear();
    for (const event of events) this.note(event);
  }

  /** Takes in the events that came before all that are known, and so must not undo what those have told. */
  noteOlder(events: Event[]): void {
    const newer = [...this.used];
    for (const event of events) this.note(event);
    for (const [key, used] of newer) this.used.set(key, used);
  }

  note(event: Event): void {
    if (event.type !== "changes" && event.type !== "proposal") return;
    this.used.set(keyOf(event), event.type === "changes" ? event.undone === true : !event.kept);
    this.redraws.get(keyOf(event))?.();
  }

  /** Gives nothing for an event that only updates another. */
  draw(offer: Offer, root: string): HTMLElement | undefined {
    if (offer.type === "proposal") {
      if (!offer.paths) return undefined;
      const action = this.action(offer, button("Review again", { type: "ask", text: `/apply proposal ${offer.id}` }), "No longer kept");
      return card("Kept proposal", element("div", "row", element("span", "grow", `Not applied: ${offer.paths.join(", ")}`), action));
    }
    if (!offer.files) return undefined;
    const action = this.action(offer, button("Undo this turn", { type: "ask", text: `/undo turn ${offer.id}` }), "Undone");
    const title = element("span", "grow", `${offer.files.length} ${offer.files.length > 1 ? "files" : "file"} changed`);
    return card("Changed files", element("div", "row", title, action), ...offer.files.map((file) => fileRow(file, root)));
  }

  /** The button, or these words once the offer has been taken up. */
  private action(offer: Offer, take: HTMLElement, afterwards: string): HTMLElement {
    const place = element("span", "row");
    const redraw = () => place.replaceChildren(this.used.get(keyOf(offer)) ? element("span", "quiet", afterwards) : take);
    this.redraws.set(keyOf(offer), redraw);
    redraw();
    return place;
  }
}

function keyOf({ type, id }: Offer): string {
  return `${type} ${id}`;
}

function card(label: string, ...children: HTMLElement[]): HTMLElement {
  return element("div", { className: "offer", role: "group", ariaLabel: label }, ...children);
}

function fileRow({ path, status, added, removed, diff }: ChangedFile, root: string): HTMLElement {
  const line = Number(/^@@ \S+ \+(\d+)/m.exec(diff)?.[1] ?? 1);
  const name = status === "deleted" ? subject(path) : fileLink(root, path, line, line, path);
  const counts = [element("span", "added", added > 0 && `+${added}`), element("span", "removed", removed > 0 && `−${removed}`)];
  return fold("step", [name, element("span", "grow", status !== "changed" && status), ...counts], () => diffView(diff));
}
