// Starts code-server with the packaged extension, and drives it in Chromium. The argument is the .vsix, and
// the workspace is the current folder.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { doubleClickTime } from "../src/messages";

const patience = 60_000;

export const pixel = {
  name: "dot.png",
  mimeType: "image/png",
  buffer: Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==", "base64"),
};

// Some of the others call home even with telemetry off.
const builtIn = ["css", "css-language-features", "go", "theme-defaults"];

const settings = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off", // as on the desktop
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
};

// One command waits for another here. From the palette, Close All Editors could end late and close the next command's list.
const startAfresh = { key: "ctrl+alt+f9", command: "runCommands", args: { commands: ["workbench.action.files.saveAll", "workbench.action.closeAllEditors", "aiserve.chat.new"] } };

export class Editor {
  readonly panel: FrameLocator;
  readonly input: Locator;
  readonly lastTurn: Locator;

  constructor(
    readonly page: Page,
    private readonly group: number,
  ) {
    this.panel = page.frameLocator("iframe.webview.ready").frameLocator("iframe#active-frame");
    this.input = this.panel.getByRole("textbox", { name: "Question" });
    this.lastTurn = this.panel.locator("article").last();
  }

  /** Saves and closes all files, and starts a conversation. The one before must have a question. */
  async startAfresh(): Promise<void> {
    await this.page.keyboard.press("Control+Alt+F9");
    await this.questions();
    await this.hasKeyboard();
  }

  /** Picks an item in the list that is open, or that these keys open. */
  async pick(label: string, keys?: string, typed = label): Promise<void> {
    const box = this.page.locator(".quick-input-box input");
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    // Whatever moves the keyboard meanwhile, such as a file that is being restored, closes the list.
    await eventually(async (wait) => {
      if (keys) await this.page.keyboard.press(keys);
      const timeout = keys ? wait : patience;
      await box.fill(typed, { timeout });
      await row.click({ timeout, trial: true });
    });
    await row.click();
  }

  async command(name: string): Promise<void> {
    await this.pick(name, "F1", `>${name}`);
  }

  async open(file: string, line = 1): Promise<void> {
    await this.pick(file, "Control+p", `${resolve(file)}:${line}`); // By name, the list may not have a new file yet.
    await this.page.locator(".editor-instance .monaco-editor.focused").and(this.page.locator(`[data-uri$="${file}"]`)).waitFor();
  }

  /** Types a line into the box that is open. */
  async answer(title: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** The menu has no actions until the server knows of the document. */
  async action(title: string): Promise<void> {
    const item = this.page.locator(".action-widget").getByText(title, { exact: true });
    await eventually(async (timeout) => {
      if (!(await item.isVisible())) await this.page.keyboard.press("Control+."); // In an open menu, it runs an action.
      await item.waitFor({ timeout });
    });
    await this.page.mouse.move(0, 0); // the menu ignores the mouse until it has moved
    await item.hover({ force: true });
    await item.click();
  }

  /** Waits for the active editor to show this text. */
  async shows(text: string): Promise<void> {
    await this.page.locator(".editor-instance .view-lines", { hasText: text }).last().waitFor();
  }

  /** Waits for a diff with this text, and for as long as a person takes before a verdict. */
  async proposes(text: string): Promise<void> {
    await this.page.locator(".monaco-diff-editor .modified .view-lines", { hasText: text }).first().waitFor();
    await sleep(doubleClickTime);
  }

  /** Waits for keys to go to the question. */
  async hasKeyboard(): Promise<void> {
    await eventually(async () => assert.equal(await this.input.evaluate((input) => document.hasFocus() && document.activeElement === input), true));
  }

  async approveCommand(): Promise<void> {
    await this.panel.getByRole("group", { name: "Approval" }).getByRole("button", { name: "Run", exact: true }).click();
  }

  /** Waits for the panel to show just these questions. */
  async questions(...want: string[]): Promise<void> {
    await eventually(async () => assert.deepEqual(await this.panel.locator(".words").allTextContents(), want));
  }

  setMachineSettings(settings: object): void {
    const folder = join(homedir(), "code-server/Machine");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "settings.json"), JSON.stringify(settings));
  }

  /** Unlike the browser's button, this command first waits until VS Code has stored its state. */
  async reloadWindow(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load", { timeout: 0 }), this.command("Developer: Reload Window")]);
  }

  async reload(): Promise<void> {
    await this.reloadWindow();
    await this.input.waitFor();
  }

  async ask(text: string): Promise<void> {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Waits for the last turn to have ended with this text in it. */
  async ended(text: string | RegExp): Promise<void> {
    await this.lastTurn.filter({ hasText: text, has: this.panel.locator("footer") }).waitFor();
  }

  async press(name: string, within: Locator | FrameLocator = this.panel): Promise<void> {
    await within.getByRole("button", { name }).last().click();
  }

  /** The process that runs the extension, which is the server's parent. */
  extensionHostId(): number {
    return Number(execFileSync("ps", ["-o", "ppid=", "-p", String(this.serverId())], { encoding: "utf8" }));
  }

  /** The aiserve process under this code-server. */
  serverId(): number {
    return Number(execFileSync("pgrep", ["-n", "-g", String(this.group), "-x", "aiserve"], { encoding: "utf8" }));
  }
}

