// What a user does, against the replies that ../../vscode_test.go has scripted in the same order.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { ToPanel } from "../src/messages";
import { type Editor, eventually, pixel, withEditor } from "./editor";
import { checkStreaming } from "./markdown";

const explained = "Explain: Total (cart.go)";

await withEditor(async (editor) => {
  const steps = [stream, hostileText, compose, editEarlier, review, codeBlock, crash, reopen, history, key, steer, inlineCompletion, missingServer, following];
  for (const step of steps) {
    console.time(step.name);
    await step(editor);
    console.timeEnd(step.name);
  }
  await checkStreaming(await editor.page.context().newPage());
});

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

async function stream(editor: Editor): Promise<void> {
  await editor.open("cart.go", 3);
  await editor.action("Ask AI: Explain");
  await editor.lastTurn.getByText("Halfway").waitFor();
  await editor.input.press("Escape");
  await editor.ended(/Halfway.*Stopped/);

  await editor.lastTurn.locator(".context summary").click();
  await editor.lastTurn.getByRole("link", { name: "Price" }).click();
  await editor.shows("9.99");
}

async function hostileText(editor: Editor): Promise<void> {
  const { lastTurn, page } = editor;
  await editor.press("Retry");
  await editor.ended(/<script>.*\[image: pixel\].*command:workbench.*900/s);
  await editor.questions(explained);
  assert.equal(await lastTurn.locator("script, img, iframe, [onerror]").count(), 0);
  const addresses = await lastTurn.locator(".markdown a").evaluateAll((links) => links.map((link) => link.getAttribute("href")));
  assert.deepEqual(addresses.filter((address) => !/^(#$|http:)/.test(address ?? "")), []);
  // Had something slipped through, the page's policy would still hold it.
  const blocked = await lastTurn.evaluate((turn, address) => {
    turn.append(Object.assign(document.createElement("img"), { src: address, hidden: true }));
    return new Promise((resolve) => document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)));
  }, `${process.env.AISERVE_BASE_URL ?? ""}/pixel.png`);
  assert.equal(blocked, "img-src");

  assert.equal(await lastTurn.getByText("Let me think").count(), 0);
  await lastTurn.locator(".reasoning summary").click();
  await lastTurn.getByText("Let me think").waitFor();
  await lastTurn.getByRole("link", { name: "outside" }).click();
  await page.locator(".notification-toast", { hasText: "is outside the workspace" }).waitFor();
  await lastTurn.getByRole("link", { name: "tax.go:16" }).click();
  await editor.shows("func Tax");
  await page.getByText("Ln 16, Col 1").waitFor();
}

async function compose(editor: Editor): Promise<void> {
  const { input, page, panel } = editor;
  await editor.open("broken.css");
  await page.locator(".squiggly-error").first().waitFor();
  await editor.open("price.go", 3);
  await page.keyboard.press("Shift+End");
  await page.keyboard.press("Alt+a");
  await eventually(async () => assert.equal(await input.inputValue(), "@price.go:3 "));

  await input.pressSequentially("@diagn");
  await panel.getByRole("option", { name: "@diagnostics" }).waitFor();
  await input.press("Enter");
  const keyboard = await page.context().newCDPSession(page);
  await keyboard.send("Input.imeSetComposition", { text: "weishenme", selectionStart: 9, selectionEnd: 9 });
  await keyboard.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await keyboard.send("Input.insertText", { text: "为什么" });
  await panel.locator("input[type=file]").setInputFiles([pixel, { ...pixel, name: "notes.txt", mimeType: "text/plain" }]);
  await panel.getByText("notes.txt is not a PNG").waitFor();
  await editor.press("Model:");
  await editor.pick("other");
  await panel.getByRole("button", { name: /Model: .*other/ }).waitFor();
  await input.press("Enter");
  await editor.ended(/dot\.png.*Because of tax/);
  await editor.questions(explained, "@price.go:3 @diagnostics 为什么");
}

async function editEarlier(editor: Editor): Promise<void> {
  await editor.input.fill("a draft");
  await editor.press("Edit this message");
  await editor.ask("Why so much?");
  await editor.ended("Because of rounding");
  await editor.questions(explained, "Why so much?");
  assert.equal(await editor.input.inputValue(), "a draft");
}

async function review(editor: Editor): Promise<void> {
  const { page } = editor;
  await editor.open("cart.go", 3);
  await editor.ask("Mend it.");
  await editor.approveCommand();
  await editor.proposes("package levy");
  await page.locator(".codelens-decoration").getByText("Reject").first().click();
  await page.locator(".editor-instance .view-lines", { hasText: "levy" }).waitFor({ state: "detached" });
  await page.keyboard.press("Control+Enter");
  await editor.proposes("0.01");
  await page.getByRole("button", { name: "Reject File" }).click();
  await editor.proposes("+ Tax()");
  await editor.press("Accept the rest");
  await editor.ended(/exit status 1.*Changed rates\/tax\.go, cart\.go.*Mended/);
  await page.getByRole("tab", { name: "proposed" }).first().waitFor({ state: "detached" });
  await editor.open("cart.go", 3);
  await editor.shows("+ Tax()");
  assert.match(readFileSync("cart.go", "utf8"), /Tax/); // Its buffer had no unsaved text, so it is saved.
}

async function codeBlock(editor: Editor): Promise<void> {
  const { page } = editor;
  const block = editor.panel.locator("figure").last();
  await block.locator(".hljs-keyword").first().waitFor();
  await editor.press("Copy code");
  await eventually(async () => assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'func Price() string { return "$1" }'));
  await editor.open("price.go", 3);
  await editor.press("Apply", block);
  await editor.press("Accept all");
  await editor.ended("Changed price.go");
  await editor.open("broken.css", 2);
  await editor.press("Insert at the cursor");
  await editor.shows('"$1"');
  await editor.command("File: Save All Files");
  await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
}

