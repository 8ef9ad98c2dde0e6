// Turns what points at code into links that open it.
import type { Link, Markup } from "../src/protocol";
import { link } from "./dom";
import { query } from "./host";
import { fileAddress, webAddress } from "./inline";

export function fileLink(root: string, path: string, first: number, last: number, ...children: (Node | string)[]): HTMLAnchorElement {
  return Object.assign(link({ type: "open", root, path, first, last }, ...children), { title: `Open ${path}` });
}

/** Keeps the Markdown links that lead to the web or to a file, and makes text of the others. */
export function linkAddresses(fragment: DocumentFragment, root: string): DocumentFragment {
  for (const anchor of fragment.querySelectorAll("a")) {
    const address = anchor.getAttribute("href") ?? "";
    const [, path, first = "1", last = first] = fileAddress.exec(address) ?? [];
    if (webAddress.test(address)) anchor.title = anchor.href;
    else anchor.replaceWith(...(path ? [fileLink(root, path.replaceAll("%20", " "), Number(first), Number(last), ...anchor.childNodes)] : anchor.childNodes));
  }
  return fragment;
}

/** Links each path:line in drawn Markdown. Only the server can tell where a path begins, since it knows which files there are. */
export async function linkPlaces(drawn: Element, markup: Markup): Promise<void> {
  if (!/:\d/.test(markup.text)) return;
  const links = await query("links", markup).catch(() => []); // The answer can be read without them.
  if (links.length === 0) return;
  const places = new Map(links.map((each) => [each.text, each]));
  const pattern = patternOf(links);
  const texts: Text[] = [];
  for (const walker = document.createTreeWalker(drawn, NodeFilter.SHOW_TEXT); walker.nextNode(); ) texts.push(walker.currentNode as Text);
  for (const text of texts.filter((each) => !each.parentElement?.closest("a, figure"))) {
    for (const { 0: words, index } of [...text.data.matchAll(pattern)].reverse()) {
      const place = places.get(words);
      const named = text.splitText(index);
      named.splitText(words.length);
      if (place) named.replaceWith(fileLink(markup.root, place.path, place.line, place.endLine, words));
    }
  }
}

/** Matches the longest link first, and none that is only a part of another path or number. */
function patternOf(links: Link[]): RegExp {
  const words = links.map(({ text }) => text).sort((a, b) => b.length - a.length);
  return new RegExp(`(?<![\\w/])(?:${words.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})(?!\\d)`, "g");
}
