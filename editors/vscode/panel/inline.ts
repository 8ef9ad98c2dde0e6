// The Markdown within a paragraph, as models write it.
import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";

export const webAddress = /^https?:\/\//i;

/** The target of a Markdown link to a file: cart.go, cart.go:3-5 or cart.go#L3-L5. */
export const fileAddress = /^([^:#?]+)(?:(?::|#L)(\d+)(?:-L?(\d+))?)?$/;

const lineBreak = /<br\s*\/?>/iy;
const underscoresInPath = /(?<=\/)_+|_+\w+?_+(?=\.[a-z]|\/)/y;

export const inline = new MarkdownIt({ linkify: true }).use(cjkFriendly);
inline.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // main.rs is a file, not a site
inline.validateLink = (address) => webAddress.test(address) || fileAddress.test(address);
inline.normalizeLink = (address) => address;
inline.renderer.rules.image = (tokens, i) => inline.utils.escapeHtml(`[image: ${tokens[i]?.content ?? ""}]`);
addRule("hardbreak", lineBreak); // A table's cell can have no other line break.
addRule("text", underscoresInPath); // __init__.py is no bold "init".

/** Makes a token of this type of whatever the sticky pattern matches. */
function addRule(type: string, pattern: RegExp): void {
  inline.inline.ruler.before("emphasis", `${type}_pattern`, (state, silent) => {
    pattern.lastIndex = state.pos;
    const found = pattern.exec(state.src)?.[0];
    if (!found || state.pos + found.length > state.posMax) return false;
    if (!silent) state.push(type, "", 0).content = found;
    state.pos += found.length;
    return true;
  });
}

/** Reads an item of a task list, such as "[x] Write tests". */
export function taskOf(item: string): { done: boolean; text: string } | undefined {
  const box = /^\[([ xX])\]\s+/.exec(item);
  return box ? { done: box[1] !== " ", text: item.slice(box[0].length) } : undefined;
}
