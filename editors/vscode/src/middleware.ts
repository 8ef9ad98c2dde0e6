// Fits the server's standard LSP features to an editor that has a panel.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/** A completion costs tokens, so it waits for a real pause in the typing. */
const typingPause = 150;

/** The commands of "Ask AI" actions are run here, so that nothing answers in a document. */
export function middleware(actions: Record<string, (argument?: never) => unknown>): Middleware {
  return {
    executeCommand: (command, [argument]) => actions[command]?.(argument as never),

    async provideCodeActions(document, range, context, token, next) {
      // They apply everywhere, so a light bulb would follow the cursor on every line.
      if (context.triggerKind === vscode.CodeActionTriggerKind.Automatic && range.isEmpty && context.diagnostics.length === 0) return [];
      const offered = await next(document, range, context, token);
      return offered?.filter(({ command }) => (typeof command === "string" ? command : (command?.command ?? "")) in actions);
    },

    async provideInlineCompletionItems(document, position, context, token, next) {
      if (context.triggerKind === vscode.InlineCompletionTriggerKind.Automatic) await sleep(typingPause);
      return token.isCancellationRequested ? null : next(document, position, context, token);
    },
  };
}
