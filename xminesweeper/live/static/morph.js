// Changing the page in place, so that focus, caret and scrolling survive.
import { bySerial, isField, one } from "./dom.js";
import { show } from "./fields.js";

export function morphPage(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  document.title = fresh.title;
  copyAttributes(document.documentElement, fresh.documentElement);
  morph(document.body, fresh.body);
}

// False if the browser has not built the elements as the server wrote them, so that none fits.
export function morphWidgets(patches) {
  const changes = Object.entries(patches);
  // Each search reads the page, so for a flood it is read once.
  const all = changes.length > 20 && new Map([...document.querySelectorAll("[data-xf]")].map((e) => [e.dataset.xf, e]));
  return changes.every(([serial, html]) => morphWidget(all ? all.get(serial) : bySerial(serial), html));
}

function morphWidget(old, html) {
  if (!old) return false;
  const range = document.createRange();
  range.selectNode(old);
  const fresh = range.createContextualFragment(html);
  if (fresh.childNodes.length !== 1 || fresh.firstChild.dataset.xf !== old.dataset.xf) return false;
  morph(old, fresh.firstChild);
  return true;
}

function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.nodeName === "DETAILS") fresh.open = old.open; // that is for the visitor to say
  copyAttributes(old, fresh);
  morphChildren(old, fresh);
  if (isField(old)) show(old);
}

function morphChildren(old, fresh) {
  const kept = new Map([...old.children].filter((e) => e.dataset.xf).map((e) => [e.dataset.xf, e]));
  const wanted = new Set([...fresh.children].map((e) => e.dataset.xf));
  for (const [serial, element] of kept) if (!wanted.has(serial)) element.remove();
  const end = old === document.body ? one("body > noscript:last-of-type") : null; // of the form's view
  let at = inView(old.firstChild);
  for (const child of [...fresh.childNodes]) {
    const serial = child.dataset?.xf;
    const alike = at && !at.dataset?.xf && at.nodeName === child.nodeName;
    const twin = serial ? kept.get(serial) : alike && at;
    if (!twin) {
      old.insertBefore(child, at ?? end);
      continue;
    }
    while (at && at !== twin && !at.dataset?.xf) at = discard(at);
    if (twin === at) at = inView(at.nextSibling);
    else old.insertBefore(twin, at);
    morph(twin, child);
  }
  while (at) at = discard(at);
}

// The first node from this one on that is the form's, and not the server's own.
function inView(node) {
  while (node?.dataset && "xfOwn" in node.dataset) node = node.nextSibling;
  return node;
}

function discard(node) {
  const next = inView(node.nextSibling);
  node.remove();
  return next;
}

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}
