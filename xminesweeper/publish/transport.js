// How a gesture travels in a published page: to the worker, through `engine` in start.js.
// It takes the place of live/static/transport.js.
import { on, one } from "./dom.js";
import { say } from "./notices.js";

const PATIENCE = 400; // milliseconds before a step is shown to be at work

// The answer, or null if there is none.
export async function post(entries, mostBytes) {
  if (entries.reduce((sum, [, value]) => sum + (value.size ?? String(value).length), 0) >= mostBytes) return refuse("That is too large to send.");
  const step = await Promise.all(entries.map(encode)).catch(() => null);
  if (!step) return refuse("That file cannot be read.");
  const again = step.some(([name]) => name === "start-again");
  let status;
  const slow = setTimeout(() => (status = say("status", "Working…")), PATIENCE);
  const answer = await engine.ask({ step });
  clearTimeout(slow);
  status?.remove();
  if (answer.stopped) return refuse(`Python has stopped (${answer.stopped}). Reload the page to go on.`);
  if (again) one("#xf-notices").replaceChildren();
  return answer.fault ? refuse(answer.fault) : answer;
}

async function encode([name, value]) {
  if (!(value instanceof File)) return [name, String(value).toWellFormed()];
  const url = await new Promise((resolve, onerror) => {
    Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result), onerror }).readAsDataURL(value);
  });
  const data = value.size ? url.slice(url.lastIndexOf(",") + 1) : "";
  return [name, { name: value.name, type: value.type || "application/octet-stream", data }];
}

// What a submission with replace="all" got covers the page, until Back. A sandbox runs no script of it.
export function showResponse({ response }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const dialog = one("#xf-response") ?? one("#xf-about").appendChild(make("dialog", { id: "xf-response" }));
  dialog.replaceChildren(
    make("button", { textContent: "Back", onclick: () => dialog.close() }),
    make("iframe", { sandbox: "", title: "The response", src: response }),
  );
  dialog.onclose = () => (dialog.remove(), history.state === "response" && history.back());
  if (!dialog.open) history.pushState("response", "");
  dialog.showModal();
}

export function connect() {
  on("popstate", () => one("#xf-response")?.close());
  document.body.inert = false;
}

function refuse(text) {
  say("fault", text);
  return null;
}
