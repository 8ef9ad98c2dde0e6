// Types and clicks as people do: with pauses, double clicks and reloads, while replies arrive. Arguments after the .vsix name the cases to run.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { type Editor, eventually, pixel, withEditor } from "./editor";
import { key, Model } from "./model";

const model = new Model();
const address = await model.listen();
// The user has set nothing up, and the only local server wants a key.
Object.assign(process.env, { AISERVE_BASE_URL: "", AISERVE_MODEL: "", AISERVE_LOCAL_SERVERS: address });

const cases = [typingAtOnce, typingWhileLoading, typingInFile, typingElsewhere, editingKeys, pickers, doubleClicks, modeWhileWaiting, steeringOrRefusing, pencil, queuedEdit, queuedAtReload, background, saving, savingOverNewer, statuses, reloading, longConversation, longAnswer, links, mentions, writeTests, jobs, unmarkedReasoning, closedPairs];

await withEditor(async (editor) => {
  await firstRun(editor);
  const chosen = process.argv.slice(3);
  for (const each of cases.filter(({ name }) => chosen.length === 0 || chosen.includes(name))) {
    console.time(each.name);
    await editor.startAfresh();
    await each(editor);
    console.timeEnd(each.name);
  }
});

function read(file: string): string {
  return readFileSync(file, "utf8");
}

/** Writes a Go file with a function for each name, and opens it in the first. */
async function openFunctions(editor: Editor, file: string, ...names: string[]): Promise<void> {
  writeFileSync(file, `package shop\n${names.map((name) => `\nfunc ${name}() int {\n\treturn 1\n}\n`).join("")}`);
  await editor.open(file, 4);
}

async function editSelection(editor: Editor, instruction: string): Promise<void> {
  await editor.page.keyboard.press("Alt+i");
  await editor.answer("Edit ", instruction);
  await editor.lastTurn.getByText(instruction).waitFor();
}

async function chooseMode(editor: Editor, mode: string): Promise<void> {
  await editor.press("Mode:");
  await editor.pick(mode);
  await editor.panel.getByRole("button", { name: `Mode: ${mode}` }).waitFor();
}

