// Where a form hears the arrow keys, a swipe on its board is that key. Elsewhere a finger scrolls.
import { topDialog } from "./dialogs.js";
import { focusIn, isField, on, one } from "./dom.js";
import { send, state } from "./steps.js";

const LENGTH = 24; // pixels
const BOARD = "svg, table:has(.xforms-repeat-item), .xforms-repeat:has(> * > .xforms-repeat)";

let swipe;

on("pointerdown", ({ target, pointerType, isPrimary, clientX: x, clientY: y }) => {
  swipe = null; // a second finger zooms
  if (!state.arrows || pointerType === "mouse" || !isPrimary) return;
  const board = target.closest(one(".board") ? ".board" : BOARD);
  const listener = target.closest("[data-xf-keys]") ?? board?.querySelector("[data-xf-keys]");
  if (board && (listener || (state.keys && !topDialog()))) swipe = { x, y, listener };
});

on("pointermove", ({ pointerType, clientX, clientY }) => {
  if (!swipe || swipe.done || pointerType === "mouse") return;
  const [right, down] = [clientX - swipe.x, clientY - swipe.y];
  if (Math.hypot(right, down) < LENGTH) return;
  swipe.done = true;
  // A key goes to the control with the focus.
  if (swipe.listener) focusIn(swipe.listener);
  else if (isField(document.activeElement)) document.activeElement.blur();
  const way = Math.abs(right) > Math.abs(down) ? (right > 0 ? "Right" : "Left") : down > 0 ? "Down" : "Up";
  send([["key", `Arrow${way}`]], { kind: "key" });
});
on("pointerup", () => (swipe = null));

// Scrolling waits for such a listener, so other forms go without.
if (state.arrows) on("touchmove", (event) => swipe && event.cancelable && event.preventDefault(), { passive: false });
