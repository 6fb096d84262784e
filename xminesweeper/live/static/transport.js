// How a gesture travels under `serve`: one request to the server and its answer back, however often the network fails.
// Only this module knows HTTP. A published page has another in its place, with the same three exports.
import { say } from "./notices.js";

const PATIENCE = 400; // milliseconds before a step is shown to be at work
const TAB = crypto.getRandomValues(new Uint32Array(2)).join("-");
let requests = 0;

// The answer, or null if the request cannot be made. Each try bears one name, so the server acts once.
export async function post(entries, mostBytes) {
  const data = entries.some(([, value]) => value instanceof File) ? new FormData() : new URLSearchParams();
  for (const entry of [...entries, ["request", `${TAB}-${++requests}`]]) data.append(...entry);
  // A body that is too large or unreadable would look like a network failure, and be tried for ever.
  const encoded = new Response(data);
  const body = await encoded.arrayBuffer().catch(() => null);
  if (!body) return refuse("That file cannot be read.");
  if (body.byteLength >= mostBytes) return refuse("That is too large to send.");

  let status;
  const slow = setTimeout(() => (status = say("status", "Working…")), PATIENCE);
  try {
    for (let pause = 250; ; pause = Math.min(2 * pause, 2000)) {
      try {
        const response = await fetch("step", { method: "POST", headers: encoded.headers, body });
        if (response.headers.get("Content-Type") === "application/json") {
          const answer = await response.json();
          return answer.reload ? reload() : answer;
        }
        if (response.status <= 500) return refuse(`The server could not do that (status ${response.status}).`);
      } catch {
        // Tried again below, as is a gateway's error.
      }
      clearTimeout(slow);
      status?.remove();
      status = say("status", "The server does not answer. Trying again…");
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  } finally {
    clearTimeout(slow);
    status?.remove();
  }
}

// What a submission with replace="all" got takes the place of the page.
export const showResponse = () => location.assign("response");

// Called once, with the page's first state. An edit of the form's files, or a restart of the server, ends every game.
export function connect(state) {
  setTimeout(async () => {
    const response = document.hidden ? null : await fetch("version").catch(() => null);
    const version = response?.ok && (await response.text().catch(() => null));
    if (version && version !== state.version) reload();
    else connect(state);
  }, 1000);
}

// It never resolves: gestures that still wait were meant for a game that has gone.
function reload() {
  location.reload();
  return new Promise(() => {});
}

function refuse(text) {
  say("fault", text);
  return null;
}