/** Clicks twice at one place. The second click comes once something else has taken the place. */
async function doubleClick({ page }: Editor, target: Locator, between: () => Promise<unknown>): Promise<void> {
  await target.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

async function firstRun(editor: Editor): Promise<void> {
  const { panel } = editor;
  const setup = panel.getByRole("group", { name: "Set up a model" });
  await setup.waitFor();
  await panel.locator("input[type=file]").setInputFiles(pixel);
  await editor.ask("What is this?");
  await editor.ended("Set up a model");
  await editor.reload();
  await editor.ended(/What is this.*dot\.png.*Set up a model/s);
  assert.deepEqual(await editor.lastTurn.locator(".problem button").allTextContents(), ["Set up a model"]);

  await setup.getByRole("option").last().waitFor({ state: "attached" });
  await setup.getByLabel("Provider").selectOption({ index: (await setup.getByRole("option").count()) - 1 });
  await setup.getByLabel("Address").fill(address);
  await setup.getByLabel("Model", { exact: true }).fill("first");
  await setup.getByLabel("API key").fill("a-wrong-key-0123");
  await editor.press("Connect");
  await setup.getByText("Wrong key").waitFor();
  await setup.getByLabel("API key").fill(key);
  await setup.getByLabel("API key").press("Enter");
  await model.say("Ready");
  await panel.getByRole("button", { name: /Model: .*first/ }).waitFor();
  await editor.press("Retry");
  await setup.waitFor({ state: "hidden" });
  assert.match(await model.say("A dot."), /data:image\/png/);
  await editor.ended(/dot\.png.*A dot/s);

  await editor.press("Edit this message");
  await editor.press("Remove dot.png");
  await editor.input.press("Enter");
  assert.doesNotMatch(await model.say("Nothing."), /data:image\/png/);
  await editor.ended("Nothing.");
  assert.equal(await editor.lastTurn.locator(".chip").count(), 0);

  await editor.command("aiserve: Settings");
  await editor.page.locator(".setting-item-label", { hasText: "Base Url" }).waitFor();
  await editor.press("Close", editor.page.locator(".monaco-modal-editor-block"));
}

async function typingAtOnce(editor: Editor): Promise<void> {
  const { page, input } = editor;
  const { keyboard } = page;
  const whileHostIsStopped = async (keys: string[], text: string, then?: () => Promise<void>) => {
    const host = editor.extensionHostId();
    process.kill(host, "SIGSTOP");
    try {
      for (const each of keys) await keyboard.press(each, { delay: 80 });
      await keyboard.type(text, { delay: 80 });
      await then?.();
    } finally {
      process.kill(host, "SIGCONT");
    }
  };
  const typeInPanel = (text: string) => () => editor.hasKeyboard().then(() => keyboard.type(text, { delay: 80 }));
  await openFunctions(editor, "once.go", "Once");
  await keyboard.press("Shift+End");
  await whileHostIsStopped(["Alt+i"], "why");
  await page.locator(".quick-input-title", { hasText: "Edit once.go:4" }).waitFor();
  await keyboard.press("Escape");
  await page.locator(".editor-instance .monaco-editor.focused").waitFor();
  // VS Code itself drops the keys that come while it hands the keyboard to a panel, so only the end is certain.
  await whileHostIsStopped(["Alt+a"], "why", typeInPanel(" is this"));
  await keyboard.type(" here", { delay: 80 });
  await eventually(async () => assert.match(await input.inputValue(), /^@once\.go:4 [why]* is this here$/));
  assert.equal(await page.locator(".tab.dirty").count(), 0);

  await input.press("Enter");
  await model.asked();
  await editor.open("once.go", 4);
  await model.edit(["once.go", "1", "2"]);
  await editor.proposes("return 2");
  // The host has armed the verdicts' keys by the time that it reports a later move of the cursor.
  await keyboard.press("ArrowUp");
  await editor.panel.getByRole("button", { name: "once.go:3" }).waitFor();
  await whileHostIsStopped(["Alt+d", "Control+Enter"], "thanks", typeInPanel(" a lot"));
  await model.say("It is two.");
  await editor.ended("1 file changed");
  assert.match(await input.inputValue(), / a lot$/);
  assert.equal(read("once.go"), "package shop\n\nfunc Once() int {\n\treturn 2\n}\n");
  await input.fill("");
}

async function typingWhileLoading(editor: Editor): Promise<void> {
  const { page, input } = editor;
  const { keyboard } = page;
  await openFunctions(editor, "early.go", "Early");
  await editor.command("View: Show Explorer"); // So the next window's panel has no page yet.
  await editor.reloadWindow();
  await editor.shows("Early");
  await editor.open("early.go", 4);
  await editor.command("aiserve: Stop"); // The extension's keys are known by then.
  await page.locator(".editor-instance .monaco-editor.focused").waitFor();
  await keyboard.press("Shift+End");
  await keyboard.press("Alt+a");
  await page.waitForFunction(() => document.querySelector(".quick-input-title")?.textContent === "Ask aiserve");
  let typed = "";
  for (let afterwards = 0; afterwards < 10; ) {
    const next = String(typed.length % 10);
    await keyboard.type(next, { delay: 20 });
    typed += next;
    if (await page.locator(".quick-input-widget").isHidden()) afterwards++;
  }
  await eventually(async () => assert.equal(await input.inputValue(), `@early.go:4 ${typed}`));
  assert.equal(await page.locator(".tab.dirty").count(), 0);
  await keyboard.press("Enter");
  assert.match(await model.say("Early enough."), new RegExp(typed));
  await editor.ended("Early enough.");
}

async function typingInFile(editor: Editor): Promise<void> {
  const { keyboard } = editor.page;
  await openFunctions(editor, "typing.go", "Typed");
  await editSelection(editor, "return two");
  await keyboard.press("Control+End");
  await keyboard.type("// before the pause, ", { delay: 30 });
  await pause(2000);
  await Promise.all([model.say("```go\nfunc Typed() int {\n\treturn 2\n}\n```"), keyboard.type("while it arrives, ", { delay: 60 })]);
  await editor.proposes("return 2");
  await keyboard.type("and after.", { delay: 60 });
  await keyboard.press("Control+Enter"); // In a file this starts a line.
  await keyboard.type("// Next line.");
  await keyboard.press("Control+s");
  await eventually(() => assert.match(read("typing.go"), /return 1\n}\n\/\/ before the pause, while it arrives, and after\.\n\/\/ Next line\./));

  await keyboard.press("Alt+d");
  await editor.page.locator(".monaco-diff-editor .monaco-editor.focused").waitFor();
  await keyboard.press("Control+Enter");
  await editor.ended("1 file changed");
  await keyboard.type(" Back here.");
  await keyboard.press("Control+s");
  await eventually(() => assert.match(read("typing.go"), /return 2\n[^]*Next line\. Back here\./));
}

