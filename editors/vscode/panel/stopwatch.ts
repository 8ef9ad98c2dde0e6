// Shows how long something has taken, once that is a second or more.
import { element } from "./dom";

export class Stopwatch {
  readonly element = element("span", "time");
  private since?: number;
  private ticker?: number;

  /** Counts from a time on the page's clock. Stored events have no time, and then nothing is shown. */
  start(since?: number): void {
    clearInterval(this.ticker);
    this.since = since;
    this.show(Date.now());
    if (since !== undefined) this.ticker = setInterval(() => (this.element.isConnected ? this.show(Date.now()) : clearInterval(this.ticker)), 1000);
  }

  stop(at?: number): void {
    clearInterval(this.ticker);
    if (at !== undefined) this.show(at);
  }

  private show(now: number): void {
    const seconds = Math.floor((now - (this.since ?? now)) / 1000);
    const minutes = seconds >= 60 ? `${Math.floor(seconds / 60)} min ` : "";
    this.element.textContent = seconds > 0 ? `${minutes}${seconds % 60} s` : "";
  }
}
