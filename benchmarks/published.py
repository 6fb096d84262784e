"""A published Expert board in Chromium, beside bare Pyodide and beside `serve`.

PYODIDE names a folder that has Pyodide, with lxml and regex.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import subjects
from browser import FLAGS
from commands import COMMAND
from measure import held, row, table
from served import options, serving

EXPERT = {"@rows": 16, "@cols": 30, "@mines": 99}
BARE = """<!DOCTYPE html><script>
const source = `importScripts("RUNTIME/pyodide.js");
  loadPyodide({ indexURL: "RUNTIME/", packages: ["lxml"] })
    .then((python) => postMessage(python.runPython("import lxml.etree")))`;
new Worker(URL.createObjectURL(new Blob([source]))).onmessage = () => (document.body.id = "ready");
</script><body>"""
# Each gives the milliseconds until the frame that shows what it waits for.
WAIT = """(selector) => new Promise((done) => {
  const look = () => document.querySelector(selector) && (observer.disconnect(),
    requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  const observer = new MutationObserver(look);
  observer.observe(document, { subtree: true, attributes: true, childList: true });
  look();
})"""
CLICK = f"""async ([row, column]) => {{
  const cell = `[aria-label^="Row ${{row}}, column ${{column}}:"]`;
  await new Promise((go) => setTimeout(go, 100 + 17 * Math.random()));
  const start = performance.now();
  document.querySelector(cell).click();
  return (await ({WAIT})(`${{cell}}:not([aria-label$=hidden])`)) - start;
}}"""


def moves():
    """The first click, which lays the mines; those that then flood; and some that open one cell."""
    twin = subjects.load("minesweeper", values=EXPERT)

    def click(square):
        before = int(twin.evaluate(f"count({square}/preceding::c)"))
        twin.click(square)
        return [place + 1 for place in divmod(before, 30)]

    def clicks(test, most):
        square = f"(//c[not(@mine or @revealed)][{test}])[1]"
        return [click(square) for _ in range(most) if twin.test(square)]

    return [click("row[8]/c[15]")], clicks(". = 0", 7), clicks(". > 0", 15)


def play(page):
    return [median(page.evaluate(CLICK, move) for move in kind) for kind in moves()]


def main():
    from playwright.sync_api import sync_playwright

    if "PYODIDE" not in os.environ:
        sys.exit(__doc__)
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from helpers.publishing import hosting

    with (
        TemporaryDirectory() as folder,
        hosting(os.environ["PYODIDE"]) as runtime,
        serving(EXPERT) as port,
        sync_playwright() as playwright,
    ):
        file, bare = Path(folder, "page.html"), Path(folder, "bare.html")
        words = ["publish", *options(EXPERT), "--runtime", runtime, "-o", file]
        subprocess.run([*COMMAND, *words], capture_output=True, check=True)
        bare.write_text(BARE.replace("RUNTIME/", runtime))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        own, others = [], []
        for _ in range(3):
            with browser.new_page() as page:
                page.goto(file.as_uri())
                own.append([page.evaluate(WAIT, "body:not([inert]) #xf-again"), *play(page)])
            with browser.new_page() as page:
                page.goto(bare.as_uri())
                started = page.evaluate(WAIT, "#ready")
                page.goto(f"http://127.0.0.1:{port}/")
                others.append([started, *play(page)])
        size = file.stat().st_size / 1e6
    table("Expert in Chromium", "published", "bare Pyodide with lxml, or `serve`", "ratio")
    targets = {"ready": 1.3, "the first click": float("inf"), "a flood": 2, "a click": 2}
    for at, (name, most) in enumerate(targets.items()):
        ours, theirs = (float(median(run[at] for run in runs)) for runs in (own, others))
        row(name, ours, theirs, held(f"published, {name}", ours / theirs, most, known=1.5))
    row("the page", held("the published page", size, 2, " MB"), "", "")
