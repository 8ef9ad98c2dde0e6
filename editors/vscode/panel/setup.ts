// The guided set-up: pick a running server's model, or choose a provider and paste its key. The server tests the choice before it keeps it.
import type { Connection, Model, Provider } from "../src/protocol";
import { button, element, iconButton, isComposing } from "./dom";
import { query } from "./host";

const fields = {
  url: { label: "Address", type: "text", placeholder: "http://localhost:11434/v1" },
  key: { label: "API key", type: "password", placeholder: "Paste the key" },
  model: { label: "Model", type: "text", placeholder: "" },
};

export class Setup {
  private readonly source = element("select");
  private readonly inputs = element("div");
  private readonly submit = button("Connect", () => void this.connect(), "primary");
  private readonly reason = element("p", "quiet");
  private readonly form = element("div", {}, this.reason, element("label", {}, "Provider", this.source), this.inputs, element("div", "buttons", this.submit));
  private readonly result = element("p", { role: "status" });
  readonly element = element("div", { className: "setup", role: "group", ariaLabel: "Set up a model", hidden: true });
  /** In the order of the options. */
  private sources: (Model | Provider)[] = [];
  private used = false;

  constructor() {
    const title = element("div", "row", element("h2", "grow", "Set up a model"), iconButton("close", "Close the set-up", () => this.close()));
    this.element.append(title, this.form, this.result);
    this.source.onchange = () => this.drawInputs();
    this.form.onkeydown = (event) => {
      if (event.key === "Enter" && event.target instanceof HTMLInputElement && !isComposing(event)) this.submit.click();
    };
  }

  /** The reason says why there is no model, if that is what opens it. */
  open(reason = ""): void {
    // The sentences after the first advise what the form does.
    this.reason.textContent = reason.split(/\.\s|\n/)[0] ?? "";
    if (!this.element.hidden && !this.form.hidden) return;
    this.element.hidden = this.form.hidden = this.used = false;
    void this.load();
  }

  focus(): void {
    this.used = true;
    this.source.focus();
  }

  /** Closes a set-up that opened by itself, now that there is a model. */
  closeIfUnused(): void {
    if (!this.used) this.close();
  }

  /** The report of a good test has done its work once the user asks something. */
  closeIfDone(): void {
    if (this.form.hidden) this.close();
  }

  private close(): void {
    this.element.hidden = true;
    this.inputs.replaceChildren();
  }

  private async load(): Promise<void> {
    this.report("Looking for running servers…");
    try {
      const { models, providers } = await query("setup", undefined);
      const ready = (models ?? []).map(({ name, detail }) => new Option(`${name} (${detail})`));
      const group = (label: string, options: HTMLOptionElement[]) => (options.length > 0 ? [element("optgroup", { label }, ...options)] : []);
      this.sources = [...(models ?? []), ...providers];
      this.source.replaceChildren(...group("Ready to use", ready), ...group("Providers", providers.map(({ title }) => new Option(title))));
      this.drawInputs();
    } catch (error) {
      this.report((error as Error).message, "failed");
    }
  }

  private drawInputs(): void {
    const source = this.sources[this.source.selectedIndex];
    const provider = source && "title" in source ? source : undefined;
    const labels = (provider?.needs ?? []).map((name) => {
      const { label, ...properties } = fields[name];
      if (provider?.optional?.includes(name)) properties.placeholder = "May be empty";
      return element("label", {}, label, element("input", { ...properties, name, spellcheck: false, autocomplete: "off" }));
    });
    this.inputs.replaceChildren(...labels);
    this.report("");
  }

  private async connect(): Promise<void> {
    const source = this.sources[this.source.selectedIndex];
    if (!source) return this.load();
    if (this.submit.ariaDisabled === "true") return;
    const typed = Object.fromEntries([...this.inputs.querySelectorAll("input")].map(({ name, value }) => [name, value.trim()]));
    const connection: Connection = "title" in source ? { provider: source.name, ...typed } : { model: source.name };
    this.used = true;
    this.submit.ariaDisabled = "true"; // A button that is really disabled would drop the keyboard.
    this.report("Asking the model for one word…");
    try {
      const { text, warning } = await query("connect", connection);
      this.form.hidden = true;
      this.inputs.replaceChildren();
      this.report([text, warning].filter(Boolean).join("\n"));
    } catch (error) {
      this.report((error as Error).message, "failed");
    }
    this.submit.ariaDisabled = "false";
  }

  private report(text: string, className = ""): void {
    Object.assign(this.result, { textContent: text, className });
  }
}
