// Shows one of the pictures that the page holds. The panel stays, and all else is replaced.

const panel = document.currentScript.parentNode;
const data = JSON.parse(document.currentScript.previousSibling.textContent);
const templates = data.templates.map((template) => template.split("\0"));
const FOCUSABLE = "button, input, select, textarea, [tabindex]";

function expand(number) {
  const [template, ...inner] = data.fragments[number];
  return templates[template].map((text, at) => (at ? expand(inner[at - 1]) : "") + text).join("");
}

function copyAttributes(from, to) {
  for (const { name } of [...to.attributes]) if (!from.hasAttribute(name)) to.removeAttribute(name);
  for (const attribute of from.attributes) to.setAttributeNode(attribute.cloneNode());
}

// The parts of a control that can take the focus. A trigger in a drawing is its own.
function partsOf(control) {
  return [control, ...control.querySelectorAll("*")].filter((part) => part.matches(FOCUSABLE));
}

// Each element of the view, with a key that the next picture shares: its tag, its first class and
// its place among those alike.
function keyed() {
  const counts = {};
  const parts = [...document.querySelectorAll("body :not(#xf-panel, #xf-panel *)")];
  return parts.map((part) => {
    const kind = `${part.tagName} ${part.classList[0]}`;
    return [`${kind} ${(counts[kind] = (counts[kind] ?? 0) + 1)}`, part];
  });
}

// Of all that has been scrolled, such as a wide board.
function offsets() {
  const scrolled = keyed().filter(([, part]) => part.scrollLeft || part.scrollTop);
  return Object.fromEntries(scrolled.map(([key, part]) => [key, [part.scrollLeft, part.scrollTop]]));
}

function restore(offsets) {
  for (const [key, part] of keyed()) if (key in offsets) part.scrollTo(...offsets[key]);
}

// `prepare` is given each control before it is shown.
function show(number, prepare) {
  const page = new DOMParser().parseFromString(expand(number), "text/html");
  const focused = document.activeElement?.closest("[data-xf]");
  const place = focused && partsOf(focused).indexOf(document.activeElement);
  const scrolled = offsets();
  page.querySelectorAll("[data-xf]").forEach(prepare);
  document.title = page.title;
  copyAttributes(page.documentElement, document.documentElement);
  copyAttributes(page.body, document.body);
  while (panel.previousSibling) panel.previousSibling.remove();
  const content = new DocumentFragment();
  while (page.body.firstChild) content.append(page.body.firstChild);
  panel.before(content);
  restore(scrolled);
  const again = focused && document.querySelector(`[data-xf="${focused.dataset.xf}"]`);
  if (again) partsOf(again)[place]?.focus({ preventScroll: true });
}

// Makes the fields of a control show that they take nothing.
function lock(control) {
  for (const field of control.querySelectorAll("input, select, textarea")) field.disabled = true;
}

const modified = (event) => event.ctrlKey || event.altKey || event.metaKey;
const named = (name) => panel.querySelector(`[name="${name}"]`);

document.body.append(panel); // out of any element that the form has left open
panel.querySelector("nav").hidden = false;
