// The browser's events, as the gestures of gestures.py. Plain posts work without any of this.
import { topDialog } from "./dialogs.js";
import { isField, on, one, serialOf, triggerOf } from "./dom.js";
import { commit, edited, show } from "./fields.js";
import { offerKey } from "./keys.js";
import { dismiss } from "./notices.js";
import { send, state, updating } from "./steps.js";
import "./grid.js";
import "./inspector.js";

const gesture = (name, control, kind) => send([[name, control]], { control, kind });
const enter = (field) => commit(field, (entries) => send(entries, { control: serialOf(field), kind: "entry" }));
// A date that is half typed, or impossible, has no value. It is not sent until the visitor leaves it.
const ready = (field) => edited.has(field) && !field.validity.badInput;

on("click", ({ target }) => triggerOf(target) && gesture("activate", triggerOf(target), "press"));
on("click", ({ target }) => target.matches?.("button[name=close]") && gesture("close", target.value, "press"));
on("contextmenu", (event) => {
  if (!state.events.includes("contextmenu") || !triggerOf(event.target)) return;
  event.preventDefault();
  gesture("contextmenu", triggerOf(event.target), "press");
});
// It captures, so that the form has its keys before grid.js does.
on("keydown", (event) => {
  const { target, key } = event;
  if (key === "Escape") return escape(event);
  const drawn = target.dataset.xfActivate && (key === "Enter" || key === " ");
  const typed = key === "Enter" && !event.isComposing && isField(target) && target.matches("input:read-write");
  if (typed && edited.has(target)) enter(target);
  offerKey(event);
  if (!drawn && !typed) return;
  event.preventDefault();
  gesture("activate", serialOf(target), "press");
}, { capture: true });

// Escape ends one thing at a time: help, then a notice, then a dialog.
function escape(event) {
  if (event.isComposing || one(":popover-open")) return;
  if (dismiss()) return event.preventDefault();
  offerKey(event);
  if (topDialog()) close(event);
}

function close(event) {
  event.preventDefault();
  if (!event.repeat) gesture("close", serialOf(topDialog()), "press");
}
on("cancel", (event) => event.target === topDialog() && close(event), { capture: true }); // a phone's Back

on("input", ({ target }) => {
  if (!isField(target)) return;
  edited.add(target);
  if ("xfIncremental" in target.dataset && ready(target)) enter(target);
});
on("change", ({ target }) => ready(target) && enter(target));

// Keys go to the control with the focus, so a form that listens for them must know of triggers too.
const followed = (element) => isField(element) || (state.events.includes("keydown") && triggerOf(element));
on("focusin", ({ target }) => !updating && followed(target) && gesture("focus", serialOf(target), "focus"));
on("focusout", ({ target, relatedTarget }) => {
  if (updating || document.activeElement === target) return; // it is only the window that was left
  // An edit may end with no change event, as when it is taken back.
  if (edited.has(target) && target.value !== target.defaultValue) enter(target);
  else if (edited.delete(target)) show(target);
  // A field tells the form when it takes the focus, and so does a trigger when it is pressed.
  const told = isField(relatedTarget) || (triggerOf(target) && triggerOf(relatedTarget));
  if (!told && (isField(target) || triggerOf(target))) gesture("blur", serialOf(target));
});

// Another tab may have played meanwhile.
on("visibilitychange", () => !document.hidden && state.revision && send());
