// Ctrl+Z, and Ctrl+Shift+Z or Ctrl+Y, in a form that has a trigger with a `command`.
import { topDialog } from "./dialogs.js";
import { on } from "./dom.js";
import { busy, send, state } from "./steps.js";

const command = (name) => send([["command", name]], { kind: "press" });

on("keydown", (event) => {
  if (!state.undo || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  // A keyboard with another alphabet has these keys where a Latin one does.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  const name = letter === "z" ? (event.shiftKey ? "redo" : "undo") : letter === "y" && event.ctrlKey && "redo";
  // In a field, they are for what is being typed, unless the form gets each letter at once.
  const typing = event.target.matches(":read-write:not([data-xf-incremental])");
  if (!name || typing || (topDialog() && !topDialog().querySelector("[data-xf-command]"))) return;
  event.preventDefault();
  if (!(event.repeat && busy())) command(name);
});

// On a slow line, the button is still disabled just after the move that enables it.
on("pointerup", ({ target, button }) => {
  const name = target.closest?.("[data-xf-command]:has(:disabled)")?.dataset.xfCommand;
  if (name && !button && busy()) command(name);
});
