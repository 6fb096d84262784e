// Plays a game by looking its moves up. A state is its picture, its menu of moves, and how far
// each of them leads in the list of states. One with no menu is where the page ends.

const [undo, restart] = ["undo", "restart"].map(named);
const others = panel.querySelector("nav span");
const status = panel.querySelector("[role=status]");
const greeting = status.textContent;
const [idle, needless] = [data.idle, data.needless].map((serials) => new Set(serials.map(String)));
const BOARD = ".board, svg, table:has(.xforms-repeat-item), .xforms-repeat:has(> * > .xforms-repeat)";
const earlier = [];
let state = 0;
let moves = [];
let timer;

function enter(number, said = "") {
  const [picture, menu] = data.states[number];
  state = number;
  moves = menu === undefined ? [] : data.menus[menu].map((name) => data.names[name]);
  undo.hidden = restart.hidden = false;
  show(picture, prepare);
  status.textContent = said || (menu === undefined ? "This page holds no more moves from here." : "");
  undo.disabled = earlier.length === 0;
  const steps = moves.filter((name) => data.buttons.includes(name));
  if (steps.join("\n") !== [...others.children].map((button) => button.value).join("\n")) {
    others.replaceChildren(...steps.map(buttonFor));
  }
  clearTimeout(timer);
  const wait = moves.find((name) => name.startsWith("wait "));
  if (wait) timer = setTimeout(() => take(wait, false), Math.min(parseFloat(wait.slice(5)), 2e9));
}

function buttonFor(name) {
  const arrows = { ArrowLeft: "←", ArrowUp: "↑", ArrowRight: "→", ArrowDown: "↓" };
  const button = Object.assign(document.createElement("button"), { type: "button", value: name });
  const key = name.replace(/^key /, "");
  button.textContent = Object.hasOwn(arrows, key) ? arrows[key] : key;
  button.ariaLabel = key;
  button.addEventListener("click", () => take(name));
  return button;
}

function prepare(control) {
  const movable = moves.some((name) => name.startsWith(`${control.dataset.xf} `));
  const button = control.querySelector("button:not([popovertarget])");
  // Where the form has a Restart or an Undo too, only one of the two is shown.
  const twin = [undo, restart].find((own) => own.textContent === button?.textContent.trim());
  if (twin && movable) twin.hidden = true;
  else if (twin || (needless.has(control.dataset.xf) && !(control instanceof SVGElement))) {
    return control.matches("td, li") ? control.replaceChildren() : control.remove();
  }
  if (!movable) lock(control);
  // A button that works in some other state keeps its look: it may be a cell of the board.
  if (button && idle.has(control.dataset.xf)) button.disabled = true;
  if (movable && control instanceof SVGElement) {
    control.setAttribute("tabindex", 0);
    control.setAttribute("role", "button");
  }
}

// Time passing is no move of the player's, so Undo goes back past it.
function take(name, undoable = true) {
  const at = moves.indexOf(name);
  if (at < 0) return false;
  const distance = data.states[state][2 + at];
  const said = data.said[`${state} ${at}`];
  if (distance && undoable) earlier.push(state);
  if (distance || said) enter(state + distance, said);
  return Boolean(distance || said);
}

const controlOf = (event) => event.target.closest("[data-xf]");

function click(event, verb) {
  const control = controlOf(event);
  const button = event.target.closest("button:not([popovertarget])");
  if (!control || !(button || control instanceof SVGElement)) return;
  if (moves.includes(`${control.dataset.xf} ${verb}`)) event.preventDefault();
  take(`${control.dataset.xf} ${verb}`);
}

addEventListener("click", (event) => click(event, "click"));
addEventListener("contextmenu", (event) => click(event, "right-click"));
addEventListener("change", (event) => {
  const control = controlOf(event);
  if (!control) return;
  const chosen = [...control.querySelectorAll(":checked")].map((item) => item.value);
  const what = control.querySelector(":scope .xforms-items, select") ? ["choose", ...chosen] : ["tick"];
  if (!take([control.dataset.xf, ...what].join(" "))) enter(state); // puts the field back
});
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z") undo.click();
  if (modified(event)) return;
  const activates = event.key === "Enter" || event.key === " ";
  if (activates && panel.contains(event.target)) return;
  if (take(`key ${event.key === " " ? "Space" : event.key}`)) event.preventDefault();
  else if (activates && event.target instanceof SVGElement) click(event, "click");
});

// As in the live page, a swipe on the board is an arrow key.
if (data.names.some((name) => name.startsWith("key Arrow"))) {
  let from;
  addEventListener("pointerdown", (event) => {
    from = event.pointerType !== "mouse" && event.isPrimary && event.target.closest(BOARD) && event;
  });
  addEventListener("pointerup", (event) => {
    const [right, down] = from ? [event.clientX - from.clientX, event.clientY - from.clientY] : [0, 0];
    const way = Math.abs(right) > Math.abs(down) ? (right > 0 ? "Right" : "Left") : down > 0 ? "Down" : "Up";
    if (Math.hypot(right, down) >= 24) take(`key Arrow${way}`);
  });
  addEventListener("touchmove", (event) => from && event.cancelable && event.preventDefault(), { passive: false });
}

undo.addEventListener("click", () => enter(earlier.pop()));
restart.addEventListener("click", () => {
  if (state) earlier.push(state);
  enter(0, greeting);
});
enter(0, greeting);
