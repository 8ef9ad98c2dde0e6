// Wires commands and the panel's messages to the parts that do the work.
import * as vscode from "vscode";
import { Chat } from "./chat";
import * as editor from "./editor";
import { Keys } from "./keys";
import type { FromPanel, Verdict } from "./messages";
import { middleware } from "./middleware";
import { Panel } from "./panel";
import { Pickers } from "./pickers";
import type { Question } from "./protocol";
import { Review, scheme } from "./review";
import { describe, Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const keys = new Keys(context.secrets);
  const actions = middleware({
    "aiserve.ask": (question?: Question) => (question ? ask(question) : panel.focus()),
    "aiserve.resume": () => pickers.resume().then(() => panel.focus()),
  });
  const server = (running = new Server(context.extensionUri, keys, actions));
  const panel = new Panel(context.extensionUri);
  const review = new Review();
  const chat = new Chat(server, panel, review, context.workspaceState);
  const pickers = new Pickers(server, chat);

  function ask({ text, location = editor.location() }: Question): void {
    report(panel.reveal(), chat.send({ text, location }, true));
  }

  async function editSelection(): Promise<void> {
    const location = editor.location();
    const instruction = await vscode.window.showInputBox({ title: `Edit ${editor.place() ?? "the selection"}`, prompt: "What should change?" });
    if (instruction?.trim()) ask({ text: `/edit ${instruction}`, location });
  }

  async function restart(): Promise<void> {
    await chat.enqueue(() => server.stop());
    await chat.restore();
  }

  const showPlace = () => panel.tell({ type: "place", label: editor.place() });

  async function receive(message: FromPanel): Promise<unknown> {
    switch (message.type) {
      case "ready":
        showPlace();
        return chat.showStatus();
      case "send": {
        const { text, from, images, withPlace } = message;
        if (!from && images.length === 0 && (await chat.steer(text))) return;
        return chat.send({ text, from, images: images.length > 0 ? images : undefined, location: withPlace ? editor.location() : undefined });
      }
      case "retry":
        return chat.retry(message.key);
      case "complete": {
        // A failure shows when the question is sent.
        const params = { text: message.text, conversation: chat.conversation, location: editor.location() };
        const found = await server.request("aiserve/complete", params).catch(() => undefined);
        panel.tell({ type: "completions", text: message.text, items: found?.items ?? [] });
        return;
      }
      case "approve":
        return chat.approve(message.approval, message.choice);
      case "review":
        return message.action === "show" ? review.show(message.file ?? 0) : review.decideRest(message.action, message.file);
      case "open":
        return editor.open(message.root, message.path, message.first, message.last);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "insert":
        return editor.insert(message.text);
      case "block":
        return chat.send({ text: `${message.command}\n${fenced(message.language, message.code)}`, location: editor.location() });
      case "command":
        return commands[message.name]();
    }
  }

  const commands = {
    "chat.addSelection": () => panel.focus(editor.mention()),
    "chat.new": () => Promise.all([panel.focus(), chat.open()]),
    "chat.history": () => panel.reveal().then(() => pickers.history()),
    "chat.rename": () => pickers.rename(),
    "chat.delete": () => pickers.delete(),
    "chat.stop": () => chat.stop(),
    "chat.model": () => pickers.model(),
    editSelection,
    setKey: async () => keys.edit((await server.request("aiserve/status", {})).keys),
    settings: () => vscode.commands.executeCommand("workbench.action.openSettings", `@ext:${context.extension.id}`),
    restart: () => {
      chat.stop();
      return restart();
    },
    "review.decide": (verdict: Verdict | null, file: number, hunk: number) => review.decideHunk(verdict, file, hunk),
    "review.acceptHunk": () => review.decideHere("accept", "hunk"),
    "review.rejectHunk": () => review.decideHere("reject", "hunk"),
    "review.acceptFile": (uri?: vscode.Uri) => review.decideHere("accept", "file", uri),
    "review.rejectFile": (uri?: vscode.Uri) => review.decideHere("reject", "file", uri),
    "review.acceptAll": () => review.decideRest("accept"),
    "review.rejectAll": () => review.decideRest("reject"),
  };

  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`aiserve.${name}`, run)),
    vscode.window.registerWebviewViewProvider("aiserve.chat", panel, { webviewOptions: { retainContextWhenHidden: true } }),
    vscode.workspace.registerTextDocumentContentProvider(scheme, review),
    vscode.languages.registerCodeLensProvider({ scheme }, review),
    vscode.workspace.onDidChangeTextDocument((change) => review.followText(change)),
    vscode.window.onDidChangeTextEditorSelection((change) => review.noteTyping(change)),
    panel.onMessage((message) => report(receive(message))),
    vscode.window.onDidChangeActiveTextEditor(showPlace),
    vscode.window.onDidChangeTextEditorSelection(showPlace),
    context.secrets.onDidChange(() => report(restart())),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("aiserve.path")) report(restart());
      else if (change.affectsConfiguration("aiserve")) report(server.sendSettings().then(() => chat.showStatus()));
    }),
  );
  // Diffs that the last window left open can no longer be answered.
  report(review.close(), chat.restore());
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function report(...tasks: Promise<unknown>[]): void {
  Promise.all(tasks).catch((error: unknown) => vscode.window.showErrorMessage(describe(error)));
}

function fenced(language: string, code: string): string {
  let fence = "```";
  while (code.includes(fence)) fence += "`";
  return `${fence}${language}\n${code}\n${fence}`;
}