async function typingElsewhere(editor: Editor): Promise<void> {
  const { page, input } = editor;
  await openFunctions(editor, "elsewhere.go", "Elsewhere");
  await editSelection(editor, "return two");
  await input.click();
  await Promise.all([model.say("```go\nfunc Elsewhere() int {\n\treturn 2\n}\n```"), page.keyboard.type("in the panel, ", { delay: 60 })]);
  await editor.proposes("return 2");
  await page.keyboard.type("all of it", { delay: 60 });
  assert.equal(await input.inputValue(), "in the panel, all of it");
  await editor.press("Reject all");
  await editor.ended("Not applied");
  await page.getByRole("tab", { name: "proposed" }).waitFor({ state: "detached" });
  await page.keyboard.type(", and more");
  assert.equal(await input.inputValue(), "in the panel, all of it, and more");

  await editor.ask("Make it three.");
  await editor.command("Terminal: Create New Terminal");
  await page.locator(".terminal.xterm.focus").waitFor();
  await Promise.all([model.edit(["elsewhere.go", "1", "3"]), page.keyboard.type("touch typed-", { delay: 60 })]);
  await editor.proposes("return 3");
  await page.keyboard.type("in-terminal; exit\n", { delay: 60 });
  await eventually(() => assert.equal(existsSync("typed-in-terminal"), true));
  await page.locator(".part.panel").waitFor({ state: "hidden" }); // VS Code moves the keyboard when the terminal closes.

  // The question came from the panel, so the keyboard goes back there.
  await page.locator(".codelens-decoration").getByText("Accept").click();
  await model.say("It is three.");
  await editor.ended("It is three.");
  await page.keyboard.type("Thanks");
  assert.equal(await input.inputValue(), "Thanks");
  await input.fill("");

  // The first proposal has outlasted these turns.
  await editor.press("Undo this turn");
  await editor.ended("undone");
  await editor.press("Review again");
  await editor.press("Accept all");
  await editor.ended("1 file changed");
  assert.match(read("elsewhere.go"), /return 2/);
}

async function editingKeys(editor: Editor): Promise<void> {
  const { page, input } = editor;
  const { keyboard } = page;
  await openFunctions(editor, "keys.go", "Keys");
  await keyboard.press("Control+End");
  await keyboard.type("// Mine.");
  // The workbench learns that the panel has the keyboard only some time after the click.
  for (const wait of [0, 40, 100, 200]) {
    await input.fill("old");
    await editor.open("keys.go", 4);
    await input.click();
    await pause(wait);
    await keyboard.press("Control+a");
    await keyboard.type("new", { delay: 40 });
    assert.equal(await input.inputValue(), "new");
    await editor.open("keys.go", 4);
    await input.click();
    await pause(wait);
    await keyboard.press("Control+z");
  }
  await editor.open("keys.go", 4);
  await keyboard.press("Control+s");
  await eventually(() => assert.equal(read("keys.go"), "package shop\n\nfunc Keys() int {\n\treturn 1\n}\n// Mine."));
  await editor.ask("Is it whole?");
  await model.say("It is whole.");
  await editor.ended("It is whole.");
}

async function pickers(editor: Editor): Promise<void> {
  const { page, input } = editor;
  const typesInPanel = async (text: string) => {
    await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await editor.hasKeyboard();
    await page.keyboard.type(text, { delay: 20 });
    assert.equal(await input.inputValue(), text);
  };
  await openFunctions(editor, "picked.go", "Picked");
  await editor.press("Model:");
  await editor.pick("second");
  await typesInPanel("After the picker");
  await page.keyboard.press("Enter");
  assert.match(await model.say("From the second."), /"model":"second"/);
  await editor.ended("From the second.");

  await editor.press("Conversations", page.locator(".sidebar"));
  await editor.pick("After the picker");
  await typesInPanel("After the list");
  await input.fill("");
  await editor.press("Mode:");
  await page.locator(".quick-input-list").getByText("read-only").waitFor();
  await page.keyboard.press("Escape");
  await typesInPanel("After Escape");
  await input.fill("");
  assert.equal(await page.locator(".tab.dirty").count(), 0);
}

