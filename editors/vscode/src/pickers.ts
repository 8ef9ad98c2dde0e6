// The editor's own lists and dialogs for conversations, models and modes.
import * as vscode from "vscode";
import type { Chat } from "./chat";
import { location } from "./editor";
import type { Panel } from "./panel";
import type { Choice, Model } from "./protocol";
import { describe, type Server } from "./server";

interface Item extends vscode.QuickPickItem {
  id: string;
}

interface Picked<T> {
  item: T;
  button?: vscode.QuickInputButton;
}

const setUp: vscode.QuickPickItem = { label: "Set up another model…", iconPath: new vscode.ThemeIcon("add"), alwaysShow: true };
const renameButton = { iconPath: new vscode.ThemeIcon("edit"), tooltip: "Rename" };
const deleteButton = { iconPath: new vscode.ThemeIcon("trash"), tooltip: "Delete" };

export class Pickers {
  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly panel: Panel,
  ) {}

  /** Lists and searches conversations, until one is opened or the list is dismissed. */
  async history(): Promise<void> {
    for (let picked; (picked = await this.pickConversation()); ) {
      if (picked.button === renameButton) await this.rename(picked.item.id);
      else if (picked.button === deleteButton) await this.delete(picked.item.id);
      else return this.chat.open(picked.item.id);
    }
  }

  async resume(): Promise<void> {
    const { conversations } = await this.server.request("aiserve/conversations", { limit: 1, location: location() });
    if (!conversations[0]) throw new Error("This workspace has no conversations yet.");
    await this.chat.open(conversations[0].id);
  }

  async rename(conversation = this.chat.current.id): Promise<void> {
    const params = await this.named(conversation);
    const title = await vscode.window.showInputBox({ title: "Rename the conversation", value: params.title, ignoreFocusOut: true });
    if (title?.trim()) await this.server.request("aiserve/rename", { ...params, title });
  }

  async delete(conversation = this.chat.current.id): Promise<void> {
    const { title, ...params } = await this.named(conversation);
    const detail = "Its checkpoints go with it. This cannot be undone.";
    const confirmed = await vscode.window.showWarningMessage(`Delete “${title}”?`, { modal: true, detail }, "Delete");
    if (!confirmed) return;
    const known = this.chat.find(conversation);
    known?.stop();
    await known?.settled();
    if (known === this.chat.current) await this.chat.open();
    await this.server.request("aiserve/delete", params);
  }

  model(): Promise<void> {
    return this.choose("model", async () => (await this.server.request("aiserve/models", this.chat.params)).models);
  }

  mode(): Promise<void> {
    return this.choose("mode", async () => {
      const { mode, modes = [] } = await this.server.request("aiserve/state", this.chat.params);
      return modes.map((each) => ({ ...each, current: each.name === mode }));
    });
  }

  private async choose(what: keyof Choice, find: () => Promise<Model[] | null>): Promise<void> {
    const conversation = this.chat.current;
    const list = Object.assign(vscode.window.createQuickPick(), { title: `The ${what} for this conversation`, matchOnDescription: true });
    void fill(list, async () => {
      const items = (await find())?.map(({ name, detail, current }) => ({ label: name, description: detail, iconPath: new vscode.ThemeIcon(current ? "check" : "blank") }));
      return [...(items ?? []), ...(what === "model" ? [setUp] : [])];
    });
    const picked = await this.pick(list);
    if (picked?.item === setUp) await this.panel.focus({ type: "setup" });
    else if (picked) await conversation.choose({ [what]: picked.item.label });
  }

  /** Shows a list until an item is picked. When a list closes, VS Code gives the keyboard to the source file, so the panel takes it first. */
  private async pick<T extends vscode.QuickPickItem>(list: vscode.QuickPick<T>): Promise<Picked<T> | undefined> {
    list.ignoreFocusOut = true; // If a click elsewhere closed the list, the panel would take the keyboard from there.
    list.show();
    const picked = await new Promise<Picked<T> | undefined>((resolve) => {
      list.onDidAccept(() => resolve(list.selectedItems[0] && { item: list.selectedItems[0] }));
      list.onDidTriggerItemButton(resolve);
      list.onDidHide(() => resolve(undefined));
    });
    if (!picked?.button) await this.panel.focus(); // A button leads to another dialog.
    list.dispose();
    return picked;
  }

  private async named(conversation?: string) {
    if (!conversation) throw new Error("This conversation has no questions yet.");
    const params = { conversation, location: location() };
    return { ...params, title: (await this.server.request("aiserve/transcript", { ...params, last: 1 })).title };
  }

  private pickConversation(): Promise<Picked<Item> | undefined> {
    const list = vscode.window.createQuickPick<Item>();
    Object.assign(list, { title: "Conversations", placeholder: "Search titles and messages", matchOnDetail: true });
    const search = (query: string) => fill(list, () => this.conversations(query), () => list.value === query);
    list.onDidChangeValue(search);
    void search("");
    return this.pick(list);
  }

  private async conversations(query: string): Promise<Item[]> {
    const { conversations } = await this.server.request("aiserve/conversations", { query, location: location() });
    const time = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
    return conversations.map(({ id, title, updated, excerpt }) => ({
      id,
      label: title,
      description: [time.format(new Date(updated)), this.stateOf(id)].filter(Boolean).join(" · "),
      detail: excerpt,
      alwaysShow: true,
      buttons: [renameButton, deleteButton],
    }));
  }

  private stateOf(id: string): string | undefined {
    const conversation = this.chat.find(id);
    if (conversation?.waiting) return "waiting for your approval";
    if (conversation?.busy) return "working";
    return conversation === this.chat.current ? "open" : undefined;
  }
}

async function fill<T extends vscode.QuickPickItem>(list: vscode.QuickPick<T>, find: () => Promise<T[]>, stillWanted = () => true): Promise<void> {
  list.busy = true;
  const items = await find().catch((error: unknown) => void vscode.window.showErrorMessage(describe(error)));
  if (stillWanted()) [list.items, list.busy] = [items ?? [], false];
}
