// Everything here is an improvement on the plain posts, which work without it.
"use strict";

const one = (selector) => document.querySelector(selector);
const handleOf = (element) => element?.closest?.("[data-xf]")?.dataset.xf;
const byHandle = (handle) => one(`[data-xf="${handle}"]`);
const FOCUSABLE = "button:enabled, :is(input:not([type=hidden]), select, textarea):enabled, [data-xf-activate]";
const CELL = ".xforms-repeat-item .xforms-repeat-item";

let state = JSON.parse(one("meta[name=xf-state]").content);
let queue = Promise.resolve();
let gestures = 0;
let timer;
let quiet = false; // the focus is being moved by us, not by the visitor
const typing = new WeakSet(); // fields whose text the server has not had yet
const unanswered = new Map(); // by field name, how many of its values are on their way

// Steps go one at a time and in order, each from the revision that the last one left.
function send(entries) {
  const gesture = entries.length ? ++gestures : gestures;
  queue = queue.then(async () => {
    const body = entries.some(([, value]) => value instanceof File) ? new FormData() : new URLSearchParams();
    for (const entry of entries) body.append(...entry);
    body.append("revision", state.revision);
    if (one("#xf-inspector")) body.append("explain", one("#xf-inspector input").value);
    try {
      const response = await fetch("step", { method: "POST", body });
      if (response.status === 413) complain("That is too large to send.");
      else apply(await response.json(), entries.some(([name]) => name !== "focus"), gesture);
    } catch {
      complain("The server does not answer.");
    }
  });
  return queue;
}

function complain(text) {
  const fault = Object.assign(document.createElement("pre"), { className: "xf-fault", textContent: text });
  one("#xf-notices").replaceChildren(fault);
}

function apply(answer, acted, gesture) {
  if (answer.reload) return location.reload();
  state = answer;
  const focused = handleOf(document.activeElement);
  const notices = one("#xf-notices").innerHTML;
  quiet = true;
  if (answer.page) {
    const fresh = new DOMParser().parseFromString(answer.page, "text/html");
    document.title = fresh.title;
    copyAttributes(document.documentElement, fresh.documentElement);
    morph(document.body, fresh.body);
  }
  for (const [handle, html] of Object.entries(answer.patches ?? {})) {
    const range = document.createRange();
    range.selectNode(byHandle(handle));
    morph(byHandle(handle), range.createContextualFragment(html).firstElementChild);
  }
  one("#xf-notices").innerHTML = answer.notices || (acted ? "" : notices);
  for (const [name, text] of Object.entries(answer.inspection ?? {})) one(`#xf-${name}`).textContent = text;
  // The form's own setfocus counts, unless the visitor has moved on since.
  const asked = gesture === gestures ? answer.focus : null;
  if (asked != null || document.activeElement === document.body) {
    byHandle(asked ?? focused)?.querySelector(FOCUSABLE)?.focus();
  }
  quiet = false;
  settle();
}

// Change an element into another in place, so that focus, caret and scrolling survive.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.nodeName === "NOSCRIPT") return;
  if (old.nodeName === "DETAILS") fresh.open = old.open; // that is for the visitor to say
  copyAttributes(old, fresh);

  const kept = new Map([...old.children].filter((e) => e.dataset.xf).map((e) => [e.dataset.xf, e]));
  const wanted = new Set([...fresh.children].map((e) => e.dataset.xf));
  for (const [handle, element] of kept) if (!wanted.has(handle)) element.remove();
  let at = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const handle = child.dataset?.xf;
    const twin = handle ? kept.get(handle) : at && !at.dataset?.xf && at.nodeName === child.nodeName ? at : null;
    if (!twin) {
      old.insertBefore(child, at);
      continue;
    }
    while (at && at !== twin && !at.dataset?.xf) at = discard(at);
    if (twin === at) at = at.nextSibling;
    else old.insertBefore(twin, at);
    morph(twin, child);
  }
  while (at) at = discard(at);

  if (ours(old)) show(old);
}

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

// Make a field show what the form holds, unless the visitor has since put something newer in it.
function show(field) {
  if (typing.has(field) || unanswered.get(field.name) || field.type === "file") return;
  if (field.type === "password" && field.placeholder) return; // it has a value, which is never sent back
  if (field.options) for (const option of field.options) option.selected = option.defaultSelected;
  else if (field.matches("[type=checkbox], [type=radio]")) field.checked = field.defaultChecked;
  else if (field.value !== field.defaultValue) field.value = field.defaultValue;
}

