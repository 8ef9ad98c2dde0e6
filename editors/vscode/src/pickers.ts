// The editor's own lists and dialogs for conversations and models.
import * as vscode from "vscode";
import type { Chat } from "./chat";
import { location } from "./editor";
import { describe, type Server } from "./server";

interface Item extends vscode.QuickPickItem {
  id: string;
}

const renameButton = { iconPath: new vscode.ThemeIcon("edit"), tooltip: "Rename" };
const deleteButton = { iconPath: new vscode.ThemeIcon("trash"), tooltip: "Delete" };

export class Pickers {
  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
  ) {}

  /** Lists and searches conversations, until one is opened or the list is dismissed. */
  async history(): Promise<void> {
    for (let picked; (picked = await this.pickConversation()); ) {
      if (picked.button === renameButton) await this.rename(picked.id);
      else if (picked.button === deleteButton) await this.delete(picked.id);
      else return this.chat.open(picked.id);
    }
  }

  async resume(): Promise<void> {
    const { conversations } = await this.server.request("aiserve/conversations", { limit: 1, location: location() });
    if (!conversations[0]) throw new Error("This workspace has no conversations yet.");
    await this.chat.open(conversations[0].id);
  }

  async rename(conversation = this.chat.conversation): Promise<void> {
    const params = await this.named(conversation);
    const title = await vscode.window.showInputBox({ title: "Rename the conversation", value: params.title });
    if (title?.trim()) await this.server.request("aiserve/rename", { ...params, title });
  }

  async delete(conversation = this.chat.conversation): Promise<void> {
    const { title, ...params } = await this.named(conversation);
    if (await vscode.window.showWarningMessage(`Delete “${title}”?`, { modal: true, detail: "Its checkpoints go with it. This cannot be undone." }, "Delete")) {
      if (conversation === this.chat.conversation) await this.chat.open();
      await this.server.request("aiserve/delete", params);
    }
  }

  async model(): Promise<void> {
    const items = this.chat.models().then((models) =>
      models.map(({ name, detail, current }) => {
        const inUse = this.chat.chosenModel ? name === this.chat.chosenModel : current;
        return { label: name, description: detail, iconPath: new vscode.ThemeIcon(inUse ? "check" : "blank") };
      }),
    );
    const picked = await vscode.window.showQuickPick(items, { title: "The model for this conversation", matchOnDescription: true });
    if (!picked) return;
    this.chat.chosenModel = picked.label;
    await this.chat.showStatus();
  }

  private async named(conversation?: string) {
    if (!conversation) throw new Error("This conversation has no questions yet.");
    const params = { conversation, location: location() };
    return { ...params, title: (await this.server.request("aiserve/transcript", params)).title };
  }

  private pickConversation(): Promise<{ id: string; button?: vscode.QuickInputButton } | undefined> {
    const list = vscode.window.createQuickPick<Item>();
    list.title = "Conversations";
    list.placeholder = "Search titles and messages";
    list.matchOnDetail = true;
    const search = async (query: string) => {
      list.busy = true;
      const items = await this.conversations(query).catch((error: unknown) => void vscode.window.showErrorMessage(describe(error)));
      if (list.value === query) [list.items, list.busy] = [items ?? [], false];
    };
    list.onDidChangeValue(search);
    list.show();
    void search("");
    return new Promise<{ id: string; button?: vscode.QuickInputButton } | undefined>((resolve) => {
      list.onDidAccept(() => resolve(list.selectedItems[0] && { id: list.selectedItems[0].id }));
      list.onDidTriggerItemButton(({ item, button }) => resolve({ id: item.id, button }));
      list.onDidHide(() => resolve(undefined));
    }).finally(() => list.dispose());
  }

  private async conversations(query: string): Promise<Item[]> {
    const { conversations } = await this.server.request("aiserve/conversations", { query, location: location() });
    const time = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
    return conversations.map(({ id, title, updated, excerpt }) => ({
      id,
      label: title,
      description: time.format(new Date(updated)) + (id === this.chat.conversation ? " · open" : ""),
      detail: excerpt,
      alwaysShow: true,
      buttons: [renameButton, deleteButton],
    }));
  }
}
