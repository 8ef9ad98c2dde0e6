// The conversation's background jobs. One that has ended stays until the user dismisses it.
import type { Job } from "../src/protocol";
import { element, fold, icon, iconButton, subject } from "./dom";
import { query } from "./host";
import { webAddress } from "./inline";

const icons = { running: "pulse", done: "check", failed: "error", stopped: "debug-stop" };
const refreshInterval = 1000;

export class Jobs {
  readonly element = element("div", { className: "jobs", role: "group", ariaLabel: "Background jobs" });
  private readonly rows = new Map<number, JobRow>();

  clear(): void {
    this.rows.clear();
    this.element.replaceChildren();
  }

  show(jobs: Job[]): void {
    if (jobs.length < this.rows.size) this.clear(); // The server has been restarted.
    for (const job of jobs) {
      const row = this.rows.get(job.id) ?? new JobRow(job.id, this.element);
      this.rows.set(job.id, row);
      row.update(job);
    }
  }
}

class JobRow {
  private readonly line = element("div", "step grow");
  private readonly output = element("code");
  private readonly element = fold("step", [this.line], () => element("pre", "live", this.output));
  private drawn = "";
  private timer?: number;

  constructor(
    private readonly id: number,
    parent: Element,
  ) {
    this.element.ontoggle = () => void this.refresh();
    parent.append(this.element);
  }

  update(job: Job): void {
    if (JSON.stringify(job) === this.drawn) return; // To draw it anew would lose a click that is under way.
    this.drawn = JSON.stringify(job);
    const { command, status, ending = status, ports = [] } = job;
    const addresses = ports.map(({ port, url }) => (url && webAddress.test(url) ? element("a", { href: url, title: url }, `:${new URL(url).port || port}`) : `:${port}`));
    const stop = iconButton("debug-stop", `Stop job ${this.id}`, { type: "stopJob", job: this.id });
    const dismiss = iconButton("close", `Dismiss job ${this.id}`, () => this.element.remove());
    this.line.dataset.status = status;
    this.line.replaceChildren(icon(icons[status]), subject(command), ...(status === "running" ? [...addresses, stop] : [element("span", "state", ending), dismiss]));
  }

  /** Follows the output while it is unfolded. */
  private async refresh(): Promise<void> {
    if (!this.element.open || !this.element.isConnected) return;
    const running = this.line.dataset.status === "running";
    const text = (await query("jobOutput", this.id).catch((error: unknown) => (error as Error).message)) || "It has printed nothing.";
    if (text !== this.output.textContent) this.output.textContent = text;
    clearTimeout(this.timer);
    if (running) this.timer = setTimeout(() => void this.refresh(), refreshInterval);
  }
}
