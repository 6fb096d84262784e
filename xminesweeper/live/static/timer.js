// A stopwatch: the element whose data-timer is "reset", "running" or "stopped". Its times are kept
// in the browser, so a reload or another tab shows the same, and the form needs no ticks.
import { one, parsed } from "./dom.js";
import { extensions, state } from "./steps.js";

const KEY = `xf-timer ${location.pathname}`;
let times = {};
let tick;

// `recall` is true if the game may have been played elsewhere: before a reload, or in another tab.
function follow(recall) {
  const timer = one("[data-timer]");
  clearTimeout(tick);
  if (!timer) return;
  const now = Date.now();
  const mode = timer.dataset.timer;
  if (recall) stored(() => (times = JSON.parse(localStorage.getItem(KEY)) ?? times));
  const { start = now, end = now } = times.version === state.version ? times : {};
  times = { version: state.version, ...{ running: { start }, stopped: { start, end } }[mode] };
  stored(() => localStorage.setItem(KEY, JSON.stringify(times)));
  draw(timer);
}

function draw(timer) {
  const now = Date.now();
  const { start = now, end = now } = times;
  const seconds = Math.max(0, Math.floor((end - start) / 1000));
  timer.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  if (timer.dataset.timer === "running") tick = setTimeout(draw, 1000 - ((now - start) % 1000), timer);
}

function stored(use) {
  try {
    use();
  } catch {} // storage may be full or forbidden, and then the times last as long as the page
}

extensions.push({ entries: () => [], show: (answer) => follow(answer.behind) });
parsed.then(() => follow(true));
