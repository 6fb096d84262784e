// The visitor's gestures go to the form one at a time and in order, and each answer is shown.
import { raiseDialogs } from "./dialogs.js";
import { bySerial, focusIn, on, one, parsed, serialOf } from "./dom.js";
import { morphPage, morphWidgets } from "./morph.js";
import { announce, retire, say } from "./notices.js";
import { released } from "./pointer.js";
import { connect, post, showResponse } from "./transport.js";

export let state = JSON.parse(one("meta[name=xf-state]").content); // see State in pages.py
export let updating = false; // so a move of the focus is not the visitor's
export const extensions = []; // each has entries() to add to a request, and show(answer)

let queue = parsed;
let waiting = 0; // the length of the queue
let gestures = 0;
let renewedAt = -1; // when this tab last turned out to be behind another
let clock;

// `entries` are [name, value] pairs; with none, the page just catches up. Resolves once they are dealt with.
//   control: the serial of the control that was used. If an earlier step takes it away, nothing is sent.
//   kind: "press", "entry" and "key" play the form, "focus" moves on in it, and any other does neither.
export function send(entries = [], { control, kind } = {}) {
  const plays = kind === "press" || kind === "entry" || kind === "key";
  // A key goes wherever the form has put the focus by then, so it is no move of the visitor's own.
  const gesture = (plays && kind !== "key") || kind === "focus" ? ++gestures : gestures;
  const time = performance.now();
  waiting++;
  clearTimeout(clock);
  queue = queue.then(async () => {
    if (control && !usable(control, plays)) return;
    if (plays && kind !== "entry" && time < renewedAt) return say("fault", "That page was out of date, so nothing was changed. Here it is now.");
    const more = extensions.flatMap((extension) => extension.entries());
    const answer = await post([...entries, ...more, ["revision", state.revision]], state.mostBytes);
    if (!answer) return;
    await released();
    if (plays) retire(time);
    // The form's own setfocus counts, unless the visitor has moved on since.
    show(answer, gesture === gestures ? answer.focus : null);
    if (answer.replaced) showResponse(answer);
  }).catch(reportError).finally(() => --waiting || windClock());
  return queue;
}

export const busy = () => waiting > 0;

function usable(serial, plays) {
  const element = bySerial(serial);
  return element && !(plays && element.matches(".xforms-readonly"));
}

function show(answer, focus) {
  const active = document.activeElement;
  const focused = serialOf(active);
  let giveFocusBack;
  state = answer;
  if (answer.behind) renewedAt = performance.now();
  updating = true;
  try {
    if (answer.page) morphPage(answer.page);
    else if (!morphWidgets(answer.patches)) {
      state.revision += "?"; // no such drawing was made, so the whole page comes
      send();
    }
    giveFocusBack = raiseDialogs(active);
    if (focus != null || document.activeElement === document.body) focusIn(bySerial(focus ?? focused));
  } finally {
    updating = false;
  }
  if (focus == null) giveFocusBack?.(); // the form hears of this, as if the visitor had done it
  announce(answer.notices);
  for (const extension of extensions) extension.show(answer);
}

// Only while nothing waits: every step moves the form's clock, and ticks must not pile up on a slow line.
function windClock() {
  if (state.next !== null) clock = setTimeout(send, state.next);
}

parsed.then(() => raiseDialogs());
// A browser may close a dialog without asking, but only the form can say that it is closed.
on("close", () => raiseDialogs(), { capture: true });
windClock();
connect(state);
