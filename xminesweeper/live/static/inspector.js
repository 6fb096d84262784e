// The author's panel, if the page has one.
import { on, one, parsed, serialOf } from "./dom.js";
import { extensions, send } from "./steps.js";

const TAP = 10; // the most pixels that one may move

function start(panel) {
  const question = panel.querySelector("input");
  const pick = one("#xf-pick");
  const shown = {};

  extensions.push({
    entries: () => [["explain", question.value]],
    show({ picked, inspection }) {
      if (picked) question.value = picked;
      for (const [name, html] of Object.entries(inspection)) {
        if (shown[name] !== html) panel.querySelector(`#xf-${name}`).innerHTML = shown[name] = html;
      }
    },
  });
  panel.addEventListener("submit", (event) => {
    event.preventDefault();
    send();
  });
  panel.addEventListener("click", (event) => {
    if (event.target === pick) pick.ariaPressed = pick.ariaPressed !== "true";
    if (!event.target.matches("a")) return;
    event.preventDefault();
    question.value = new URLSearchParams(event.target.search).get("explain");
    send();
  });

  // A pick is no move in the game: it neither focuses nor presses. A swipe picks nothing, and Pick stays on.
  let picking = null; // the start of the press
  const capture = { capture: true };
  on("pointerdown", (event) => {
    picking = (event.altKey || pick.ariaPressed === "true") && !event.target.closest("[data-xf-own]") && event;
  }, capture);
  // Disabled controls get no click.
  on("pointerup", ({ x, y }) => {
    if (!picking || Math.hypot(x - picking.x, y - picking.y) > TAP) return;
    pick.ariaPressed = false;
    const serial = serialOf(under(picking));
    if (serial) send([["pick", serial]]);
  }, capture);
  on("keydown", () => (picking = null));
  const block = (event) => picking && event.stopImmediatePropagation();
  for (const type of ["pointerdown", "pointerup"]) on(type, block, capture);
  on("pointermove", (event) => event.buttons && block(event), capture);
  for (const type of ["mousedown", "click", "dblclick", "contextmenu"]) {
    on(type, (event) => picking && (event.preventDefault(), block(event)), capture);
  }
}

// A press on what is behind a dialog goes to the dialog.
function under({ target, x, y }) {
  const isAt = (element) => [...element.getClientRects()].some((r) => r.left <= x && x < r.right && r.top <= y && y < r.bottom);
  return target.matches("dialog") && !isAt(target) ? [...document.querySelectorAll("[data-xf]")].findLast(isAt) : target;
}

parsed.then(() => one("#xf-inspector") && start(one("#xf-inspector")));
