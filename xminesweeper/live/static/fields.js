// What a field shows: what the form holds, unless the visitor has put something newer in it.

export const INCOMPLETE = "?"; // see notation.py
export const drafts = new Map(); // by name: a field, and the values for it that the form has not yet taken
export const waiting = new Map(); // by name: how many edits of a field are still in the queue
const redone = new WeakMap(); // by field: the text and the caret after the last `redo`
const secrets = new WeakMap(); // the form never sends one back, so the page remembers what it sent

export const isText = (element) => element.matches("textarea[name], input[name]:is([type=text], [type=password])");
export const isDate = (element) => element.matches("[type=date], [type=time], [type=datetime-local]");
const isBox = (field) => field.matches("[type=checkbox], [type=radio]");

// What the form holds, as the field would show it.
export function held(field) {
  if (field.type === "password") return (field.placeholder && secrets.get(field)) || "";
  if ("xfIncomplete" in field.dataset) return INCOMPLETE;
  return field.defaultValue.replace(/\r\n?|\n/g, field.type === "textarea" ? "\n" : "");
}

// A field's text at this point in the queue.
export const textOf = (field) => drafts.get(field.name)?.values[0] ?? held(field);

export function show(field) {
  if (waiting.get(field.name)) return;
  if (isText(field)) return showText(field, textOf(field));
  if (drafts.has(field.name)) return;
  if (field.options) for (const option of field.options) option.selected = option.defaultSelected;
  else if (isBox(field)) field.checked = field.defaultChecked;
  else if (field.type === "file") field.value = ""; // the text beside it names the file that the form holds
  else if (field.value !== field.defaultValue) field.value = field.defaultValue;
  else if (field.validity.badInput && held(field) !== INCOMPLETE && !field.matches(":focus")) field.value = "";
}

// A caret is measured from the end. This is where it is in `text`, if it is at `rest` in what the browser has `shown`.
// When the form changes a text, it goes to the end, unless the length is the same, as when it only makes capitals.
function restIn(field, text, shown, rest) {
  const last = redone.get(field);
  if (last?.text === text) return Math.max(0, Math.min(last.rest + rest - last.restShown, text.length));
  return shown.length === text.length ? rest : 0;
}

function showText(field, text) {
  const { value, selectionStart, selectionEnd } = field;
  const [start, end] = [selectionStart, selectionEnd].map((at) => text.length - restIn(field, text, value, value.length - at));
  redone.delete(field);
  if (value === text) return;
  field.value = text;
  if (start < text.length) field.setSelectionRange(start, end);
}

// Do to a field's text the edit that made `after` of `before`, with the caret at `from` and then at `to`.
export function redo(field, text, before, after, from, to) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (tail < Math.min(to, shorter) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (head + tail < shorter && before[head] === after[head]) head++;
  from = Math.min(Math.max(from, tail), before.length - head); // the browser's undo edits anywhere
  const caret = restIn(field, text, before, from);
  const rest = Math.max(0, caret - (from - tail)); // Delete takes what follows it
  const start = Math.max(0, text.length - caret - (before.length - head - from));
  text = text.slice(0, start) + after.slice(head, after.length - tail) + text.slice(text.length - rest);
  redone.set(field, { text, rest, restShown: tail });
  return text;
}

// For a field that is not text: a function that gives what a plain post would have for it.
// A tick changes one box, so it leaves the others as the form has them by then.
export function choiceIn(field, checked = field.checked) {
  const { name, value } = field;
  if (field.type === "checkbox") {
    const others = () => [...document.getElementsByName(name)].filter((box) => box.defaultChecked && box.value !== value);
    return () => [...others().map((box) => box.value), checked ? value : ""];
  }
  const options = field.options && ["", ...[...field.selectedOptions].map((option) => option.value)];
  const values = options ?? (field.files ? [...field.files] : [field.validity.badInput ? INCOMPLETE : value]);
  return () => values;
}

// `send` takes the entries of a post, and resolves once they are answered.
export async function commit(draft, send) {
  const { field, values } = draft;
  draft.sent = true;
  if (field.type === "password") secrets.set(field, values[0]);
  await send(values.map((value) => [field.name, value]));
  drafts.delete(field.name);
  document.getElementsByName(field.name).forEach(show);
}
