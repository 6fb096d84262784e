// Messages, faults and signs of life. None of them moves the page or keeps a click from it.
import { FOCUSABLE, on, one, parsed } from "./dom.js";

const MOST = 10;
const shownAt = new WeakMap();
const causes = new WeakMap(); // the gesture that each notice came from
let found;
const tray = () => (found ??= one("#xf-notices")); // it may leave the page with a dialog
const textOf = (notice) => notice.firstChild.textContent;
const readingTime = (notice) => 3000 + 50 * textOf(notice).length;

// False if there is no notice to dismiss.
export function dismiss() {
  const button = tray()?.querySelector("button");
  button?.click();
  return Boolean(button);
}

export function announce(html, cause) {
  for (const notice of [...document.createRange().createContextualFragment(html).children]) {
    causes.set(notice, cause);
    add(notice);
  }
}

// A notice of the script's own. The level "status" stays until its caller removes it.
export function say(level, text) {
  const notice = Object.assign(document.createElement("div"), { className: `xf-${level}` });
  notice.dataset.level = level;
  notice.append(Object.assign(document.createElement("span"), { textContent: text }));
  add(notice);
  return notice;
}

// The visitor acted at some time. What they had had the chance to read by then has served.
// A modal message also goes with the next press, or a new try at what caused it: if it still holds, it comes again.
export function retire(time, kind, cause) {
  for (const notice of [...tray().children]) {
    const age = time - shownAt.get(notice);
    const { level } = notice.dataset;
    const read = age > readingTime(notice);
    const passed = (kind === "press" && age > 0) || (cause && cause === causes.get(notice));
    if ({ fault: age > 0, modeless: read, modal: read || passed }[level]) notice.remove();
  }
}

function add(notice) {
  for (const old of [...tray().children]) if (textOf(old) === textOf(notice)) old.remove();
  tray().append(notice);
  if (tray().children.length > MOST) tray().firstChild.remove();
  shownAt.set(notice, performance.now());
  const { level } = notice.dataset;
  if (level === "ephemeral") setTimeout(() => notice.remove(), readingTime(notice));
  else if (level !== "status") notice.append(closer(notice));
  if (level !== "status") place();
}

function closer(notice) {
  const button = Object.assign(document.createElement("button"), { type: "button", onclick: () => notice.remove() });
  button.ariaLabel = notice.dataset.level === "modal" ? "OK" : "Dismiss";
  button.onmousedown = (event) => event.preventDefault(); // the focus stays in the form
  return button;
}

// Take the edge of the window where fewer controls are covered, and above all not the one in use.
function place() {
  const controls = [...tray().parentElement.querySelectorAll(FOCUSABLE)].filter((e) => !tray().contains(e));
  const [bottom, top] = ["bottom", "top"].map((edge) => {
    tray().dataset.edge = edge;
    const box = tray().getBoundingClientRect();
    const covered = controls.filter((control) => overlap(box, control.getBoundingClientRect()));
    return covered.includes(document.activeElement) ? Infinity : covered.length;
  });
  tray().dataset.edge = top < bottom ? "top" : "bottom";
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

on("scrollend", () => one("#xf-notices button") && place());
parsed.then(() => [...tray().children].forEach((notice) => add(tray().removeChild(notice))));