/** Repeats a check until it passes. A check that starts something is told how long to wait for it, which grows so that a slow machine gets there too. */
export async function eventually(check: (timeout: number) => unknown): Promise<void> {
  for (const start = Date.now(); ; ) {
    try {
      await check(3000 + Date.now() - start);
      return;
    } catch (error) {
      if (Date.now() - start > patience) throw error;
    }
    await sleep(50);
  }
}

function which(program: string): string {
  return realpathSync(execFileSync("which", [program], { encoding: "utf8" }).trim());
}

export async function withEditor(drive: (editor: Editor) => Promise<void>): Promise<void> {
  const data = join(homedir(), "code-server");
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User", "settings.json"), JSON.stringify(settings));
  writeFileSync(join(data, "User", "keybindings.json"), JSON.stringify([startAfresh]));
  // conda-forge's launcher splits its arguments at spaces, and finds Node.js on the PATH.
  const prefix = join(which("code-server"), "../..");
  const node = join(prefix, "bin/node");
  const common = [join(prefix, "share/code-server/out/node/entry.js"), "--user-data-dir", data, "--extensions-dir", join(data, "extensions")];
  for (const name of builtIn) {
    cpSync(join(prefix, "share/code-server/lib/vscode/extensions", name), join(data, "built-in", name), { recursive: true });
  }
  common.push("--builtin-extensions-dir", join(data, "built-in"));
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  execFileSync(node, [...common, "--install-extension", process.argv[2] ?? ""], { env });

  const flags = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-workspace-trust --disable-proxy";
  const server = spawn(node, [...common, ...flags.split(" ")], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const group = server.pid ?? NaN;
  process.on("exit", () => process.kill(-group, "SIGKILL"));
  let log = "";
  server.stdout.on("data", (data: Buffer) => (log += data.toString()));
  const quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
  const args = [...quiet.split(" "), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath: which("chromium"), args });
  const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, permissions: ["clipboard-read", "clipboard-write"] });
  await context.addInitScript("globalThis.__name = (f) => f"); // tsx wraps this around functions, also those that run in the page
  const page = await context.newPage();
  page.setDefaultTimeout(patience);
  try {
    let address;
    while (!(address = /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0])) await once(server.stdout, "data");
    await page.goto(`${address}/?folder=${encodeURIComponent(process.cwd())}`);
    await page.getByRole("tab", { name: "aiserve" }).click();
    const editor = new Editor(page, group);
    await editor.input.waitFor();
    await drive(editor);
  } catch (error) {
    const picture = join(import.meta.dirname, "failure.png");
    await page.screenshot({ path: picture });
    console.error(`The screen is in ${picture}.`, error);
    process.exitCode = 1;
  }
  await browser.close();
  process.exit();
}
