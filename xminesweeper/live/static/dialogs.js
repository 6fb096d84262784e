// The server writes a dialog as merely open, which serves without a script. Here it becomes modal.
import { bySerial, focusIn, parsed, serialOf } from "./dom.js";

let stack = []; // the open dialogs, the uppermost last, each with what had the focus before it

const usable = []; // all that is outside a modal dialog is inert, so these go into it
parsed.then(() => usable.push(...document.querySelectorAll("#xf-notices, #xf-inspector")));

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
  const parent = topDialog() ?? document.body;
  for (const element of usable) if (element.parentElement !== parent) parent.append(element);
  if (closed) return () => focusIn(back.element?.isConnected ? back.element : bySerial(back.serial));
}