async function modeWhileWaiting(editor: Editor): Promise<void> {
  const toAuto = editor.panel.getByRole("button", { name: "Run, and switch to auto mode" });
  await editor.ask("Run it.");
  await model.call("run", { command: "true" });
  await toAuto.waitFor();
  await chooseMode(editor, "auto");
  await toAuto.waitFor({ state: "hidden" });
  await editor.approveCommand();
  await model.say("It ran.");
  await editor.ended("It ran.");
}

async function steeringOrRefusing(editor: Editor): Promise<void> {
  const { keyboard } = editor.page;
  const approval = editor.panel.getByRole("group", { name: "Approval" });
  await editor.ask("Run two things.");
  await model.asked();
  await keyboard.type("Also mind");
  await model.call("run", { command: "touch wanted" });
  await approval.waitFor();
  await keyboard.type(" the tax.\n");
  await editor.lastTurn.locator(".steering", { hasText: "Also mind the tax." }).waitFor();
  await editor.approveCommand();
  assert.match(await model.call("run", { command: "touch unwanted" }), /Also mind the tax/);
  await approval.getByText("touch unwanted").waitFor();
  await editor.input.click();
  await keyboard.type("Not that one.\n");
  assert.match(await model.say("As you wish."), /Not that one/);
  await editor.ended("As you wish.");
  assert.deepEqual(["wanted", "unwanted"].map(existsSync), [true, false]);
}

async function pencil(editor: Editor): Promise<void> {
  const { input, page } = editor;
  await editor.ask("First?");
  await model.say("First.");
  await editor.ended("First.");
  await input.fill("A draft");
  await editor.press("Edit this message");
  await page.keyboard.type(" Really?");
  await page.keyboard.press("Escape");
  assert.equal(await input.inputValue(), "A draft");
  await editor.press("Edit this message");
  await page.keyboard.type(" Really?");
  await editor.reload();
  await editor.ended("First.");
  assert.equal(await input.inputValue(), "A draft\nFirst? Really?");
  await input.fill("");
}

async function doubleClicks(editor: Editor): Promise<void> {
  const { panel, page } = editor;
  const approval = panel.getByRole("group", { name: "Approval" });
  const run = approval.getByRole("button", { name: "Run", exact: true });
  const next = async (command: string) => {
    await model.call("run", { command });
    await approval.filter({ hasText: command }).getByRole("button", { name: "Run", exact: true }).hover();
  };
  await openFunctions(editor, "twice.go", "Twice");
  await editor.ask("Do several things.");
  await model.call("run", { command: "touch read" });
  await doubleClick(editor, run, () => next("touch unread"));
  await editor.ask("No.");
  await model.edit(["twice.go", "1", "2"]);
  await doubleClick(editor, approval.getByRole("button", { name: "Accept all" }), () => next("touch unread-too"));
  await editor.ask("No.");

  // In the title bar, the second click would accept the next file.
  await model.edit(["twice.go", "2", "3"], ["price.go", "9.99", "0.00"]);
  await editor.proposes("return 3");
  await page.getByRole("button", { name: "Accept File" }).dblclick({ delay: 60 });
  await editor.proposes("0.00");
  await editor.press("Reject the rest");
  await model.say("That is all.");
  await editor.ended("That is all.");
  assert.deepEqual(["read", "unread", "unread-too"].map(existsSync), [true, false, false]);
  assert.match(read("twice.go") + read("price.go"), /return 3[^]*9\.99/);

  const calls = model.bodies.length;
  await panel.getByRole("button", { name: "Retry" }).dblclick();
  await model.say("Once more.");
  await editor.ended("Once more.");
  await editor.questions("Do several things.");
  assert.equal(model.bodies.length, calls + 1);
}

