// Turns what points at code into links that open it.
import { link } from "./dom";

const place = /(?<![\p{L}\p{N}_./@-])((?:[\p{L}\p{N}_.@-]+\/)*[\p{L}\p{N}_.-]+\.[a-z]\w*):(\d+)(?:[-–](\d+))?/giu;

export const webAddress = /^https?:\/\//i;

/** The target of a Markdown link to a file: cart.go, cart.go:3-5 or cart.go#L3-L5. */
export const fileAddress = /^([^:#?]+)(?:(?::|#L)(\d+)(?:-L?(\d+))?)?$/;

export function fileLink(root: string, path: string, first: number, last: number, ...children: (Node | string)[]): HTMLAnchorElement {
  return link({ type: "open", root, path, first, last }, ...children);
}

function linkTo(root: string, [, path = "", first = "1", last = first]: RegExpExecArray, ...children: (Node | string)[]): HTMLAnchorElement {
  return Object.assign(fileLink(root, path, Number(first), Number(last), ...children), { title: `Open ${path}` });
}

export function linkPlaces(fragment: DocumentFragment, root: string): DocumentFragment {
  for (const anchor of fragment.querySelectorAll("a")) {
    const address = anchor.getAttribute("href") ?? "";
    const file = fileAddress.exec(address);
    if (webAddress.test(address)) anchor.title = anchor.href;
    else anchor.replaceWith(...(file ? [linkTo(root, file, ...anchor.childNodes)] : anchor.childNodes));
  }
  const texts: Text[] = [];
  for (const walker = document.createTreeWalker(fragment, NodeFilter.SHOW_TEXT); walker.nextNode(); ) texts.push(walker.currentNode as Text);
  for (const text of texts.filter((each) => !each.parentElement?.closest("a"))) {
    for (const match of [...text.data.matchAll(place)].reverse()) {
      const named = text.splitText(match.index);
      named.splitText(match[0].length);
      named.replaceWith(linkTo(root, match, match[0]));
    }
  }
  return fragment;
}
