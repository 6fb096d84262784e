// The visitor's gestures go to the form one at a time and in order, and each answer is shown.
import { raiseDialogs, topDialog } from "./dialogs.js";
import { bySerial, focusIn, focusable, on, one, parsed, serialOf } from "./dom.js";
import { morphPage, morphWidgets } from "./morph.js";
import { announce, retire, say } from "./notices.js";
import { released } from "./pointer.js";
import { connect, post, showResponse } from "./transport.js";

export let state = JSON.parse(one("meta[name=xf-state]").content); // see State in pages.py
export let updating = false; // so a move of the focus is not the visitor's
export const extensions = []; // each has entries() to add to a request, and show(answer)

// What has the focus at this point in the queue. The browser's own focus joins it when the queue is empty.
export let focused;
export const setFocused = (element) => (focused = element);

let queue = parsed.then(() => (focused = document.activeElement));
let waiting = 0; // the length of the queue
let renewedAt = -1; // when this tab last turned out to be behind another
let answeredAt = performance.now();
let shown = false; // an answer, since the queue was last empty
let clock;

// Calls `work` once all that came before it has been answered. It is given a `send` that does not queue.
export function inTurn(work) {
  const time = performance.now();
  waiting++;
  clearTimeout(clock);
  queue = queue.then(() => work((entries, options) => step(time, entries, options)));
  return (queue = queue.catch(reportError).finally(() => --waiting || rest()));
}

// `entries` are [name, value] pairs; with none, the page just catches up. Resolves once they are dealt with.
//   control: the serial of the control that was used. If an earlier step takes it away, nothing is sent.
//   kind: "press", "entry" and "key" play the form, and any other does not.
export const send = (entries = [], options = {}) => inTurn((step) => step(entries, options));

// A function that says, in an event's turn, what it was meant for: a key follows the focus.
export function aimedAt(target) {
  const keyed = target === document.activeElement;
  return () => (keyed ? focused : target);
}

async function step(time, entries, { control, kind } = {}) {
  const plays = kind === "press" || kind === "entry" || kind === "key";
  if (control && !usable(control, plays)) return;
  if (plays && kind !== "entry" && time < renewedAt) return say("fault", "That page was out of date, so nothing was changed. Here it is now.");
  const more = extensions.flatMap((extension) => extension.entries());
  const answer = await post([...entries, ...more, ["revision", state.revision]], state.mostBytes);
  if (!answer) return;
  await released();
  const cause = control && `${kind} ${control}`;
  if (plays) retire(time, kind, cause);
  show(answer, cause);
  const reveal = control && plays && bySerial(control)?.dataset.reveal; // a selector
  if (reveal) one(reveal)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (answer.replaced) showResponse(answer);
}

export const busy = () => waiting > 0;
export const isLast = (turn) => turn === queue; // `turn` is what inTurn gave

function usable(serial, plays) {
  const element = bySerial(serial);
  return element && !(plays && element.matches(".xforms-readonly"));
}

function unasked(change) {
  updating = true;
  try {
    return change();
  } finally {
    updating = false;
  }
}

function show(answer, cause) {
  const [active, serial, dialog] = [document.activeElement, serialOf(focused), topDialog()];
  state = answer;
  shown = true;
  answeredAt = performance.now();
  if (answer.behind) renewedAt = answeredAt;
  const giveFocusBack = unasked(() => {
    if (answer.page) morphPage(answer.page);
    else if (!morphWidgets(answer.patches)) {
      state.revision += "?"; // no such drawing was made, so the whole page comes
      send();
    }
    return raiseDialogs(active);
  });
  if (answer.focus == null) giveFocusBack?.(); // the form hears of this, as if the visitor had done it
  if (answer.focus != null) focused = focusable(bySerial(answer.focus)) ?? focused;
  else if (topDialog() !== dialog) focused = document.activeElement;
  if (!focused.isConnected) focused = focusable(bySerial(serial)) ?? document.body;
  announce(answer.notices, cause);
  for (const extension of extensions) extension.show(answer);
}

// Nothing waits. Only now is the clock wound: every step moves it, and ticks must not pile up on a slow line.
function rest() {
  if (shown && focused !== document.activeElement) unasked(() => focusIn(focused));
  if (shown) focused = document.activeElement;
  shown = false;
  if (state.next !== null && !waiting) clock = setTimeout(send, answeredAt + state.next - performance.now());
}

parsed.then(() => raiseDialogs());
// A browser may close a dialog without asking, but only the form can say that it is closed.
on("close", () => raiseDialogs(), { capture: true });
inTurn(() => {});
connect(state);