async function queuedEdit(editor: Editor): Promise<void> {
  await openFunctions(editor, "queued.go", "One", "Two", "Three");
  await editSelection(editor, "make it longer");
  await editor.open("queued.go", 12);
  await editSelection(editor, "return three");
  await model.say("```go\nfunc One() int {\n\ta := 1\n\ta++\n\ta++\n\ta++\n\treturn a\n}\n```");
  await editor.press("Accept all");
  await model.say("```go\nfunc Three() int {\n\treturn 3\n}\n```");
  await editor.proposes("return 3");
  await editor.press("Accept all");
  await editor.ended("1 file changed");
  assert.match(read("queued.go"), /return a\n}\n\nfunc Two\(\) int {\n\treturn 1\n}\n\nfunc Three\(\) int {\n\treturn 3\n}\n$/);
}

async function queuedAtReload(editor: Editor): Promise<void> {
  await editor.ask("A slow one, cut short.");
  await model.asked();
  await editor.ask("Mind the tax.");
  await editor.lastTurn.locator(".steering", { hasText: "Mind the tax." }).waitFor();
  await editor.ask("/edit the queued one");
  await editor.lastTurn.getByText("Queued", { exact: true }).waitFor();
  await editor.reload();
  await editor.ended(/the queued one.*This was not sent/s);
  await editor.panel.getByText("Mind the tax.").waitFor();
  await model.idle();
}

async function background(editor: Editor): Promise<void> {
  const { page } = editor;
  await editor.ask("A slow one.");
  await model.asked();
  await editor.ask("/explain the queued one");
  await editor.lastTurn.getByText("Queued", { exact: true }).waitFor();
  await editor.press("New Conversation", page.locator(".sidebar"));
  await editor.questions();
  await editor.input.fill("a draft");
  await model.call("run", { command: "echo from behind" });
  const notification = page.locator(".notification-toast", { hasText: "waiting for your approval" });
  await notification.waitFor();
  await page.keyboard.type(" goes on");
  assert.equal(await editor.input.inputValue(), "a draft goes on");
  await editor.questions();

  await editor.press("Show", notification);
  await editor.approveCommand();
  await editor.press("New Conversation", page.locator(".sidebar"));
  await editor.questions();
  assert.equal(await editor.panel.getByText("Approval needed").count(), 0);
  await model.say("The slow answer.");
  await model.say("The queued answer.");
  await page.locator(".notification-toast", { hasText: "has finished" }).waitFor();
  await editor.command("aiserve: Conversations");
  await editor.pick("A slow one.");
  await editor.ended("The queued answer.");
  await editor.panel.locator("article", { hasText: /from behind.*The slow answer/s }).waitFor();
  await editor.command("Notifications: Clear All Notifications");
}

async function saving(editor: Editor): Promise<void> {
  const { page } = editor;
  writeFileSync("closed.go", "package shop\n\nconst Closed = 1\n");
  await openFunctions(editor, "dirty.go", "Dirty");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("// My own typing.");
  await openFunctions(editor, "clean.go", "Clean");
  await chooseMode(editor, "accept-edits");
  await editor.ask("Change all three.");
  await model.edit(["closed.go", "1", "2"], ["clean.go", "1", "2"], ["dirty.go", "1", "2"]);
  await model.say("Changed.");
  await editor.ended("3 files changed");
  assert.deepEqual(["closed.go", "clean.go", "dirty.go"].map((file) => read(file).includes("2")), [true, true, false]);
  const warning = editor.panel.locator(".unsaved .notice", { hasText: "Not saved yet: dirty.go." });
  await editor.command("aiserve: New Conversation");
  await editor.questions();
  await editor.command("aiserve: Conversations");
  await editor.pick("Change all three.");
  await editor.ended("3 files changed");
  await editor.press("Save", warning);
  await warning.waitFor({ state: "detached" });
  assert.match(read("dirty.go"), /return 2[^]*My own typing/);

  const changes = editor.panel.getByRole("group", { name: "Changed files" }).first();
  await changes.locator("summary", { hasText: "closed.go" }).getByText("+1").click();
  await changes.getByText("+const Closed = 2").waitFor();
  await editor.reload();
  await editor.press("Undo this turn");
  await changes.getByText("Undone").waitFor();
  await eventually(() => assert.doesNotMatch(read("closed.go") + read("clean.go") + read("dirty.go"), /2/));
  assert.match(read("dirty.go"), /My own typing/);

  await editor.open("dirty.go", 1);
  await page.keyboard.type("// More typing.\n");
  await editor.ask("Change it again.");
  await model.edit(["dirty.go", "return 1", "return 3"]);
  await model.say("Changed again.");
  await warning.waitFor();
  await editor.open("clean.go");
  await pause(2500); // VS Code backs up unsaved text a second after it has changed.
  await editor.reload();
  await warning.waitFor();
  await editor.open("dirty.go", 1);
  await page.keyboard.press("Control+s");
  await warning.waitFor({ state: "detached" });
}

