// Cuts a long list into several, so that a new item costs the same however many came before.
import type { Token } from "markdown-it";

const itemsInPiece = 20;

/** The number that an ordered list starts at. */
export function startOf(list: Token): number {
  return Number(list.attrGet("start") ?? 1);
}

/** Marks a list as the rest of the one before it. */
export function continueAt(list: Token, start: number): Token {
  list.attrs = [["class", "continued"], ["start", String(start)]];
  return list;
}

export function inPieces(tokens: Token[]): Token[] {
  let list: Token | undefined;
  let items = 0;
  return tokens.flatMap((token) => {
    if (token.level === 0) [list, items] = [token, 0];
    if (!list || token.type !== "list_item_open" || token.level > 1 || ++items <= itemsInPiece) return token;
    const close = changed(list, { nesting: -1, map: null });
    [list, items] = [continueAt(changed(list, { map: token.map }), startOf(list) + itemsInPiece), 1];
    return [close, list, token];
  });
}

function changed(token: Token, changes: Partial<Token>): Token {
  return Object.assign(Object.create(token) as Token, changes);
}
