// The browser's events, as the gestures of gestures.py. Plain posts work without any of this.
import { isField, on, serialOf, triggerOf } from "./dom.js";
import { commit, edited, show } from "./fields.js";
import { send, state, updating } from "./steps.js";
import "./grid.js";
import "./inspector.js";

const gesture = (name, control, kind) => send([[name, control]], { control, kind });
const enter = (field) => commit(field, (entries) => send(entries, { control: serialOf(field), kind: "entry" }));
// A date that is half typed, or impossible, has no value. It is not sent until the visitor leaves it.
const ready = (field) => edited.has(field) && !field.validity.badInput;

on("click", ({ target }) => triggerOf(target) && gesture("activate", triggerOf(target), "press"));
on("contextmenu", (event) => {
  if (!state.events.includes("contextmenu") || !triggerOf(event.target)) return;
  event.preventDefault();
  gesture("contextmenu", triggerOf(event.target), "press");
});
on("keydown", (event) => {
  const { target, key } = event;
  const drawn = target.dataset.xfActivate && (key === "Enter" || key === " ");
  const typed = key === "Enter" && !event.isComposing && isField(target) && target.matches("input:read-write");
  if (!drawn && !typed) return;
  event.preventDefault();
  if (edited.has(target)) enter(target);
  gesture("activate", serialOf(target), "press");
});

on("input", ({ target }) => {
  if (!isField(target)) return;
  edited.add(target);
  if ("xfIncremental" in target.dataset && ready(target)) enter(target);
});
on("change", ({ target }) => ready(target) && enter(target));

on("focusin", ({ target }) => !updating && isField(target) && gesture("focus", serialOf(target), "focus"));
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