async function savingOverNewer(editor: Editor): Promise<void> {
  const { page } = editor;
  await openFunctions(editor, "newer.go", "First", "Second", "Third");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("// My own typing.");
  await chooseMode(editor, "accept-edits");
  writeFileSync("newer.go", read("newer.go").replace("First", "FromOutside"));
  await editor.ask("Rename the second.");
  await model.edit(["newer.go", "Second", "FromTheModel"]);
  await model.say("Renamed.");
  await editor.ended("Renamed.");
  await editor.press("Save", editor.panel.locator(".unsaved"));
  await page.locator(".notification-toast", { hasText: "Overwrite loses nothing" }).waitFor();
  await editor.press("Overwrite", page.locator(".notifications-toasts"));
  await eventually(() => assert.match(read("newer.go"), /FromOutside[^]*FromTheModel[^]*My own typing/));
  await editor.command("Notifications: Clear All Notifications");
}

async function statuses(editor: Editor): Promise<void> {
  const { lastTurn, panel } = editor;
  const step = (status: string, text: string | RegExp) => lastTurn.locator(`.step[data-status=${status}]`, { hasText: text }).waitFor();
  await chooseMode(editor, "read-only");
  await editor.ask("Try it.");
  await model.call("todo", { items: [{ text: "Look" }, { text: "Wait" }] });
  await model.call("read_file", { path: "absent.go" });
  await step("failed", /absent\.go.*failed/);
  await model.call("run", { command: "touch x" });
  await step("refused", /touch x.*refused/);
  await chooseMode(editor, "approve");
  await model.call("todo", { items: [{ text: "Look", done: true }, { text: "Wait" }] });
  await model.call("run", { command: "echo so far\nsleep 60" });
  await step("waiting", "echo so far");
  assert.match((await lastTurn.locator(".command").textContent()) ?? "", /echo so far\n.*sleep 60/);
  await editor.press("switch to auto");
  await panel.getByRole("button", { name: "Mode: auto" }).waitFor();
  await lastTurn.locator(".live", { hasText: "so far" }).waitFor();
  await step("running", /\d s/);
  const marks = await panel.getByRole("list", { name: "To-do list" }).getByRole("img").evaluateAll((all) => all.map((mark) => mark.ariaLabel));
  assert.deepEqual(marks, ["Done", "To do"]);

  await lastTurn.locator(".live").click();
  await editor.page.keyboard.press("Escape");
  await editor.ended("Stopped");
  assert.equal(await lastTurn.locator(".codicon-loading").count(), 0);
  await editor.page.keyboard.type("Go on");
  assert.equal(await editor.input.inputValue(), "Go on");
  await editor.input.fill("");
}

async function reloading(editor: Editor): Promise<void> {
  const { panel } = editor;
  const shown = () => panel.locator("article :is(.words, summary, .markdown, .problem, .step[data-status] > .subject, .step .time)").allTextContents();
  await editor.open("cart.go", 3);
  await editor.ask("/model second");
  await editor.ended("second");
  await chooseMode(editor, "auto");
  await editor.reload();
  await panel.getByRole("button", { name: /Model: .*second/ }).waitFor();
  await panel.getByRole("button", { name: "Mode: auto" }).waitFor();
  for (const question of ["Why?", "And why?"]) {
    await editor.ask(question);
    assert.match(await model.say(`${question} Because.`), /"model":"second"/);
    await editor.ended(`${question} Because.`);
  }
  await editor.ask("/run sleep 1; echo $((6 * 7))");
  await editor.ended(/42|exit status/);
  await editor.ask("Once more?");
  await model.fail(401, "The key has lapsed");
  await editor.ended("The key has lapsed");
  const before = await shown();
  assert.equal(before.filter((text) => text.startsWith("Context")).length, 3);
  assert.match(before.join("\n"), /^\d+ s$/m);
  await editor.input.fill("An older draft");
  await editor.reload();
  await editor.ended("The key has lapsed");
  assert.deepEqual(await shown(), before);

  assert.equal(await editor.input.inputValue(), "An older draft");
  await editor.input.fill("The newest draft");
  await editor.page.reload();
  assert.equal(await editor.input.inputValue(), "The newest draft");
  await editor.ended("The key has lapsed");
  await editor.input.fill("");
}

