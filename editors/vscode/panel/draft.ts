// Keeps the unsent question across reloads. VS Code stores a webview's state only every few seconds, so that could bring back an older draft.
import { host } from "./host";

const key = `aiserve.draft:${document.body.dataset.workspace ?? ""}`;

export function loadDraft(): string {
  return localStorage.getItem(key) ?? host.getState()?.draft ?? ""; // Earlier versions used the state.
}

export function saveDraft(text: string): void {
  try {
    localStorage.setItem(key, text);
  } catch {
    localStorage.setItem(key, ""); // It is too long to keep, and an older one must not come back.
  }
}
