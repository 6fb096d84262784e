// What a field shows: what the form holds, unless the visitor has put something newer in it.

export const edited = new WeakSet(); // fields whose value has not been sent yet
const unanswered = new Map(); // by field name, how many of its values are on their way

export function show(field) {
  if (edited.has(field) || unanswered.get(field.name)) return;
  if (field.type === "password" && field.placeholder) return; // it has a value, which is never sent back
  if (field.options) for (const option of field.options) option.selected = option.defaultSelected;
  else if (field.matches("[type=checkbox], [type=radio]")) field.checked = field.defaultChecked;
  else if (field.type === "file") field.value = ""; // the text beside it names the file that the form holds
  else if (field.value !== field.defaultValue) field.value = field.defaultValue;
}

// `send` takes the entries that a plain post would have for this field, and resolves once they are answered.
export async function commit(field, send) {
  const { name } = field;
  edited.delete(field);
  const values = [...document.getElementsByName(name)].flatMap((other) => {
    if (other.type === "file") return [...other.files];
    if (other.selectedOptions) return [...other.selectedOptions].map((option) => option.value);
    return other.matches("[type=checkbox], [type=radio]") && !other.checked ? [] : [other.value];
  });
  unanswered.set(name, (unanswered.get(name) ?? 0) + 1);
  await send(values.map((value) => [name, value]));
  unanswered.set(name, unanswered.get(name) - 1);
  document.getElementsByName(name).forEach(show);
}