async function longConversation(editor: Editor): Promise<void> {
  const questions = Array.from({ length: 34 }, (_, i) => `Question ${i + 1}.`);
  for (const question of questions) {
    await editor.ask(question);
    await model.say("A line.\n\n".repeat(5));
    await editor.ended(question);
  }
  const scrollToStart = async () => {
    await editor.lastTurn.hover();
    await eventually(async () => {
      await editor.page.mouse.wheel(0, -10_000);
      assert.equal(await editor.panel.getByText("Question 1.", { exact: true }).count(), 1);
    });
    await editor.questions(...questions);
  };
  await editor.questions(...questions.slice(-11));
  await scrollToStart();
  await editor.reload(); // This loads only the last 30.
  await editor.questions(...questions.slice(-10));
  await scrollToStart();
  await editor.panel.getByRole("button", { name: "Edit this message" }).nth(1).click();
  await editor.ask("Another second question.");
  await model.say("Another answer.");
  await editor.ended("Another answer.");
  await editor.questions("Question 1.", "Another second question.");
}

async function unmarkedReasoning(editor: Editor): Promise<void> {
  const { lastTurn, page } = editor;
  const answer = () => lastTurn.locator(".body > .markdown").allTextContents();
  await editor.ask("/model second"); // The server remembers this of a model, and the next case needs the first.
  await editor.ended("second");
  await editor.ask("How much?");
  await model.say('Looking.\n<tool_call>{"name":"list_dir","arguments":{"path":"."}}</tool_call>');
  const end = await model.begin("Perhaps 四十.\n\nOr not.\n");
  await lastTurn.getByText("Perhaps 四十.").waitFor();
  end("</think>It is 42.");
  await editor.ended("It is 42.");
  assert.deepEqual(await answer(), ["Looking.", "It is 42."]);
  await editor.press("Copy the answer");
  await eventually(async () => assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^Looking\.\s+It is 42\.$/));
  await lastTurn.getByText("Reasoning", { exact: true }).click();
  await lastTurn.locator(".reasoning", { hasText: /Perhaps 四十.*Or not/s }).waitFor();
}

async function longAnswer(editor: Editor): Promise<void> {
  const { page } = editor;
  const scrollUntil = (distance: number, shown: Locator) =>
    eventually(async () => {
      await page.mouse.wheel(0, distance);
      await pause(200);
      assert.equal(await isOnScreen(shown), true);
    });
  await editor.ask("First.");
  await model.say("A short answer.");
  await editor.ended("First.");
  await editor.ask("Second.");
  const end = await model.begin("A line.\n\n".repeat(300));
  await editor.questions("Second.");
  end("The last line.");
  await editor.ended("The last line.");
  const lastLine = editor.panel.locator("main").getByText("The last line.");
  await eventually(async () => assert.equal(await isOnScreen(lastLine), true));

  await editor.panel.locator("main").hover();
  await scrollUntil(-10_000, editor.panel.getByText("First.", { exact: true }));
  await editor.questions("First.", "Second.");

  // The dimming starts at the turn that is being replaced, so that one has to stay.
  await editor.panel.getByRole("button", { name: "Edit this message" }).first().click();
  await scrollUntil(100_000, lastLine);
  await editor.questions("First.", "Second.");
  await editor.press("Cancel");
}

function isOnScreen(part: Locator): Promise<boolean> {
  return part.evaluateAll((found) => found.some((each) => each.getBoundingClientRect().top >= 0 && each.getBoundingClientRect().bottom <= innerHeight));
}

