// Nested repeats as a grid: it is one stop for Tab, and the arrow keys move within it.
import { FOCUSABLE, on } from "./dom.js";

const ITEM = ".xforms-repeat-item";
const CELL = `${ITEM} ${ITEM}`;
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
  const rows = itemsOf(gridOf(element));
  let y = rows.indexOf(rowOf(element));
  let x = cellsOf(rows[y]).indexOf(element.closest(CELL));
  for (;;) {
    const cell = rows[(y += down)] && cellsOf(rows[y])[(x += right)];
    if (!cell) return null;
    if (cell.querySelector(FOCUSABLE)) return cell.querySelector(FOCUSABLE);
  }
}

on("focusin", ({ target }) => target.closest?.(CELL) && lastUsed.set(gridOf(target), target));
on("keydown", (event) => {
  const { target, key } = event;
  if (key === "Tab") return chooseStops();
  const step = ARROWS[key];
  if (!step || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // In a field with more than one character, left and right belong to the caret.
  const free = target.matches("button") || (target.matches("[type=text]") && (step[0] || target.value.length < 2));
  if (!free || !target.closest(CELL) || target.closest(`${CELL} dialog`)) return;
  event.preventDefault();
  const next = neighbour(target, ...step);
  next?.focus();
  next?.select?.();
});
