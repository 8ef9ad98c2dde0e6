import assert from "node:assert/strict";
import { test } from "node:test";
import { inline, taskOf } from "../panel/inline";

const drawn = {
  "**注意：**这个": "<strong>注意：</strong>这个",
  "见**「配置」**一节": "见<strong>「配置」</strong>一节",
  "one<br>two<BR />three": "one<br>\ntwo<br>\nthree",
  "`<br>` <b>x</b> <br onclick=x>": "<code>&lt;br&gt;</code> &lt;b&gt;x&lt;/b&gt; &lt;br onclick=x&gt;",
  "httpx/__init__.py:7 and __main__.py": "httpx/__init__.py:7 and __main__.py",
  "a/_one.py and b/two_.py in __pycache__/": "a/_one.py and b/two_.py in __pycache__/",
  "__bold__. Then _slanted_.": "<strong>bold</strong>. Then <em>slanted</em>.",
  "**httpx/__init__.py:7**": "<strong>httpx/__init__.py:7</strong>",
  "[__init__.py](a/__init__.py#L2)": '<a href="a/__init__.py#L2">__init__.py</a>',
};

for (const [markdown, html] of Object.entries(drawn)) await test(markdown, () => assert.equal(inline.renderInline(markdown), html));

await test("task lists", () => {
  assert.deepEqual(["[ ] a", "[x] b", "[X] c"].map(taskOf), [{ done: false, text: "a" }, { done: true, text: "b" }, { done: true, text: "c" }]);
  assert.deepEqual(["[x](a.go)", "[y] a", "a [x] b"].map(taskOf), [undefined, undefined, undefined]);
});
