// Keeps the keys that edit text in the page. VS Code would pass them to the workbench, which learns late
// that the panel has the keyboard, and until then selects, undoes or pastes in the user's file.

const onMac = navigator.userAgent.includes("Mac");
const onDesktop = navigator.userAgent.includes("Electron");

const commands: Record<string, string | undefined> = { A: "selectAll", Z: "undo", "Shift+Z": "redo", Y: "redo", X: "cut", C: "copy", V: "paste" };

function commandOf(event: KeyboardEvent): string | undefined {
  const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
  if (altKey) return undefined;
  if (key === "Insert" && shiftKey !== ctrlKey) return shiftKey ? "paste" : "copy";
  if (key === "Delete" && shiftKey && !ctrlKey) return "cut";
  // The code names the Latin letter in every layout, and the workbench goes by it too.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  const letter = String.fromCharCode(event.keyCode);
  return (onMac ? metaKey : ctrlKey) ? commands[shiftKey ? `Shift+${letter}` : letter] : undefined;
}

export function keepEditingKeys(): void {
  document.addEventListener("keydown", (event) => {
    const command = commandOf(event);
    if (!command) return;
    event.stopPropagation(); // VS Code listens on the window.
    // A browser acts on these keys by itself. The desktop leaves some of them to its menu.
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    if (onDesktop && document.execCommand(command)) event.preventDefault();
  });
}
