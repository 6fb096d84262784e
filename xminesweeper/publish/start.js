// The first script of a published page. It starts the worker, keeps the game in the browser's storage,
// and then hands the page to the live script, whose transport.js calls `engine`.
"use strict";

const engine = (() => {
  const data = (name) => JSON.parse(document.querySelector(`script#xf-${name}`).textContent);
  const address = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const setup = data("setup");
  const runtime = new URL(setup.runtime, location.protocol === "about:" ? document.baseURI : location).href;
  const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  let say; // once the live script runs

  // Until the game is there, the view is only a picture of it.
  const locker = new MutationObserver(() => {
    for (const part of document.querySelectorAll("body > :not(#xf-starting, [inert])")) {
      part.toggleAttribute("inert", true);
      part.ariaDisabled = true;
    }
  });
  locker.observe(document.documentElement, { childList: true, subtree: true });

  async function showStart(text, failed) {
    await parsed;
    const bar = document.querySelector("#xf-starting");
    if (bar.role === "alert") return; // the first fault is the cause
    bar.textContent = text;
    if (failed) bar.role = "alert";
  }

  // Each tab has its game in sessionStorage. A new tab begins with a copy of the one played last, from
  // localStorage. Pages on one host share those, as do all pages opened as files, so the key is the address.
  const key = `xminesweeper ${location.href.split("#")[0]}`;
  const stores = setup.lasting ? ["sessionStorage", "localStorage"] : ["sessionStorage"];
  let unsaved = false;
  let warned = false;
  let [, last] = stored();

  function stored() {
    for (const store of stores) {
      try {
        if (window[store].getItem(key)) return window[store].getItem(key).split(" ");
      } catch {
        // The player is told when it cannot be written either.
      }
    }
    return [];
  }

  async function keep(saved) {
    const refused = stores.filter((store) => {
      if (saved && saved === last && store === "localStorage") return false; // only a move makes it the one played last
      try {
        window[store].removeItem(key); // an older state must not come back as if it were the last
        if (saved) return window[store].setItem(key, `${setup.version} ${saved}`);
      } catch {
        // It is full or forbidden.
      }
      return true;
    });
    [last, unsaved] = [saved, false];
    if (!refused.length || warned) return;
    warned = true;
    await started;
    const end = refused.includes("sessionStorage") ? "reload or close" : "close";
    say("modal", `The browser's storage is full or forbidden, so nothing is saved. This page starts again if you ${end} it.`);
  }
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

  let answered; // takes the answer to the one question that is under way
  let stopped;
  const worker = new Worker(address(setup.worker));
  worker.onmessage = ({ data }) => {
    stopped ??= data.stopped;
    unsaved ||= Boolean(data.unsaved);
    if ("saved" in data) keep(data.saved);
    if (data.answer || stopped) answered?.(data.answer ?? { stopped });
  };
  worker.onerror = ({ message }) => worker.onmessage({ data: { stopped: message ?? "the worker did not start" } });
  worker.postMessage({ runtime });

  function ask(question) {
    if (stopped) return Promise.resolve({ stopped });
    worker.postMessage(question);
    return new Promise((resolve) => (answered = resolve));
  }

  function show(html) {
    const fresh = new DOMParser().parseFromString(html, "text/html");
    for (const unused of fresh.querySelectorAll("noscript > *")) unused.remove();
    const [root, footer] = [document.documentElement, document.querySelector("template#xf-footer").content];
    for (const name of root.getAttributeNames()) root.removeAttribute(name);
    for (const { name, value } of fresh.documentElement.attributes) root.setAttribute(name, value);
    document.title = fresh.title;
    document.head.append(fresh.querySelector("meta[name=xf-state]"));
    locker.disconnect();
    document.body.replaceWith(fresh.body);
    // The licences stay out of the page until asked for, so a search finds only the form's text.
    footer.querySelector("details").ontoggle = ({ target }) => target.append(target.querySelector("template").content);
    document.body.append(footer);
  }

  async function start() {
    const [version, saved] = stored();
    const same = version === setup.version;
    showStart(`Starting… This is a preview${same ? "; you will go on where you left off" : ""}. Python is loading from ${runtime}`);
    await parsed;
    const { code, modules, ...open } = data("packed");
    // A module made from text has no folder, so each import is given the address of its module.
    const linked = {};
    const link = (name) => (linked[name] ??= address(modules[name].replace(/"\.\/([\w-]+\.js)"/g, (_, other) => `"${link(other)}"`)));
    for (const name in modules) document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href: link(name) }));
    const lost = version && !same ? "This page has started again: what it had saved was for another version of the form." : "";
    const answer = await ask({ code, open: { ...open, saved: same ? saved : null, lost } });
    if (!answer.page) {
      const local = runtime.startsWith("file:") ? " A page that is opened as a file can load it only from a web server." : "";
      showStart(answer.fault ? `The form has a fault: ${answer.fault}` : `This page cannot start: Python could not be loaded from ${runtime} (${answer.stopped}).${local}`, true);
      return new Promise(() => {});
    }
    const saving = ask({ keep: true });
    show(answer.page);
    document.body.inert = true;
    await saving;
    await import(link("live.js"));
    const { send } = await import(link("steps.js"));
    ({ say } = await import(link("notices.js")));
    const again = (event) => {
      event.preventDefault();
      if (stopped) keep(null).then(() => location.reload());
      else send([["start-again", ""]]);
    };
    document.querySelector("#xf-again").onclick = again;
    // A dialog that never closes would keep the button out of reach for good, even after a reload.
    if (same && document.querySelector(":modal")) {
      const offer = Object.assign(document.createElement("a"), { href: "#", textContent: "Start again", onclick: again });
      say("modeless", "This is where you left off. ").firstChild.append(offer);
    }
  }
  const started = start();

  return { ask };
})();
