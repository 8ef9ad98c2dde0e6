// API keys, which live in SecretStorage and reach the server as its environment.
import * as vscode from "vscode";

const entry = "keys";
const another = "Another variable…";

export class Keys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async all(): Promise<Record<string, string>> {
    return JSON.parse((await this.secrets.get(entry)) ?? "{}") as Record<string, string>;
  }

  /** Asks for one key, offering the variables that the server reads. */
  async edit(known: string[]): Promise<void> {
    const stored = Object.keys(await this.all());
    const items = [...new Set([...stored, ...known, another])].map((label) => ({ label, description: stored.includes(label) ? "stored" : "" }));
    let name = (await vscode.window.showQuickPick(items, { title: "Which key?" }))?.label;
    if (name === another) {
      name = await vscode.window.showInputBox({
        title: "The variable that aiserve reads the key from",
        validateInput: (text) => (/^[A-Za-z_]\w*$/.test(text) ? undefined : "Use letters, digits and _, as in GROQ_API_KEY."),
      });
    }
    if (!name) return;
    const key = await vscode.window.showInputBox({ title: name, prompt: "Paste the key, or leave this empty to remove it.", password: true, ignoreFocusOut: true });
    if (key !== undefined) {
      await this.secrets.store(entry, JSON.stringify({ ...(await this.all()), [name]: key.trim() || undefined }));
    }
  }
}
