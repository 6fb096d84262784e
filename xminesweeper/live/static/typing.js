// Edits and moves of the focus. The browser shows each at once, but it counts only in its turn: by then an
// answer may have cleared the field or moved the focus, and it is done again there. So a slow line changes nothing.
import { isField, on, serialOf, triggerOf } from "./dom.js";
import { INCOMPLETE, choiceIn, commit, drafts, held, isDate, isText, redo, show, textOf, waiting } from "./fields.js";
import { aimedAt, focused, inTurn, setFocused, state, updating } from "./steps.js";

let before = null; // the text that an edit is about to change, whether all of it is selected, and how much follows the caret
let selected = null; // a field that a key has led to, so that typing replaces its text
let steering = null; // the key that is moving the focus
let spaced = false; // the last thing pressed was Space, so a tick is meant for whatever has the focus

const isWritable = (element) => isText(element) && !element.readOnly;
// Keys go to the control with the focus, so a form that listens for them must know of triggers too.
const followed = (element) => isField(element) || (state.events.includes("keydown") && triggerOf(element));

// Send the form what has been entered, but for a field that is still in use.
export async function flush(step, except) {
  for (const draft of [...drafts.values()].filter(({ field }) => field !== except)) {
    await commit(draft, (entries) => step(entries, { control: draft.control, kind: "entry" }));
  }
}

const propose = (field, values) => drafts.set(field.name, { field, values, control: serialOf(field) });

// `change` is called in the edit's turn, and gives a field and its values, or nothing.
export function edit(target, change) {
  const { name } = target;
  const count = (more) => waiting.set(name, (waiting.get(name) ?? 0) + more).get(name) || waiting.delete(name);
  count(1);
  inTurn((step) => {
    const [field, values] = change() ?? [];
    count(-1);
    if (field) propose(field, values);
    for (const each of [target, field]) if (isField(each)) show(each);
    if (field && "xfIncremental" in field.dataset && values[0] !== INCOMPLETE) return flush(step);
  });
}

function type(target, { text, whole, rest = 0 }, after) {
  const aimed = aimedAt(target);
  const restAfter = isText(target) ? after.length - target.selectionEnd : 0;
  edit(target, () => {
    const field = aimed();
    if (!isWritable(field) || (field === target && !isWritable(target))) return;
    const now = field === selected ? "" : textOf(field);
    selected = null;
    return [field, [field === target && (whole || now === text) ? after : redo(field, now, whole ? "" : text, after, rest, restAfter)]];
  });
}

function choose(field) {
  const [values, aimed] = [choiceIn(field), spaced ? aimedAt(field) : () => field];
  edit(field, () => (aimed() === field ? [field, values()] : null));
}

// Space was pressed in one place, and the focus may turn out to be on a box.
function tickAhead(target) {
  const aimed = aimedAt(target);
  inTurn((step) => {
    const field = aimed();
    if (field === target || !isField(field) || field.type !== "checkbox") return;
    propose(field, choiceIn(field, !field.defaultChecked)());
    return flush(step);
  });
}

// A browser reports no change to a date that is incomplete before and after.
export function noteDate(field) {
  const shown = field.validity?.badInput ? INCOMPLETE : field.value;
  if (isDate(field) && (drafts.has(field.name) || shown !== held(field))) choose(field);
}

on("beforeinput", ({ target: { value, selectionStart, selectionEnd } }) => {
  before = { text: value, whole: selectionEnd - selectionStart === value?.length, rest: value?.length - selectionEnd };
});
on("input", ({ target }) => {
  if (isText(target) && isField(target)) type(target, before ?? { whole: true }, target.value);
  else if (isField(target)) choose(target);
  before = null;
});
// An incomplete date is not sent until the visitor leaves it.
on("change", ({ target }) => !updating && isField(target) && !target.validity.badInput && inTurn(flush));
on("keydown", (event) => {
  const { target, key = "" } = event;
  steering = null;
  spaced = key === " ";
  if (event.ctrlKey || event.metaKey || target.closest("[data-xf-own]")) return;
  if (spaced) tickAhead(target);
  const erases = key === "Backspace" || key === "Delete";
  if (!isWritable(target)) {
    // The form may be about to put the focus in a field.
    if ([...key].length === 1) type(target, { text: "" }, key);
    else if (key === "Backspace") type(target, { text: " " }, "");
  } else if (erases && target.type === "password" && target.placeholder && !target.value) {
    type(target, { whole: true }, ""); // its dots stand for a secret that the page does not have
    inTurn(flush);
  }
}, { capture: true });

async function leave(step, to) {
  const from = focused;
  const control = serialOf(from);
  await flush(step);
  // A field tells the form when it takes the focus, and so does a trigger when it is pressed.
  const told = isField(to) || (triggerOf(from) && triggerOf(to));
  if (!told && (isField(from) || triggerOf(from))) await step([["blur", control]], { control });
  if (serialOf(focused) === control) setFocused(to); // or else the form has chosen where it goes
}

function arrive(step, to) {
  selected = null;
  if (followed(to) || focused === document.body) setFocused(to);
  if (followed(to)) return step([["focus", serialOf(to)]], { control: serialOf(to) });
}

async function move(step, to) {
  await leave(step, to);
  setFocused(to);
  await arrive(step, to);
}

// A key is taking the focus to `expected`. In its turn, `way` says where it leads from the focus as it is then.
export function steer(expected, way) {
  const key = (steering = { diverted: false });
  const stays = expected === document.activeElement; // so the browser will report no move
  inTurn(async (step) => {
    const to = way(focused);
    key.diverted = Boolean(to) && (stays || to !== expected);
    if (!key.diverted || to === focused) return;
    await move(step, to);
    selected = to;
  }).then(() => selected === document.activeElement && selected.select?.());
}

on("focusout", ({ target, relatedTarget }) => {
  if (document.activeElement === target) return; // it is only the window that was left
  if (updating) return inTurn((step) => flush(step, focused));
  const key = steering;
  noteDate(target);
  inTurn((step) => key?.diverted || leave(step, relatedTarget ?? document.body));
});
on("focusin", ({ target }) => {
  const key = steering;
  if (!updating) inTurn((step) => key?.diverted || arrive(step, target));
});
on("keyup", () => (steering = null), { capture: true });
on("pointerdown", () => ((steering = null), (spaced = false)), { capture: true });
// A click on what has the focus keeps it there, though the form has moved it meanwhile.
on("click", ({ detail, target }) => {
  const active = document.activeElement;
  if (!detail || !serialOf(active) || !active.contains(target)) return;
  inTurn((step) => ((selected = null), focused === active || move(step, active)));
});
