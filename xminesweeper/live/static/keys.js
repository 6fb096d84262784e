// Which keys are the form's, as `keydown`, and which stay with the browser.
import { topDialog } from "./dialogs.js";
import { CELL, on, triggerOf } from "./dom.js";
import { aimedAt, busy, inTurn, state } from "./steps.js";

const NEVER = /^(Tab|F\d+|Shift|Control|Alt|AltGraph|Meta|\w+Lock|Dead|Process|Unidentified|ContextMenu)$/;
const SCROLLING = /^(Arrow\w+| )$/;
const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=file])";
const PRESSED = "button, input, summary, a[href], [data-xf-activate]";

function isShortcut(event) {
  // AltGr, which types characters, may be reported as Ctrl and Alt.
  return (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
}

// A button that has the focus only because it was clicked, or while keys played the form. Space must not
// press New game again in the middle of the game. A grid's cells are the game, so they are not meant.
export let idle = null;
const isCommand = (element) => triggerOf(element) && !element.closest(CELL);
on("focusout", ({ target }) => target !== document.activeElement && inTurn(() => (idle = null))); // not just the window
on("click", ({ detail }) => {
  const active = document.activeElement;
  if (detail && isCommand(active)) inTurn(() => (idle = hears(active, "") ? active : null));
});

// Whether the element with the focus has a use for the key.
function uses(target, key) {
  if (target.matches(TYPED_IN)) return key !== "Escape" && (key !== "Enter" || target.matches("textarea"));
  return target.matches(PRESSED) && target !== idle && (key === "Enter" || key === " ");
}

// The body's handlers do not get what a control uses, nor what is pressed in a dialog: typing a name
// must not play the game. A control that has handlers of its own is sent every key.
function hears(target, key) {
  if (target.closest("[data-xf-own]")) return false;
  return target.closest("[data-xf-keys]") || (state.keys && !uses(target, key) && !topDialog());
}

export function offerKey(event) {
  const { target, key } = event;
  if (!key || NEVER.test(key) || event.isComposing || isShortcut(event)) return;
  if (hears(target, key) && SCROLLING.test(key) && !uses(target, key)) event.preventDefault();
  // A key that is held down must not run on after it is let go.
  if (event.repeat && busy()) return;
  const aimed = aimedAt(target);
  inTurn((step) => {
    const element = aimed();
    if (!hears(element, key)) return;
    if (key !== "Escape" && isCommand(element) && !element.closest("[data-xf-keys]")) idle = element;
    return step([["key", key]], { kind: "key" });
  });
}
