"""Every feature through Python, the command line and `serve`, on small and large inputs.

    python benchmarks/engine.py [forms scaling rows command serve faults]

It exits with 1 if a target is missed. Run it on an otherwise idle machine.
"""

import http.client
import itertools
import json
import re
import resource
import subprocess
import sys
import tempfile
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import subjects
from measure import missed, once, report, target, typical

import xminesweeper

EXPERT = {"@rows": 16, "@cols": 30, "@mines": 99}
SIZES = 1000, 10_000, 100_000
ROOMY = xminesweeper.Limits(seconds=600)  # tracing memory is slow
COMMAND = str(Path(sys.executable).with_name("xminesweeper"))
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
SAVED = FOLDER / "game.xml"


def minesweeper(cells):
    rows = round((cells / 2) ** 0.5)
    values = {"@rows": rows, "@cols": cells // rows, "@mines": cells // 6}
    form = xminesweeper.load("minesweeper", seed=1, values=values, limits=ROOMY)
    form.click("row[8]/c[15]")
    return form


def forms():
    for name in xminesweeper.bundled_forms():
        form = xminesweeper.load(name, seed=1)
        steps = []
        for turn in range(9):
            triggers = [c for c in form.controls() if c.kind == "trigger"]
            steps.append(once(triggers[-1 - turn % len(triggers)].activate)[0])
        load = typical(lambda name=name: xminesweeper.load(name, seed=1))
        report(
            name, load=load, step=median(steps), text=typical(form.text), html=typical(form.html)
        )
    for cells in 480, 48_000:
        form = minesweeper(cells)
        numbers = form.evaluate("//c[. > 0 and not(@mine or @revealed)][position() < 10]")
        clicks, undos = [], []
        for cell in numbers:
            clicks.append(once(lambda form=form, cell=cell: form.click(cell.path))[0])
            undos.append(once(form.undo)[0])
        explain = typical(lambda form=form: str(form.explain("row[7]/c[14]/@revealed")))
        report(
            f"minesweeper, {cells} cells", click=median(clicks), undo=median(undos), explain=explain
        )


# Each maker is given a size, and returns the work to be measured.


def loading(subject, *more):
    return lambda size: partial(xminesweeper.load, subject(size, *more), limits=ROOMY)


def on_board(method, *args):
    return lambda size: partial(getattr(minesweeper(size), method), *args)


def resuming(size):
    minesweeper(size).save(SAVED)
    return lambda: xminesweeper.resume(SAVED, ROOMY)


def flooding(size):
    form = xminesweeper.load(subjects.grid(round(size**0.5)), limits=ROOMY)
    return lambda: form.set("c[1]/@on", 1)


MAKERS = {
    "load a ledger": loading(subjects.ledger),
    "load look-ups by key": loading(subjects.look_ups),
    "load a check for duplicates": loading(subjects.duplicates),
    "load a running total": loading(subjects.column, "sum(../preceding-sibling::row/v)"),
    "load totals by key": loading(subjects.column, "sum(//row[@kind = current()/../@kind]/v)"),
    "load ranks": loading(subjects.column, "count(//row[v > current()/../v])"),
    "load a forward chain": loading(subjects.chain, "preceding"),
    "load a backward chain": loading(subjects.chain, "following"),
    "set up by while loops": loading(subjects.loops),
    "minesweeper to its first click": lambda size: lambda: minesweeper(size),
    "flood by key": flooding,
    "text": on_board("text"),
    "html": on_board("html"),
    "save": on_board("save", SAVED),
    "resume": resuming,
}


def peak(work):
    tracemalloc.start()
    work()
    return tracemalloc.get_traced_memory()[1]


def cost(name, size, memory=False):
    MAKERS[name](480)()  # so that importing and compiling do not flatter the smallest size
    work = MAKERS[name](size)
    if memory:
        return peak(work)
    # A virtual machine hands idle memory back to its host, and pays sixfold to use it again.
    bytearray(b"x") * (size * 10_000)
    return typical(work, 1)


def scaling():
    # Each run has a new process: in a used one, only the small sizes find their memory mapped.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in MAKERS:
            measure = partial(cost, name)
            runs = [list(pool.map(measure, SIZES)) for _ in range(5)]
            times = dict(zip(SIZES, map(median, zip(*runs, strict=True)), strict=True))
            memory = dict(zip(SIZES, pool.map(partial(measure, memory=True), SIZES), strict=True))
            report(name, **{str(size): took for size, took in times.items()})
            for small, large in itertools.pairwise(SIZES):
                target(f"{name}: time, {small} to {large}", times[large] / times[small], 13)
                target(f"{name}: memory, {small} to {large}", memory[large] / memory[small], 13)


def rows():
    for total in False, True:
        times = {}
        for size in 100, 10_000:
            form, turn = xminesweeper.load(subjects.ledger(size, total)), itertools.count(10)
            times[size] = {
                "write": typical(lambda f=form, n=turn: f.set("row[50]/n", next(n)), 21),
                "append": typical(lambda f=form: f.click("count"), 21),
                "delete": typical(lambda f=form: f.click("row[40]"), 21),
                "undo": typical(form.undo, 21),
            }
            report(f"{size} rows{' and a total' * total}", **times[size])
        if total:
            costs = [node.value for node in form.evaluate("row/cost")]
            report("one pass over 10000 by hand", sum=typical(lambda c=costs: sum(map(float, c))))
        for step in () if total else ("write", "append"):
            target(f"{step} at 10000 rows, times at 100", times[10_000][step] / times[100][step], 5)


def command():
    def run(*words):
        return lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL)

    floor = typical(run(sys.executable, "-c", "import lxml.etree"), 15)
    default = typical(run(COMMAND, "run"), 15)
    report("start-up", python=floor, run=default)
    target("run, times importing lxml", default / floor, 6)
    for cells, side in (81, "9"), (10_000, "100"):
        game = [COMMAND, "run", "--set", "@rows", side, "--set", "@cols", side, "--do", "click 5,5"]
        times = {kind: typical(run(*game, "--format", kind), 3) for kind in ("text", "html", "xml")}
        report(f"run, {cells} cells", **times, save=typical(run(*game, "--save", SAVED), 3))
    report("check", all=typical(run(COMMAND, "check", *xminesweeper.bundled_forms()), 3))