async function crash(editor: Editor): Promise<void> {
  await editor.ask("And then?");
  await editor.lastTurn.getByText("Before the crash").waitFor();
  process.kill(editor.serverId(), "SIGKILL");
  await editor.ended(/Before the crash.*stopped unexpectedly/);
  await editor.press("Retry");
  await editor.ended("After the crash");
}

async function reopen(editor: Editor): Promise<void> {
  const answers = () => editor.panel.locator(".body > .markdown").allTextContents();
  const before = await answers();
  await editor.reload();
  await editor.ended("After the crash");
  assert.deepEqual(await answers(), before);
}

async function history(editor: Editor): Promise<void> {
  const { page } = editor;
  await editor.command("aiserve: New Conversation");
  await editor.hasKeyboard();
  await editor.questions();
  await editor.ask("Something else");
  await editor.ended("Another answer");
  await editor.command("aiserve: Rename Conversation");
  await editor.answer("Rename", "Scratch");
  await editor.hasKeyboard();
  await editor.command("aiserve: Conversations");
  const rows = page.locator(".quick-input-list .monaco-list-row");
  await rows.filter({ hasText: "Scratch" }).hover();
  await editor.press("Delete", rows.filter({ hasText: "Scratch" }));
  await editor.press("Delete", page.locator(".monaco-dialog-box"));
  await editor.questions();
  await page.locator(".quick-input-title", { hasText: "Conversations" }).waitFor();
  await eventually(async () => assert.equal(await rows.count(), 1));
  await editor.pick("Because of rounding", undefined, "rounding");
  await editor.hasKeyboard();
  await editor.ended("After the crash");
}

async function key(editor: Editor): Promise<void> {
  const before = editor.serverId();
  await editor.ask("Who am I?");
  await editor.ended("Wrong key");
  await editor.command("aiserve: Set or Remove an API Key");
  await editor.pick("AISERVE_API_KEY");
  await editor.answer("AISERVE_API_KEY", "stored-key");
  await eventually(() => assert.notEqual(editor.serverId(), before));
  await editor.press("Retry");
  await editor.ended("Welcome");
}

async function steer(editor: Editor): Promise<void> {
  await editor.ask("Take your time.");
  await editor.approveCommand();
  await editor.input.fill("Try it out.");
  await editor.input.press("Enter");
  await editor.lastTurn.locator(".steering", { hasText: "With the next step: Try it out." }).waitFor();
  await editor.lastTurn.locator(".command", { hasText: "true" }).waitFor();
  assert.equal(await editor.lastTurn.locator(".steering").textContent(), "");
  await editor.input.fill("Use make.");
  await editor.input.press("Enter");
  await editor.ended(/Try it out.*Use make.*Understood/s);
}

async function inlineCompletion(editor: Editor): Promise<void> {
  const { page } = editor;
  write(join(homedir(), ".config/aiserve/config.toml"), 'completion_model = "scripted"\n');
  await editor.open("price.go", 4);
  await page.keyboard.insertText("var Rate =");
  await page.keyboard.type(" ");
  await page.locator(".ghost-text-decoration", { hasText: "19" }).waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Control+s");
  await eventually(() => assert.match(readFileSync("price.go", "utf8"), /var Rate = 19/));
}

async function missingServer(editor: Editor): Promise<void> {
  editor.setMachineSettings({ "aiserve.path": "aiserve-elsewhere" });
  await editor.panel.getByText(/aiserve-elsewhere.*aiserve\.path/).waitFor();
  editor.setMachineSettings({ "aiserve.mode": "read-only" });
  await editor.panel.getByText(/aiserve-elsewhere/).waitFor({ state: "detached" });
  await editor.ask("/mode");
  await editor.ended("read-only");
}

/** A busy page gets a shorter conversation and a tall answer in one batch. */
async function following({ input }: Editor): Promise<void> {
  for (const lines of [200, 100]) {
    const batch: ToPanel[] = [
      { type: "transcript", turns: [] },
      { type: "begin", key: "k", text: "?" },
      { type: "event", key: "k", at: 0, event: { type: "text", text: "A line.\n\n".repeat(lines) } },
    ];
    await input.evaluate((_, data) => dispatchEvent(new MessageEvent("message", { data })), batch);
    const atEnd = () => Array.from(document.querySelectorAll("main"), (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 8);
    await eventually(async () => assert.deepEqual(await input.evaluate(atEnd), [true]));
  }
}
