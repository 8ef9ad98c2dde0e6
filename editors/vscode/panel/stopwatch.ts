// Shows how long something has taken, once that is a second or more.
import { element } from "./dom";

export class Stopwatch {
  readonly element = element("span", "time");
  private ticker?: number;

  /** Counts from a time on the page's clock. Stored events have no time, and then nothing is shown. */
  start(since?: number): void {
    clearInterval(this.ticker);
    if (since === undefined) return;
    const tick = () => this.show(Math.floor((Date.now() - since) / 1000));
    tick();
    this.ticker = setInterval(() => (this.element.isConnected ? tick() : clearInterval(this.ticker)), 1000);
  }

  /** Shows the time that the server has measured. */
  stop(seconds: number): void {
    clearInterval(this.ticker);
    this.show(seconds);
  }

  private show(seconds: number): void {
    const minutes = seconds >= 60 ? `${Math.floor(seconds / 60)} min ` : "";
    this.element.textContent = seconds > 0 ? `${minutes}${seconds % 60} s` : "";
  }
}
