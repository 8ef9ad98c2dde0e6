// However an answer is cut into pieces, it must be drawn as it is when it comes whole.
import assert from "node:assert/strict";
import { join } from "node:path";
import { build } from "esbuild";
import type { Page } from "playwright-core";
import type { Markdown } from "../panel/markdown";

declare const bundled: { Markdown: typeof Markdown };

const parts = [
  ...["\n", "\n", "\n\n", "\r\n", "  ", "    ", "words", "**bold** `a.go:3`", "# ", "#tag", "- ", "1. ", "2. ", "> ", "---", "===", "<b>", "项目😀"],
  ...["```go\n", "```\n", "~~~", "| a | b |\n", "|:-:|--:|\n", "[a](b.go#L2)", "[a]: https://example.com", "x := 1 // note\n\n".repeat(20)],
  ...["\n- a".repeat(50), "\n1. a\n   - b".repeat(45), "\n  ```go\n" + "\tx := `\r\n   y\n".repeat(40)],
];

export async function checkStreaming(page: Page): Promise<void> {
  const entry = join(import.meta.dirname, "../panel/markdown.ts");
  const define = { acquireVsCodeApi: "Object" };
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, globalName: "bundled", write: false, define });
  await page.addScriptTag({ content: outputFiles[0]?.text });

  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const cases = Array.from({ length: 300 }, () => {
    const characters = Array.from(Array.from({ length: 30 }, () => parts[below(parts.length)]).join(""));
    const pieces = [];
    while (characters.length > 0) pieces.push(characters.splice(0, 1 + below(below(4) ? 4 : 200)).join(""));
    return pieces;
  });
  cases.push(("```go\n" + ("x := 1\n".repeat(39) + "\n\ny\n").repeat(4) + "```\nEnd").match(/[^]{1,3}/g) ?? []);
  cases.push(Array.from({ length: 90 }, () => "3. a\n"));
  const drawn = await page.evaluate(
    (cases) =>
      cases.map((pieces) =>
        [pieces, [pieces.join("")]].map((arriving) => {
          const markdown = new bundled.Markdown("/");
          for (const piece of arriving) markdown.append(piece);
          // Where a section ends depends on the pieces, and does not show.
          return new XMLSerializer().serializeToString(markdown.element).replace(/<\/?section>/g, "");
        }),
      ),
    cases,
  );
  for (const [i, [streamed, whole]] of drawn.entries()) assert.equal(streamed, whole, JSON.stringify(cases[i]) + `\n${streamed}\n${whole}`);
  assert.match(drawn.join(), /<table>.*hljs-comment/s);
  assert.deepEqual(drawn.at(-1)?.[0]?.match(/(?<=start=")\d+/g), ["3", "23", "43", "63", "83"]);

  const { strings, links } = await page.evaluate(() => {
    const text = 'See [the guide][g].\n\n```python\nx = """\n' + "if a line\n".repeat(300) + '"""\nreturn x\n```\n\n[g]: https://example.com/guide\n';
    const markdown = new bundled.Markdown("/");
    for (const line of text.split(/(?<=\n)/)) markdown.append(line);
    markdown.linkReferences(text);
    const textsOf = (selector: string) => Array.from(markdown.element.querySelectorAll(selector), (each) => each.textContent);
    return { strings: textsOf(".hljs-string").join(""), links: textsOf("p:first-child a") };
  });
  assert.equal(strings, `"""\n${"if a line\n".repeat(300)}"""`);
  assert.deepEqual(links, ["the guide"]);
}
