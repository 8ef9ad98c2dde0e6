// The list of turns. It follows an answer while the user is at the bottom, and draws older turns as they scroll up.
// Every turn on the page adds to the cost of each frame and key, even off the screen, so the older ones are taken off again.
import type { StoredTurn } from "../src/protocol";
import { button, element, hasSelection, icon } from "./dom";
import { query } from "./host";
import { Offers } from "./offers";
import { Turn } from "./turn";

const pageSize = 10;
/** A turn that ends this many screens above the answer that is followed is taken off the page. */
const screensKept = 4;

export class Log {
  private readonly list = element("div", "turns");
  private readonly more = button("Show earlier messages", () => void this.showEarlier(), "link");
  private readonly content = element("div", "content", this.more, this.list, welcome());
  readonly element = element("main", { tabIndex: 0, ariaLabel: "Conversation" }, this.content);
  readonly offers = new Offers();
  private turns: Turn[] = [];
  /** The turns before those: first the ones that were never drawn, then the ones that were taken off the page. */
  private earlier: (StoredTurn | Turn)[] = [];
  /** Set while the server has older turns still. Each transcript gets its own, so that a late reply for another is dropped. */
  private unloaded?: symbol;
  private following = true;
  private lastTop = 0;
  private readonly nearness = new IntersectionObserver((entries) => this.putAwayDistant(entries), { root: this.element, rootMargin: `${screensKept * 100}% 0px` });

  constructor(private readonly edit: (turn: Turn) => void) {
    this.element.onscroll = () => {
      const { scrollTop } = this.element;
      // The text may have grown since the scroll, so only a move upwards stops the following.
      this.following = this.atEnd || (this.following && scrollTop >= this.lastTop);
      this.lastTop = scrollTop;
    };
    // What the user unfolds should stay where it is.
    this.list.addEventListener("click", ({ target }) => (this.following &&= !(target as Element).closest("summary")));
    const sizes = new ResizeObserver(() => {
      if (this.following || this.atEnd) this.follow(); // An approval that goes may leave the user at the end, with no scroll.
    });
    sizes.observe(this.content);
    sizes.observe(this.element);
    new IntersectionObserver((entries) => {
      if (entries.at(-1)?.isIntersecting) void this.showEarlier();
    }, { root: this.element }).observe(this.more);
    this.show([]);
  }

  private get atEnd(): boolean {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    return scrollHeight - scrollTop - clientHeight < 8;
  }

  show(stored: StoredTurn[], hasEarlier = false): void {
    [this.turns, this.earlier] = [[], stored];
    this.unloaded = hasEarlier ? Symbol() : undefined;
    this.offers.reset(stored.flatMap((turn) => turn.events));
    this.nearness.disconnect();
    this.list.replaceChildren();
    this.drawEarlier();
    this.follow();
  }

  begin(key: string, text: string, images?: string[]): void {
    const turn = new Turn({ key, text, images }, this.offers, this.edit);
    this.turns.push(turn);
    this.list.append(turn.element);
    this.nearness.observe(turn.element);
    this.putAway(this.endedTurns - pageSize);
    this.follow();
  }

  live(key: string): Turn | undefined {
    return this.turns.findLast((turn) => turn.key === key);
  }

  /** Removes the turns that a live one replaces: from the one with this id up to itself. */
  rewind(id: string, live: Turn): void {
    while (this.earlier.some((turn) => turn.id === id)) this.drawEarlier();
    const from = this.turns.findIndex((turn) => turn.id === id);
    if (from >= 0) this.turns.slice(from, this.turns.indexOf(live)).forEach((turn) => this.remove(turn));
  }

  remove(turn: Turn): void {
    this.turns = this.turns.filter((each) => each !== turn);
    this.nearness.unobserve(turn.element);
    turn.element.remove();
  }

  follow(): void {
    this.following = true;
    this.element.scrollTop = this.element.scrollHeight;
    this.lastTop = this.element.scrollTop; // after a longer conversation this is a move upwards, but not the user's
  }

  private get atStart(): boolean {
    return this.earlier.length === 0 && !this.unloaded;
  }

  private async showEarlier(): Promise<void> {
    const { unloaded } = this;
    if (unloaded && this.earlier.length === 0) {
      const all = await query("allTurns", undefined);
      if (this.unloaded !== unloaded) return;
      const first = [...this.earlier, ...this.turns].find((turn) => turn.id);
      const older = all.slice(0, Math.max(0, all.findIndex((turn) => turn.id === first?.id)));
      this.offers.noteOlder(older.flatMap((turn) => turn.events));
      this.earlier.unshift(...older);
      this.unloaded = undefined;
    }
    this.drawEarlier();
  }

  private drawEarlier(): void {
    const fromBottom = this.element.scrollHeight - this.element.scrollTop;
    const page = this.earlier.splice(-pageSize).map((turn) => (turn instanceof Turn ? turn : this.drawStored(turn)));
    this.turns.unshift(...page);
    this.list.prepend(...page.map((turn) => turn.element));
    for (const turn of page) this.nearness.observe(turn.element);
    this.more.hidden = this.atStart;
    this.element.scrollTop = this.element.scrollHeight - fromBottom;
  }

  private drawStored(stored: StoredTurn): Turn {
    const turn = new Turn({ ...stored, id: stored.local ? undefined : stored.id }, this.offers, this.edit);
    for (const event of stored.events) turn.draw(event);
    turn.end(stored.finish, stored.error);
    return turn;
  }

  /** How many turns on the page come before those that are running or queued. */
  private get endedTurns(): number {
    const running = this.turns.findIndex((turn) => !turn.ended);
    return running < 0 ? this.turns.length : running;
  }

  /** Whether the user is reading, copying or replacing earlier turns. */
  private get isInUse(): boolean {
    return !this.following || hasSelection() || this.turns.some((turn) => turn.element.matches(".replaced"));
  }

  private putAwayDistant(entries: IntersectionObserverEntry[]): void {
    if (this.isInUse) return;
    const distant = entries.filter(({ boundingClientRect, rootBounds }) => rootBounds && boundingClientRect.bottom < rootBounds.top);
    const last = this.turns.findLastIndex((turn) => distant.some(({ target }) => target === turn.element));
    if (last < 0) return;
    this.putAway(Math.min(last + 1, this.endedTurns));
    this.follow();
  }

  /** Takes this many of the oldest turns off the page. */
  private putAway(count: number): void {
    for (const turn of this.turns.slice(0, Math.max(count, 0))) {
      this.remove(turn);
      this.earlier.push(turn);
    }
    this.more.hidden = this.atStart;
  }
}

function welcome(): HTMLElement {
  const hint = (key: string, text: string) => element("li", {}, element("kbd", {}, key), text);
  return element(
    "div",
    "welcome",
    icon("comment-discussion"),
    element("h2", {}, "Ask about your code"),
    element("p", "quiet", "The code at your cursor goes along, with the declarations that it uses."),
    element("ul", "quiet", hint("@", "Add a file, folder or symbol"), hint("/", "Run a command, such as /edit")),
  );
}
