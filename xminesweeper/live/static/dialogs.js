// The server writes a dialog as merely open, which serves without a script. Here it becomes modal.
import { bySerial, focusIn, serialOf } from "./dom.js";
import { moveTray } from "./notices.js";

let stack = []; // the open dialogs, the uppermost last, each with what had the focus before it

export const topDialog = () => stack.at(-1)?.dialog;

// Call it after the page has changed, with the element that had the focus before the change.
// If a dialog has closed, it returns a function that gives the focus back.
export function raiseDialogs(opener) {
  const closed = stack.find(({ dialog }) => !dialog.isConnected);
  stack = stack.filter(({ dialog }) => dialog.isConnected);
  const back = closed?.back ?? { element: opener, serial: serialOf(opener) };
  for (const dialog of document.querySelectorAll("dialog.xforms-dialog")) {
    if (!stack.some((entry) => entry.dialog === dialog)) stack.push({ dialog, back });
  }
  // One that has been moved in the page is no longer modal.
  for (const { dialog } of stack.filter(({ dialog }) => !dialog.matches(":modal"))) {
    dialog.open = false;
    dialog.showModal();
    if (!dialog.contains(document.activeElement)) focusIn(dialog);
  }
  moveTray(topDialog() ?? document.body); // all that is outside a modal dialog is inert
  if (closed) return () => focusIn(back.element?.isConnected ? back.element : bySerial(back.serial));
}