async function links(editor: Editor): Promise<void> {
  const { lastTurn, page } = editor;
  for (const file of ["Makefile", "my notes.txt", "__init__.py"]) writeFileSync(file, "\n\n# The third line.\n");
  await editor.ask("Where?");
  await model.say("定义在cart.go:3，见 Makefile:3, __init__.py:3 and my notes.txt:3, not example.com:8080.\n\n- [x] **注意：**这个<br>好");
  await editor.ended("这个");
  await eventually(async () => assert.deepEqual(await lastTurn.locator(".markdown a").allTextContents(), ["cart.go:3", "Makefile:3", "__init__.py:3", "my notes.txt:3"]));
  assert.equal(await lastTurn.locator("li:has(.check):has(strong):has(br)").textContent(), "注意：这个\n好");
  await lastTurn.getByRole("link", { name: "my notes.txt:3" }).click();
  await editor.shows("The third line");
  await page.getByText("Ln 3, Col 1").waitFor();

  writeFileSync("client.py", `class Client:\n${"    # A comment.\n".repeat(20)}    def other(self):\n        pass\n\n    def send(self):\n        pass\n`);
  writeFileSync("use.py", "from client import Client\n\ndef use():\n    Client().send()\n");
  await editor.open("use.py", 4);
  await editor.ask("What is sent?");
  await model.say("Nothing.");
  await editor.ended("Nothing.");
  await lastTurn.locator(".context summary").click();
  await lastTurn.getByRole("link", { name: "Client.send" }).click();
  await page.locator(".tab.active", { hasText: "client.py" }).waitFor();
  await lastTurn.getByText("client.py:25").waitFor();
}

async function mentions(editor: Editor): Promise<void> {
  const { input, panel } = editor;
  writeFileSync("basket.go", "package shop\n\ntype BasketState int\n\ntype Basket struct{}\n");
  writeFileSync("shopping list.txt", "Milk\n");
  const offered = (typed: string, name: string) =>
    eventually(async (timeout) => {
      await input.fill("");
      await input.pressSequentially(typed, { delay: 30 });
      await panel.getByRole("option", { name }).first().waitFor({ timeout }); // The index may not have the file yet.
    });
  await offered("请看@shopping li", "shopping list.txt");
  await input.press("Enter");
  assert.equal(await input.inputValue(), '请看@"shopping list.txt" ');
  await offered("Explain @Basket", "@BasketState");
  await input.press("Enter");
  await model.say("A basket.");
  await editor.ended("A basket.");
  await editor.questions("Explain @Basket");
}

async function writeTests(editor: Editor): Promise<void> {
  await openFunctions(editor, "tested.go", "Tested");
  await editor.ask("/test");
  await model.say('```go\npackage shop\n\nimport "testing"\n\nfunc TestTested(t *testing.T) { Tested() }\n```');
  await editor.press("Accept all");
  await editor.ended("1 file changed");
  await editor.page.locator(".tab.active", { hasText: /tested_test\.go$/ }).waitFor();
  await editor.shows("TestTested");
  await editor.hasKeyboard();
}

async function jobs(editor: Editor): Promise<void> {
  const list = editor.panel.getByRole("group", { name: "Background jobs" });
  await editor.ask("Start the server.");
  await model.call("run", { command: "echo $((6 * 7)); sleep 600", background: true });
  await editor.approveCommand();
  await model.say("It runs.");
  await editor.ended("It runs.");
  await list.getByText("sleep 600").click();
  await list.locator("pre", { hasText: "42" }).waitFor();
  await editor.press("Stop job 1");
  await editor.press("Dismiss job 1");
  await list.getByText("sleep 600").waitFor({ state: "detached" });
}

async function closedPairs(editor: Editor): Promise<void> {
  const { page } = editor;
  writeFileSync("pairs.go", "package shop\n\n");
  model.standingAnswer = '```go\nPORT", 8080)\n```';
  editor.setMachineSettings({ "aiserve.completionModel": "first" });
  await editor.open("pairs.go", 3);
  await page.keyboard.insertText("var port = env");
  await page.keyboard.type('("');
  // Nothing shows when the server has the new setting, so the quote is typed again until it does.
  await eventually(async (timeout) => {
    await page.keyboard.press("Backspace");
    await page.keyboard.type('"');
    await page.locator(".ghost-text-decoration", { hasText: "PORT" }).waitFor({ timeout });
  });
  await page.keyboard.press("Tab");
  await page.keyboard.press("Control+s");
  await eventually(() => assert.equal(read("pairs.go"), 'package shop\n\nvar port = env("PORT", 8080)'));
}
