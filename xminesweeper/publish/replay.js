// Moves through the frames of a replay.

const [back, slider, next] = ["back", "slider", "next"].map(named);
const [count, step, said, changes] = panel.querySelectorAll("div :is(span, code, pre)");
const last = data.frames.length - 1;
let at = 0;

function go(wanted) {
  at = Math.max(0, Math.min(last, wanted));
  const frame = data.frames[at];
  show(frame.page, (control) => {
    lock(control);
    control.querySelector("button:not([popovertarget])")?.setAttribute("aria-disabled", "true");
  });
  slider.value = at;
  back.disabled = at === 0;
  next.disabled = at === last;
  count.textContent = at ? `Step ${at} of ${last}:` : "The start";
  step.textContent = frame.step;
  changes.textContent = frame.changes.join("\n");
  said.textContent = frame.said.join("\n");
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
