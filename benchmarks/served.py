"""`serve`, as a client on the same machine sees it. The time that a browser takes is left out."""

import http.client
import json
import re
import subprocess
from contextlib import closing, contextmanager
from statistics import median

import subjects
from commands import COMMAND
from measure import held, once, row, table, typical


class Visitor(http.client.HTTPConnection):
    cookie = ""

    def ask(self, path, body=None):
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": self.cookie}
        self.request("GET" if body is None else "POST", path, body, headers)
        response = self.getresponse()
        self.cookie = response.getheader("Set-Cookie", self.cookie).partition(";")[0]
        assert response.status in (200, 303)
        return response.read().decode()


def visit(visitor, values):
    first, page = once(visitor.ask, "/")
    revision = re.search(r'name="revision" value="(\w+)"', page)[1]
    found = re.findall(r'"Row (\d+), column (\d+):[^>]*value="(\d+)"', page)
    buttons = {f"/game/row[{y}]/c[{x}]": serial for y, x, serial in found}
    # A twin of the served game knows where the mines are.
    twin, clicks, plain = subjects.load("minesweeper", values=values), [], []
    path = "/game/row[8]/c[15]"
    for turn in range(55):
        twin.click(path)
        body = f"activate={buttons[path]}"
        if turn < 50:
            took, answer = once(visitor.ask, "/step", f"{body}&revision={revision}")
            clicks.append(took)
            revision = json.loads(answer)["revision"]
        else:
            plain.append(once(visitor.ask, "/", body)[0] + once(visitor.ask, "/")[0])
        path = twin.evaluate("(//c[not(@mine or @revealed)])[1]")[0].path
    return (
        first,
        median(clicks),
        median(plain),
        typical(lambda: visitor.ask("/static/live.css"), 50),
    )


def board(rows, cols):
    return {"@rows": rows, "@cols": cols, "@mines": rows * cols // 5}


def options(values):
    return ["--seed", "1", *(str(word) for pair in values.items() for word in ("--set", *pair))]


@contextmanager
def serving(values):
    """Gives the port."""
    words = [*COMMAND, "serve", "--port", "0", *options(values)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.search(r":(\d+)/", server.stdout.readline())[1])
        finally:
            server.terminate()


def main():
    headings = "first page", "click", "click with no JavaScript"
    table("`serve`", *headings, "static file")
    for rows, cols in (16, 30), (100, 100):
        values = board(rows, cols)
        with serving(values) as port, closing(Visitor("127.0.0.1", port)) as visitor:
            first, click, plain, static = visit(visitor, values)
        row(f"{rows}×{cols}", first, click, plain, static)
        held(f"a served click at {rows}×{cols}, against a static file", click / static, 5)
