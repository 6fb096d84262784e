// Text that has been typed, but not yet sent, outlasts a reload. A secret is never stored.
import { on } from "./dom.js";
import { drafts, held, isText, waiting } from "./fields.js";
import { inTurn } from "./steps.js";
import { edit, flush } from "./typing.js";

const KEY = `xf-typed ${location.pathname}`;
const fields = () => [...document.querySelectorAll("[name^=field-]")].filter((e) => isText(e) && e.type !== "password");
// Serials may differ in the next page. The text goes only to the same field, with the same value.
const signOf = (field, at) => JSON.stringify([at, field.labels[0]?.textContent, held(field)]);
const isUnsent = ({ name }) => waiting.has(name) || (drafts.has(name) && !drafts.get(name).sent);

try {
  const typed = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (typed) inTurn((step) => step([]).then(() => restore(typed)));
  on("pagehide", () => {
    const unsent = fields().flatMap((field, at) => (isUnsent(field) ? [[signOf(field, at), field.value]] : []));
    if (unsent.length) sessionStorage.setItem(KEY, JSON.stringify(Object.fromEntries(unsent)));
  });
} catch {
  // The browser forbids storage.
}

function restore(typed) {
  fields().forEach((field, at) => {
    const text = typed[signOf(field, at)];
    if (text === undefined || isUnsent(field)) return;
    if (document.activeElement === document.body) field.focus();
    edit(field, () => [field, [text]]);
  });
  inTurn(flush);
}
