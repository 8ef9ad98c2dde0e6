// Wires commands and the panel's messages to the parts that do the work.
import * as vscode from "vscode";
import { Chat } from "./chat";
import * as editor from "./editor";
import { Keys } from "./keys";
import type { FromPanel, Send, Verdict } from "./messages";
import { middleware } from "./middleware";
import { Panel } from "./panel";
import { Pickers } from "./pickers";
import type { Question } from "./protocol";
import { answer } from "./queries";
import { Review, scheme } from "./review";
import { describe, Server } from "./server";
import { Unsaved } from "./unsaved";
import { Unsent } from "./unsent";

let running: { server: Server; unsent: Unsent } | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const keys = new Keys(context.secrets);
  const actions = middleware({
    "aiserve.ask": (question?: Question) => (question ? ask(question) : panel.focus()),
    "aiserve.resume": () => pickers.resume().then(() => panel.focus()),
  });
  const server = new Server(context.extensionUri, keys, actions);
  const unsent = new Unsent(context.workspaceState);
  running = { server, unsent };
  const panel = new Panel(context.extensionUri, context.storageUri?.toString() ?? "");
  const review = new Review(panel);
  const unsaved = new Unsaved(server, panel, context.workspaceState);
  const chat = new Chat(server, panel, review, unsaved, unsent, context.workspaceState);
  const pickers = new Pickers(server, chat, panel);

  function ask(question: Question): void {
    report(panel.reveal(), chat.current.send({ ...editor.anchor(question.location), ...question }, "editor"));
  }

  async function send({ text, images, withPlace, from, unstored, refuses }: Send): Promise<void> {
    const conversation = chat.current;
    const question = { text, from, images, ...(withPlace && editor.anchor()) };
    if (unstored) return conversation.resend(unstored, question);
    if (from || images.length > 0) return conversation.send(question);
    if (!(await conversation.steer(text, refuses))) return conversation.send({ ...question, images: undefined }); // An empty list would drop those of a /retry.
  }

  async function editSelection(): Promise<void> {
    const anchor = editor.anchor();
    const instruction = await vscode.window.showInputBox({ title: `Edit ${editor.place() ?? "the selection"}`, prompt: "What should change?" });
    if (instruction?.trim()) ask({ text: `/edit ${instruction}`, ...anchor });
  }

  async function restart(): Promise<void> {
    await chat.idle();
    await server.stop();
    await chat.restore();
  }

  const showPlace = () => panel.tell({ type: "place", label: editor.place() });

  async function receive(message: FromPanel): Promise<unknown> {
    switch (message.type) {
      case "ready":
        showPlace();
        unsaved.show();
        return chat.redraw();
      case "send":
        return send(message);
      case "ask":
        return chat.current.send({ text: message.text, location: editor.location() });
      case "retry":
        return chat.current.retry(message.key);
      case "refresh":
        return chat.restore();
      case "query":
        return answer(server, chat, message).then((reply) => panel.tell(reply));
      case "approve":
        return chat.current.approve(message.approval, message.choice);
      case "review":
        return message.action === "show" ? review.focus(message.file) : review.decideFromPanel(message.action, message.file);
      case "open":
        return editor.open(message.root, message.path, message.first, message.last);
      case "save":
        return unsaved.save();
      case "stopJob":
        return server.request("aiserve/stopJob", { conversation: chat.current.id ?? "", job: message.job });
      case "settings":
        return message.path ? editor.openSettingsFile(message.path) : commands.settings();
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "insert":
        return editor.insert(message.text);
      case "block":
        return chat.current.send({ text: `${message.command}\n${fenced(message.language, message.code)}`, ...editor.anchor() });
      case "command":
        return commands[message.name]();
    }
  }

  const commands = {
    "chat.addSelection": () => panel.focus({ type: "focus", mention: editor.mention() }),
    // Its keybinding has focused the panel. To do that again would drop keys.
    "chat.mention": () => panel.tellWhenReady({ type: "focus", mention: editor.mention() }),
    "chat.new": () => Promise.all([panel.focus(), chat.open()]),
    "chat.history": () => panel.reveal().then(() => pickers.history()),
    "chat.rename": () => pickers.rename().then(() => panel.focus()),
    "chat.delete": () => pickers.delete().then(() => panel.focus()),
    "chat.stop": () => chat.current.stop(),
    "chat.model": () => pickers.model(),
    "chat.mode": () => pickers.mode(),
    setup: () => panel.focus({ type: "setup" }),
    editSelection,
    setKey: async () => keys.edit((await server.request("aiserve/status", {})).keys),
    // A remote window lists machine settings only under its Remote tab.
    settings: () => vscode.commands.executeCommand(`workbench.action.open${vscode.env.remoteName ? "Remote" : ""}Settings`, { query: `@ext:${context.extension.id}` }),
    restart: () => {
      for (const conversation of chat.all) conversation.stop();
      return restart();
    },
    "review.focus": () => review.focus(),
    "review.decide": (verdict: Verdict | null, uri: vscode.Uri, hunk: number) => review.decideHunk(verdict, uri, hunk),
    "review.finish": (verdict: Verdict, extent: "hunk" | "all") => review.finish(verdict, extent),
    "review.acceptHunk": () => review.decideNearest("accept"),
    "review.rejectHunk": () => review.decideNearest("reject"),
    "review.acceptFile": (uri?: vscode.Uri) => review.decideFile("accept", uri),
    "review.rejectFile": (uri?: vscode.Uri) => review.decideFile("reject", uri),
    "review.acceptAll": () => review.decideAll("accept"),
    "review.rejectAll": () => review.decideAll("reject"),
  };

  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`aiserve.${name}`, run)),
    vscode.window.registerWebviewViewProvider("aiserve.chat", panel, { webviewOptions: { retainContextWhenHidden: true } }),
    vscode.workspace.registerTextDocumentContentProvider(scheme, review),
    vscode.languages.registerCodeLensProvider({ scheme }, review),
    vscode.workspace.onDidChangeTextDocument((change) => review.followText(change)),
    vscode.window.tabGroups.onDidChangeTabs(() => review.updateKeys()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => review.updateKeys()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => unsaved.follow(document)),
    vscode.workspace.onDidSaveTextDocument((document) => unsaved.follow(document)),
    vscode.workspace.onDidCloseTextDocument((document) => unsaved.follow(document)),
    panel.onMessage((message) => report(receive(message))),
    server.onJobsChanged(({ conversation, jobs }) => chat.showJobs(conversation, jobs)),
    vscode.window.onDidChangeActiveTextEditor(showPlace),
    vscode.window.onDidChangeTextEditorSelection(showPlace),
    // aiserve's own settings files may have changed, here or in another program.
    vscode.workspace.onDidSaveTextDocument(({ fileName }) => /(config\.toml|\.env)$/.test(fileName) && chat.showStatus()),
    panel.onKeyboard(() => chat.showStatus()),
    context.secrets.onDidChange(() => report(restart())),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("aiserve.path")) report(restart());
      else if (change.affectsConfiguration("aiserve")) report(server.sendSettings().then(() => chat.showStatus()));
    }),
  );
  // Diffs that the last window left open can no longer be answered.
  report(review.present(), chat.restore(), unsaved.restore());
}

export async function deactivate(): Promise<void> {
  running?.unsent.close();
  await running?.server.stop();
}

function report(...tasks: Promise<unknown>[]): void {
  Promise.all(tasks).catch((error: unknown) => vscode.window.showErrorMessage(describe(error)));
}

function fenced(language: string, code: string): string {
  let fence = "```";
  while (code.includes(fence)) fence += "`";
  return `${fence}${language}\n${code}\n${fence}`;
}
