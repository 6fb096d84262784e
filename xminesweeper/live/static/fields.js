// What a field shows: what the form holds, unless the visitor has put something newer in it.

export const INCOMPLETE = "?"; // see notation.py
export const drafts = new Map(); // by name: a field, and the values for it that the form has not yet taken
export const waiting = new Map(); // by name: how many edits of a field are still in the queue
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

// The caret goes to the end, unless the length is the same, as when the form only makes capitals.
function showText(field, text) {
  const { value, selectionStart, selectionEnd } = field;
  if (value === text) return;
  field.value = text;
  if (value.length === text.length) field.setSelectionRange(selectionStart, selectionEnd);
}

// Do to some text the edit that made `after` of `before`, where `showText` would have left the caret.
export function redo(text, before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const caret = text.length - (text.length === before.length ? tail : 0);
  const start = Math.max(0, caret - (before.length - head - tail));
  return text.slice(0, start) + after.slice(head, after.length - tail) + text.slice(caret);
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
