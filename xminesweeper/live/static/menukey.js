// Inside an element with data-contextmenu-key, that key is a right click: on the trigger under the
// mouse if the mouse has moved since the focus did, or else on the one with the focus.
import { on, one } from "./dom.js";

let pointing = false;
for (const type of ["pointermove", "pointerup"]) on(type, ({ pointerType }) => (pointing = pointerType === "mouse"));
on("focusin", () => (pointing = false));
on("keydown", (event) => {
  const { target, key } = event;
  if (!key || event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
  if (target.matches("textarea, select, input:not([type=checkbox])")) return;
  const aimed = (pointing && one("[data-contextmenu-key] button:hover")) || target;
  if (aimed.closest("[data-contextmenu-key]")?.dataset.contextmenuKey !== key.toLowerCase()) return;
  event.preventDefault();
  aimed.dispatchEvent(new MouseEvent("contextmenu", { bubbles: true, button: 2 }));
});
