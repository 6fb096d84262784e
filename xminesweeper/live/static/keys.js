// Which keys are the form's, as `keydown`, and which stay with the browser.
import { topDialog } from "./dialogs.js";
import { busy, send, state } from "./steps.js";

const NEVER = /^(Tab|F\d+|Shift|Control|Alt|AltGraph|Meta|\w+Lock|Dead|Process|Unidentified|ContextMenu)$/;
const SCROLLING = /^(Arrow\w+| )$/;
const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=file])";
const PRESSED = "button, input, summary, a[href], [data-xf-activate]";

function isShortcut(event) {
  // AltGr, which types characters, may be reported as Ctrl and Alt.
  return (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
}

// Whether the element with the focus has a use for the key.
function uses(target, key) {
  if (target.matches(TYPED_IN)) return key !== "Escape" && (key !== "Enter" || target.matches("textarea"));
  return target.matches(PRESSED) && (key === "Enter" || key === " ");
}

// The body's handlers do not get what a control uses, nor what is pressed in a dialog: typing a name
// must not play the game. A control that has handlers of its own is sent every key.
export function offerKey(event) {
  const { target, key } = event;
  if (!key || NEVER.test(key) || event.isComposing || isShortcut(event)) return;
  if (target.closest("[data-xf-own]")) return;
  const used = uses(target, key);
  if (!target.closest("[data-xf-keys]") && (!state.keys || used || topDialog())) return;
  if (!used && SCROLLING.test(key)) event.preventDefault();
  // A key that is held down must not run on after it is let go.
  if (!(event.repeat && busy())) send([["key", key]], { kind: "key" });
}
