// A click must reach what it was aimed at, although answers move the page.
import { on, serialOf } from "./dom.js";

const TAP_DELAY = 350; // the most milliseconds between lifting a finger and its click

let lift = null;
let lifted = Promise.resolve();
let timer;

// Resolves once no press is under way.
export async function released() {
  while (lift) await lifted;
}

function release(delay = 0) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    lift?.();
    lift = null;
  }, delay);
}

on("pointerdown", ({ target }) => {
  // A slider or a drawing shows its effect as it is dragged, and a menu keeps the end of the press to itself.
  if (target.closest?.("[type=range], select, [data-xf-mouse~=mousedown], [data-xf-mouse~=mouseover]")) return;
  clearTimeout(timer);
  if (!lift) lifted = new Promise((resolve) => (lift = resolve));
});
on("pointerup", ({ pointerType }) => release(pointerType === "mouse" ? 0 : TAP_DELAY));
on("pointermove", ({ buttons, pointerType }) => lift && pointerType === "mouse" && !buttons && release());
for (const type of ["click", "contextmenu", "pointercancel", "blur"]) on(type, () => release());

// If the first half of a double click takes its control away, the second must not hit the next one.
let first;
on("click", (event) => {
  if (event.detail === 1) first = { x: event.clientX, y: event.clientY, serial: serialOf(event.target) };
  if (event.detail < 2 || !first || serialOf(event.target) === first.serial) return;
  if (serialOf(document.elementFromPoint(first.x, first.y)) === first.serial) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, { capture: true });
