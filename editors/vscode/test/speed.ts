// Measures the panel against the replies that BenchmarkVSCode has scripted. Each line of output is a figure and its unit.
import type { CDPSession, Page } from "playwright-core";
import { type Editor, withEditor } from "./editor";

/** Milliseconds until the frame after each event had been painted: the model's writing, its arrival in the panel, and a key. */
declare const delays: { text: number[]; panel: number[]; keys: number[] };

await withEditor(async (editor) => {
  await stopRecordingTraffic(editor.page);
  await editor.input.evaluate(watch);
  // VS Code is busy with its own start for some seconds, in which a person is still typing.
  await editor.input.pressSequentially("Could you give me a short answer about the price?", { delay: 100 });
  await measure(editor, "short", "A short answer");
  for (let turn = 1; turn < 250; turn++) {
    await editor.ask(`Question ${turn}`);
    await editor.ended(`Question ${turn}`);
  }
  for (const shape of ["mixed", "code", "list"]) await measure(editor, shape, `A long answer of ${shape}`);
});

/** Playwright has the browser copy each WebSocket message to it, which slows the window that is being measured. It has no public switch for that. */
async function stopRecordingTraffic(page: Page): Promise<void> {
  interface Internals {
    _connection: { toImpl(page: Page): { delegate: { _mainFrameSession: { _client: CDPSession } } } };
  }
  await (page as Page & Internals)._connection.toImpl(page).delegate._mainFrameSession._client.send("Network.disable");
}

async function measure(editor: Editor, name: string, question: string): Promise<void> {
  await editor.ask(question);
  await editor.input.evaluate(() => Object.assign(delays, { text: [], panel: [], keys: [] }));
  await editor.lastTurn.locator(".markdown").waitFor();
  // A locator would search the page that is being measured at each use, and a handle does not.
  const input = await editor.input.elementHandle();
  while (await input.evaluate(() => document.querySelector(".working") !== null)) {
    await editor.page.keyboard.type("and then ", { delay: 100 });
  }
  for (const [what, times] of Object.entries(await editor.input.evaluate(() => delays))) {
    times.sort((a, b) => a - b);
    for (const percent of [50, 95]) console.log(times[Math.floor((times.length * percent) / 100)]?.toFixed(1), `${name}-${what}-p${percent}-ms`);
  }
}

/** Runs in the panel. Some of the model's words are the time at which it wrote them. */
function watch(): void {
  Object.assign(window, { delays: { text: [], panel: [], keys: [] } });
  const painted = (then: () => void) => requestAnimationFrame(() => setTimeout(then));
  let newest = 0;
  window.addEventListener("message", ({ timeStamp }) => painted(() => delays.panel.push(performance.now() - timeStamp)));
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes].map((node) => node.textContent)).join(" ");
    const written = [...added.matchAll(/at(\d{13})/g)].map((match) => Number(match[1])).filter((time) => time > newest);
    newest = Math.max(newest, ...written);
    painted(() => delays.text.push(...written.map((time) => Date.now() - time)));
  }).observe(document.querySelector("main") ?? document, { childList: true, subtree: true });
  document.addEventListener("keydown", ({ timeStamp }) => painted(() => delays.keys.push(performance.now() - timeStamp)));
}
