// Nested repeats as a grid: it is one stop for Tab, and the arrow keys move within it.
import { topDialog } from "./dialogs.js";
import { CELL, FOCUSABLE, on } from "./dom.js";
import { isDate, textOf } from "./fields.js";
import { aimedAt, busy } from "./steps.js";
import { edit, steer } from "./typing.js";

const ITEM = ".xforms-repeat-item";
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const rowOf = (element) => element.closest(CELL).parentElement.closest(ITEM);
const gridOf = (element) => rowOf(element).parentElement;
const itemsOf = (parent) => [...parent.children].filter((e) => e.matches(ITEM));
const cellsOf = (row) => itemsOf(row.querySelector(ITEM)?.parentElement ?? row);
const lastUsed = new WeakMap(); // by grid

// This visits every cell, so it waits until Tab is pressed.
function chooseStops() {
  const stops = new Map();
  for (const button of document.querySelectorAll(`${CELL} button:enabled`)) {
    if (button.closest(CELL).querySelectorAll(FOCUSABLE).length > 1) continue; // arrows reach only one
    const grid = gridOf(button);
    if (!stops.has(grid) || button === lastUsed.get(grid)) stops.set(grid, button);
    if (button.tabIndex !== -1) button.tabIndex = -1;
  }
  for (const button of stops.values()) button.tabIndex = 0;
}

function neighbour(element, down, right) {
  if (getComputedStyle(gridOf(element)).writingMode === "vertical-lr") [down, right] = [right, down]; // it is on its side
  const rows = itemsOf(gridOf(element));
  let y = rows.indexOf(rowOf(element));
  let x = cellsOf(rows[y]).indexOf(element.closest(CELL));
  for (;;) {
    const cell = rows[(y += down)] && cellsOf(rows[y])[(x += right)];
    if (!cell) return null;
    if (cell.querySelector(FOCUSABLE)) return cell.querySelector(FOCUSABLE);
  }
}

// The buttons of a grid are one stop for Tab, and so are a group's radio buttons.
const stopOf = (e) => (e?.matches(`${CELL} button`) ? gridOf(e) : e?.type === "radio" ? e.name : e);

// Where Tab leads, or with a `step` of -1, Shift+Tab. It is used only if an answer has changed that.
function nextStop(from, step) {
  const isStop = (e) => e.tabIndex >= 0 && e.checkVisibility() && stopOf(e) !== stopOf(from);
  const stops = [...(topDialog() ?? document).querySelectorAll(FOCUSABLE)].filter((e) => e === from || isStop(e));
  return stops.includes(from) ? stops[stops.indexOf(from) + step] : null;
}

const inGrid = (element) => element.closest(CELL) && !element.closest(`${CELL} dialog`);

// Where an arrow leads, or null if the element has a use for it.
// In a field with more than one character, left and right belong to the caret.
function follow(from, [down, right], text) {
  const free = from.matches("button") || (from.matches("[type=text]") && (down || text(from).length < 2));
  return free && inGrid(from) ? (neighbour(from, down, right) ?? from) : null;
}

// A cell with one character is cleared wherever the caret is.
function clear(target) {
  const aimed = aimedAt(target);
  edit(target, () => {
    const cell = aimed();
    if (cell.matches("[name][type=text]:read-write") && inGrid(cell) && textOf(cell).length === 1) return [cell, [""]];
  });
}

on("focusin", ({ target }) => target.closest?.(CELL) && lastUsed.set(gridOf(target), target));
on("keydown", (event) => {
  const { target, key, shiftKey } = event;
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === "Tab") {
    chooseStops();
    if (!busy() || isDate(target)) return; // a date has stops inside it
    const way = (from) => nextStop(from, shiftKey ? -1 : 1);
    const expected = way(target);
    return steer(expected, (from) => (stopOf(way(from)) === stopOf(expected) ? expected : way(from)));
  }
  if (!inGrid(target) || shiftKey) return;
  if (key === "Backspace" || key === "Delete") clear(target);
  if (!ARROWS[key]) return;
  const next = follow(target, ARROWS[key], (field) => field.value);
  steer(next, (from) => follow(from, ARROWS[key], textOf));
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.select?.();
});
