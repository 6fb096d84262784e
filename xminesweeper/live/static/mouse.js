// mousedown, mouseup, mouseover and dblclick, from a mouse or a finger. In data-xf-mouse, an element lists those that it hears.
import { on, triggerOf } from "./dom.js";
import { inTurn, isLast, state } from "./steps.js";

const BITS = [1, 4, 2, 8, 16]; // in `buttons`, for each `button`
const STRIDE = 3; // pixels between the points at which a drag is looked at
const HOLD = 200; // milliseconds after which a finger that has not begun to scroll is pressing

const targetOf = (element) => element?.closest?.("[data-xf-mouse], [data-xf-own]");
const hears = (target, type) => target?.dataset.xfMouse?.split(" ").includes(type);
const entry = (type, target, button, buttons) => ["mouse", `${type} ${target.dataset.xf ?? ""} ${button} ${buttons}`];

// Events that wait their turn share a request, so a drag on a slow line falls behind by one request at most.
let waiting;
function post(entry, kind) {
  if (waiting && isLast(waiting.turn) && waiting.entries.length < 500) {
    waiting.kind ??= kind;
    return waiting.entries.push(entry);
  }
  const batch = (waiting = { entries: [entry], kind });
  batch.turn = inTurn((step) => {
    if (waiting === batch) waiting = null;
    return step(batch.entries, { kind: batch.kind });
  });
}

function fire(type, target, button, buttons) {
  // A mousedown also tells Undo where a gesture begins.
  if (!hears(target, type) && !(type === "mousedown" && state.undo && target?.dataset.xfMouse)) return;
  post(entry(type, target, button, buttons), type === "mouseover" && !buttons ? undefined : "press");
}

// A trigger's mouseup goes in the request of the click that follows it.
let held = [];
export const takeMouseup = () => held.splice(0);
const sendMouseup = () => takeMouseup().forEach((each) => post(each, "press"));

let over; // the target under the pointer
let point; // where the pointer was last seen
let press; // the one under way, or else the last: its first and latest targets, and whether it has left the first

function enter(target, buttons) {
  if (target === over) return;
  over = target;
  if (buttons && press && !press.ended && target?.dataset.xfMouse) {
    press.last = target;
    press.dragged ||= hears(target, "mouseover") && !target.contains(press.first) && !press.first?.contains(target);
  }
  fire("mouseover", target, 0, buttons);
}

// A quick drag gives few events, so the line between them is followed.
function move(event) {
  const parts = event.getCoalescedEvents?.() ?? [];
  for (const { clientX: x, clientY: y } of parts.length ? parts : [event]) {
    const from = (event.buttons && point) || { x, y };
    const strides = Math.ceil(Math.hypot(x - from.x, y - from.y) / STRIDE) || 1;
    for (let n = 1; n <= strides; n++) {
      const at = document.elementFromPoint(from.x + ((x - from.x) * n) / strides, from.y + ((y - from.y) * n) / strides);
      enter(targetOf(at), event.buttons);
    }
    point = { x, y };
  }
}

function down(event) {
  const { button, buttons, clientX: x, clientY: y } = event;
  const target = targetOf(event.target);
  point = { x, y };
  sendMouseup();
  enter(target, 0); // a finger arrives without having moved
  const begin = () => {
    press.begin = null;
    fire("mousedown", target, button, buttons);
  };
  const mine = (press = { first: target, last: target, trigger: triggerOf(event.target), begin });
  if (event.pointerType !== "touch" || hears(target, "mouseover")) begin();
  else setTimeout(() => press === mine && mine.begin?.(), HOLD);
}

// If it ends where nothing listens, the last that did is told, so that no button stays pressed.
function up({ button, buttons, pointerType }) {
  press?.begin?.();
  const target = hears(over, "mouseup") || press?.ended ? over : press?.last;
  if (press) press.ended = !buttons;
  if (button || !press?.trigger || press.dragged || !hears(target, "mouseup")) return fire("mouseup", target, button, buttons);
  held.push(entry("mouseup", target, button, buttons));
  setTimeout(sendMouseup, pointerType === "mouse" ? 0 : 100);
}

// While one button is down, the browser reports the others as moves.
function follow(event) {
  if (!event.isPrimary) return;
  if (event.button >= 0 && event.buttons & BITS[event.button]) down(event);
  else if (event.button >= 0) up(event);
  else if (!state.events.includes("mouseover")) over = targetOf(event.target);
  else if (!press?.begin) move(event);
}
for (const type of ["pointerdown", "pointermove", "pointerup"]) on(type, follow);

// The browser has taken the finger, to scroll or zoom.
on("pointercancel", () => {
  if (!press || press.ended) return;
  press.ended = true;
  if (press.begin) press.begin = null;
  else fire("mouseup", press.last, 0, 0);
});
on("dblclick", ({ target, button, buttons }) => fire("dblclick", targetOf(target), button, buttons));

// A drag that comes back to where it began is no click.
on("click", (event) => event.detail && press?.dragged && event.stopImmediatePropagation(), { capture: true });
// The middle button would also scroll or paste.
for (const type of ["mousedown", "mouseup", "auxclick"]) {
  on(type, (event) => {
    const target = event.button === 1 && !event.target.closest?.("a, input, textarea") && targetOf(event.target);
    if (target && (hears(target, "mousedown") || hears(target, "mouseup"))) event.preventDefault();
  });
}