def serve():
    settings = [str(word) for pair in EXPERT.items() for word in ("--set", *pair)]
    words = [COMMAND, "serve", "--port", "0", "--seed", "1", *settings]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            visit(int(re.search(r":(\d+)/", server.stdout.readline())[1]))
        finally:
            server.terminate()


def visit(port):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    headers = {"Content-Type": "application/x-www-form-urlencoded"}

    def ask(path, body=None):
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        if cookie := response.getheader("Set-Cookie"):
            headers["Cookie"] = cookie.partition(";")[0]
        assert response.status in (200, 303)
        return response.read().decode()

    page = ask("/")
    revision = re.search(r'name="revision" value="(\w+)"', page)[1]
    found = re.findall(r'"Row (\d+), column (\d+):[^>]*value="(\d+)"', page)
    buttons = {f"/game/row[{row}]/c[{column}]": serial for row, column, serial in found}
    twin, clicks, plain = xminesweeper.load("minesweeper", seed=1, values=EXPERT), [], []
    path = "/game/row[8]/c[15]"
    for turn in range(120):
        twin.click(path)
        body = f"activate={buttons[path]}&revision={revision}"
        if turn < 100:
            took, answer = once(lambda body=body: ask("/step", body))
            clicks.append(took)
            revision = json.loads(answer)["revision"]
        else:
            plain.append(
                once(lambda path=path: ask("/", f"activate={buttons[path]}") + ask("/"))[0]
            )
        path = twin.evaluate("(//c[not(@mine or @revealed)])[1]")[0].path
    static = typical(lambda: ask("/static/live.css"), 100)
    report(
        "serve, Expert", static=static, click=median(clicks), first=clicks[0], plain=median(plain)
    )
    target("a served click, times a static file", median(clicks) / static, 5)


FAULTS = {
    "an endless while": ("", '<setvalue ref="a" value=". + 1" while="true()"/>'),
    "endless inserts": ("", '<insert ref="a" while="true()"/>'),
    "the same, under binds": (
        '<bind ref="a" type="integer"/><bind ref="b" calculate="count(//a)"/>',
        '<insert ref="a" while="true()"/>',
    ),
    "handlers in a ring": (
        '<dispatch id="h" event="ping" name="ping" targetid="h"/>',
        '<dispatch name="ping" targetid="h"/>',
    ),
    "functions in a ring": (
        '<function signature="f()"><result value="f() + 1"/></function>',
        '<setvalue ref="a" value="f()"/>',
    ),
    "a diverging cycle": (
        '<bind ref="b" calculate="if(../a = 1, 0, sum(../c[. > 0]) + 1)"/>'
        '<bind ref="c" calculate="../b + 1"/>',
        '<setvalue ref="a">2</setvalue>',
    ),
    "a string that doubles": ("", '<setvalue ref="a" value="concat(., .)" while="true()"/>'),
}


def faults():
    """Each runs under the default limits, in a process of its own with 2 GB of memory."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    for name, (model, actions) in FAULTS.items():
        (path := FOLDER / "runaway.xml").write_bytes(subjects.runaway(model, actions))
        words = [COMMAND, "run", path, "--do", "press Go"]
        took, result = once(lambda w=words: subprocess.run(w, capture_output=True, preexec_fn=cap))
        limit = re.search(r"past the limit '(\w+)'", result.stderr.decode())[1]
        target(f"{name}: seconds until '{limit}'", took / 1000, 10)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (forms, scaling, rows, command, serve, faults)}
    for name in sys.argv[1:] or parts:
        parts[name]()
    sys.exit(bool(missed))
