// The worker of a published page. It starts Pyodide, and passes each message on to worker.py.

const SMALL = 200_000; // bytes of a game that is quick to save
let python, player, timer;
let size = 0;

const stop = (stopped) => postMessage({ stopped: String(stopped).trim().split("\n").at(-1) });

async function startPython(runtime) {
  // When a download fails, Pyodide writes to the console and waits for ever.
  const watch = (owner, name, check = () => {}) => {
    const plain = owner[name].bind(owner);
    owner[name] = (...given) => plain(...given).then((result) => (check(result), result), (error) => (stop(error), Promise.reject(error)));
  };
  watch(self, "fetch", ({ ok, url, status }) => ok || stop(`${url} gave the status ${status}`));
  watch(WebAssembly, "instantiateStreaming");
  importScripts(`${runtime}pyodide.js`);
  return loadPyodide({ indexURL: runtime, packages: ["lxml", "regex"] });
}

async function startPlayer(code) {
  const text = atob(code);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const pyodide = await python;
  pyodide.unpackArchive(bytes, "zip", { extractDir: "/code" });
  // Importing makes many objects and no garbage.
  return pyodide.runPython(`
import gc, sys
gc.disable()
sys.path.insert(0, "/code")
from xminesweeper.publish.worker import start
player = start()
gc.freeze()
gc.enable()
player`);
}

function save() {
  clearTimeout(timer);
  timer = null;
  const game = JSON.parse(player.save());
  size = game.size;
  return { saved: game.saved };
}

// What the player has seen must outlive a reload, so a small game is saved before its answer is shown.
// A large one would slow every move, so it is saved a moment later.
function reply(json) {
  const answer = JSON.parse(json);
  if (answer.fault) return postMessage({ answer });
  const seen = Boolean(answer.page) || Object.keys(answer.patches).length > 0;
  if (seen && size < SMALL) return postMessage({ answer, ...save() });
  postMessage({ answer, unsaved: seen });
  timer ??= setTimeout(() => postMessage(save()), 300 + size / 1000);
}

onmessage = async ({ data: { runtime, code, open, keep, step } }) => {
  try {
    if (runtime) await (python ??= startPython(runtime));
    if (open) {
      player ??= await startPlayer(code);
      postMessage({ answer: JSON.parse(player.open(JSON.stringify(open))) });
    }
    if (keep) postMessage({ answer: {}, ...save() });
    if (step) reply(player.step(JSON.stringify(step)));
  } catch (error) {
    console.error(error);
    stop(error);
  }
};
