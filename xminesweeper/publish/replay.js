// Moves through the frames of a replay.

const [back, slider, next] = ["back", "slider", "next"].map(named);
const [count, step, said, seen] = panel.querySelectorAll("div :is(span, code, pre)");
const [details, summary, changes] = panel.querySelectorAll("details, details > *");
const CELL = ".xforms-repeat-item .xforms-repeat-item";
const last = data.frames.length - 1;
let at = 0;
let left = "{}"; // the offsets as this script left them
let steered = false; // the reader has scrolled the board, so it stays where they put it

function go(wanted) {
  at = Math.max(0, Math.min(last, wanted));
  const frame = data.frames[at];
  const changed = new Set(frame.changed.map(String));
  steered ||= left !== JSON.stringify(offsets());
  show(frame.page, (control) => {
    if (changed.has(control.dataset.xf)) control.dataset.xfMark = "changed";
    if (control.dataset.xf === String(frame.used)) control.dataset.xfMark = "used";
    lock(control);
    control.querySelector("button:not([popovertarget])")?.setAttribute("aria-disabled", "true");
  });
  slider.value = at;
  back.disabled = at === 0;
  next.disabled = at === last;
  count.textContent = at ? `Step ${at} of ${last}:` : "The start";
  step.textContent = frame.step;
  said.textContent = frame.said;
  seen.textContent = frame.seen;
  const more = frame.total - frame.changes.length;
  details.hidden = frame.total === 0;
  summary.textContent = `${frame.total.toLocaleString("en")} change${frame.total === 1 ? "" : "s"} in the data`;
  changes.textContent = frame.changes.join("\n") + (more ? `\nand ${more.toLocaleString("en")} more` : "");
  panel.scrollTop = 0;
  reveal();
}

// Scrolls no further than it must, to show the board and what the step did there.
function reveal() {
  const marked = (scope) => ["used", "changed"].map((mark) => document.querySelector(`${scope} [data-xf-mark=${mark}]`));
  const board = document.querySelector(CELL)?.parentElement.closest(".xforms-repeat-item").parentElement;
  const target = marked(board ? CELL : "body").find(Boolean);
  const room = innerHeight - (panel.offsetLeft ? 0 : panel.offsetHeight);
  if (board?.offsetHeight < room) board.scrollIntoView({ block: "nearest" });
  if (!steered) (target ?? (at ? null : board?.firstElementChild))?.scrollIntoView({ block: "nearest", inline: "nearest" });
  left = JSON.stringify(offsets());
}

back.addEventListener("click", () => go(at - 1));
next.addEventListener("click", () => go(at + 1));
slider.addEventListener("input", () => go(slider.valueAsNumber));
addEventListener("keydown", (event) => {
  const wanted = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
  if (wanted === undefined || modified(event)) return;
  event.preventDefault();
  go(wanted);
});
go(0);
