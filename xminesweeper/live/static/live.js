// The browser's events, as the gestures of gestures.py. Plain posts work without any of this.
import { topDialog } from "./dialogs.js";
import { bySerial, isField, on, one, serialOf, triggerOf } from "./dom.js";
import { idle, offerKey } from "./keys.js";
import { takeMouseup } from "./mouse.js";
import { dismiss } from "./notices.js";
import { aimedAt, inTurn, send, state } from "./steps.js";
import { flush, noteDate } from "./typing.js";
import "./grid.js";
import "./inspector.js";
import "./menukey.js";
import "./reload.js";
import "./swipe.js";
import "./timer.js";
import "./undo.js";

const press = (name, control) => send([[name, control]], { control, kind: "press" });
const isLine = (element) => isField(element) && element.matches("input:read-write");

const triggerFor = (element) => element !== idle && triggerOf(element); // that a key would press

let submitted; // the last press, if it submitted, with the time of its answer
on("input", () => inTurn(() => (submitted = null)));

// `find` gives the control, if any, in the press's turn. It is the `second` of a double click, or of a held key.
function activate(find, second, more = []) {
  const time = performance.now();
  inTurn(async (step) => {
    const control = find();
    if (!control || (submitted?.control === control && (second || time < submitted.time))) return;
    const submits = bySerial(control)?.matches("[data-xf-submits]");
    await flush(step);
    await step([["activate", control], ...more], { control, kind: "press" });
    submitted = submits || state.posted ? { control, time: performance.now() } : null;
  });
}

on("click", ({ target, detail }) => {
  if (target.matches?.("button[name=close]")) press("close", target.value);
  const control = triggerOf(target);
  if (control) activate(() => control, detail > 1, [["detail", detail], ...takeMouseup()]);
});
on("contextmenu", (event) => {
  if (!state.events.includes("contextmenu") || !triggerOf(event.target)) return;
  event.preventDefault();
  press("contextmenu", triggerOf(event.target));
});
on("keyup", (event) => event.key === " " && triggerOf(event.target) && event.preventDefault()); // or some browsers click
// It captures, so that the form has its keys before grid.js does.
on("keydown", (event) => {
  const { target, key } = event;
  if (key === "Escape") return escape(event);
  const aimed = aimedAt(target);
  const typed = key === "Enter" && !event.isComposing && isLine(target);
  if (typed) store(target);
  offerKey(event);
  if ((key !== "Enter" && key !== " ") || event.isComposing) return;
  if (typed || triggerOf(target)) event.preventDefault();
  if (key === " " && event.repeat) return;
  activate(() => (key === "Enter" && isLine(aimed()) ? serialOf(aimed()) : triggerFor(aimed())), event.repeat);
}, { capture: true });

function store(field) {
  noteDate(field);
  inTurn(flush);
}

// Escape ends one thing at a time: help, then a notice, then a dialog.
function escape(event) {
  if (event.isComposing || one(":popover-open")) return;
  if (dismiss()) return event.preventDefault();
  store(event.target); // the form may take the field away
  offerKey(event);
  if (topDialog()) close(event);
}

function close(event) {
  event.preventDefault();
  inTurn(flush);
  if (!event.repeat) press("close", serialOf(topDialog()));
}
on("cancel", (event) => event.target === topDialog() && close(event), { capture: true }); // a phone's Back

// Another tab may have played meanwhile.
on("visibilitychange", () => !document.hidden && state.revision && send());
