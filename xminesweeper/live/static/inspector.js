// The author's panel, if the page has one.
import { on, one, parsed, serialOf } from "./dom.js";
import { extensions, send } from "./steps.js";

function start(panel) {
  const question = panel.querySelector("input");
  const pick = one("#xf-pick");
  const shown = {};

  extensions.push({
    entries: () => [["explain", question.value]],
    show({ picked, inspection }) {
      if (picked) question.value = picked;
      for (const [name, html] of Object.entries(inspection)) {
        if (shown[name] !== html) one(`#xf-${name}`).innerHTML = shown[name] = html;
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
    question.value = event.target.textContent;
    send();
  });

  // A pick is no move in the game: it neither focuses nor presses. Disabled controls get no click.
  let picking = false;
  on("pointerdown", (event) => {
    picking = (event.altKey || pick.ariaPressed === "true") && !event.target.closest("[data-xf-own]");
    if (!picking) return;
    pick.ariaPressed = false;
    if (serialOf(event.target)) send([["pick", serialOf(event.target)]]);
  }, { capture: true });
  on("keydown", () => (picking = false));
  for (const type of ["mousedown", "click"]) {
    on(type, (event) => {
      if (!picking) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, { capture: true });
  }
}

parsed.then(() => one("#xf-inspector") && start(one("#xf-inspector")));
