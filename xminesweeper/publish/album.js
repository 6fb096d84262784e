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

// `prepare` is given each control before it is shown.
function show(number, prepare) {
  const page = new DOMParser().parseFromString(expand(number), "text/html");
  const focused = document.activeElement?.closest("[data-xf]");
  const place = focused && partsOf(focused).indexOf(document.activeElement);
  page.querySelectorAll("[data-xf]").forEach(prepare);
  document.title = page.title;
  copyAttributes(page.documentElement, document.documentElement);
  copyAttributes(page.body, document.body);
  while (panel.previousSibling) panel.previousSibling.remove();
  const content = new DocumentFragment();
  while (page.body.firstChild) content.append(page.body.firstChild);
  panel.before(content);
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