function discard(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function settle() {
  clearTimeout(timer);
  if (state.next !== null) timer = setTimeout(() => send([]), state.next);
  // A grid of buttons is one stop for Tab; the arrow keys move within it.
  const grids = new Map();
  for (const button of document.querySelectorAll(`${CELL} button:enabled`)) {
    if (button.closest(CELL).querySelectorAll(FOCUSABLE).length > 1) continue; // arrows reach only one
    const grid = gridOf(button);
    if (!grids.has(grid) || button.tabIndex === 0 && button.hasAttribute("tabindex")) grids.set(grid, button);
    button.tabIndex = -1;
  }
  const active = document.activeElement;
  if (active?.matches(`${CELL} button[tabindex]`)) grids.set(gridOf(active), active);
  for (const button of grids.values()) button.tabIndex = 0;
}

const rowOf = (element) => element.closest(CELL).parentElement.closest(".xforms-repeat-item");
const gridOf = (element) => rowOf(element).parentElement;

function neighbour(element, down, right) {
  const itemsOf = (parent) => [...parent.children].filter((e) => e.matches(".xforms-repeat-item"));
  const cellsOf = (row) => itemsOf(row.querySelector(".xforms-repeat-item")?.parentElement ?? row);
  const rows = itemsOf(gridOf(element));
  let y = rows.indexOf(rowOf(element));
  let x = cellsOf(rows[y]).indexOf(element.closest(CELL));
  for (;;) {
    const cell = rows[(y += down)] && cellsOf(rows[y])[(x += right)];
    if (!cell) return null;
    if (cell.querySelector(FOCUSABLE)) return cell.querySelector(FOCUSABLE);
  }
}

function commit(field) {
  typing.delete(field);
  const fields = [...document.getElementsByName(field.name)].flatMap((other) => {
    if (other.type === "file") return [...other.files];
    if (other.selectedOptions) return [...other.selectedOptions].map((option) => option.value);
    return other.matches("[type=checkbox], [type=radio]") && !other.checked ? [] : [other.value];
  });
  const { name } = field;
  unanswered.set(name, (unanswered.get(name) ?? 0) + 1);
  send(fields.map((value) => [name, value])).then(() => {
    unanswered.set(name, unanswered.get(name) - 1);
    document.getElementsByName(name).forEach(show);
  });
}

const ours = (element) => element.getAttribute("name")?.startsWith("field-");
const triggerOf = (element) =>
  element.closest("button[name=activate]:enabled")?.value ?? element.closest("[data-xf-activate]")?.dataset.xfActivate;
const on = (type, listener) => document.addEventListener(type, listener);

on("submit", (event) => {
  event.preventDefault();
  if (event.target.closest("#xf-inspector")) send([]);
  else if (!event.submitter?.name && document.activeElement.matches("input:read-write")) {
    send([["activate", handleOf(document.activeElement)]]);
  }
});
on("click", (event) => {
  if (triggerOf(event.target)) send([["activate", triggerOf(event.target)]]);
});
on("contextmenu", (event) => {
  if (!state.contextmenu || !triggerOf(event.target)) return;
  event.preventDefault();
  send([["contextmenu", triggerOf(event.target)]]);
});
on("input", ({ target }) => {
  if (!ours(target)) return;
  typing.add(target);
  if ("xfIncremental" in target.dataset) commit(target);
});
on("change", ({ target }) => ours(target) && commit(target));
// An edit that is taken back ends with no change. Leaving the window does not end one.
on("focusout", ({ target }) => {
  if (!quiet && document.activeElement !== target && typing.delete(target)) show(target);
});
on("focusin", ({ target }) => {
  if (!quiet && ours(target)) send([["focus", handleOf(target)]]);
});
on("keydown", (event) => {
  const { target, key } = event;
  if (target.dataset.xfActivate && (key === "Enter" || key === " ")) {
    event.preventDefault();
    return send([["activate", target.dataset.xfActivate]]);
  }
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[key];
  const plain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  // In a field with more than one character, left and right belong to the caret.
  const free = target.matches("button") || (target.matches("[type=text]") && (step?.[0] || target.value.length < 2));
  if (!step || !plain || !free || !target.closest(CELL)) return;
  event.preventDefault();
  const next = neighbour(target, ...step);
  if (!next) return;
  if (next.matches("button[tabindex]") && target.matches("button[tabindex]")) [target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
  next.select?.();
});

setInterval(async () => {
  const version = document.hidden ? null : await fetch("version").then((r) => r.text(), () => null);
  if (version !== null && version !== state.version) location.reload();
}, 1000);
settle();
