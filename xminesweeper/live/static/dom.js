// Finding things in the page. The server marks each widget's element with its serial, as data-xf.

export const one = (selector) => document.querySelector(selector);
export const on = (type, listener, options) => addEventListener(type, listener, options);

export const FOCUSABLE =
  "button:enabled, :is(input:not([type=hidden]), select, textarea):enabled, [data-xf-activate]";

export const serialOf = (element) => element?.closest?.("[data-xf]")?.dataset.xf;
export const bySerial = (serial) => one(`[data-xf="${serial}"]`);
export const isField = (element) => element?.getAttribute?.("name")?.startsWith("field-");

// The serial of the enabled trigger that an element is in, if any.
export const triggerOf = (element) =>
  element?.closest?.("button[name=activate]:enabled")?.value ??
  element?.closest?.("[data-xf-activate]")?.dataset.xfActivate;

export const CELL = ".xforms-repeat-item .xforms-repeat-item"; // of a grid

export const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") on("DOMContentLoaded", resolve);
  else resolve();
});

// An element that takes the focus, or else the first control of the widget that it is.
export const focusable = (element) => (element?.matches(FOCUSABLE) ? element : (element?.querySelector(FOCUSABLE) ?? element));

export function focusIn(element) {
  if (!element || element === document.body) return;
  const target = focusable(element);
  target.focus();
  if (document.activeElement === target || !target.closest("object")) return;
  // The content of a new `object` is laid out a moment later, and can take the focus only then.
  new ResizeObserver((_, observer) => {
    if (!target.checkVisibility()) return;
    observer.disconnect();
    target.focus();
  }).observe(target);
}
