"""How soon Chromium shows a served board, beside the static page of the same board."""

import shutil
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from commands import COMMAND
from measure import once, row, table
from served import board, options, serving

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def shown(browser, address):
    """The milliseconds until a newcomer's page has been loaded and painted."""
    with browser.new_context() as context:
        page = context.new_page()
        took, _ = once(lambda: (page.goto(address), page.evaluate(PAINTED)))
        assert page.locator(".board button").count() == 10_000
    return took


def main():
    from playwright.sync_api import sync_playwright

    values = board(100, 100)
    with TemporaryDirectory() as folder, serving(values) as port, sync_playwright() as playwright:
        file, address = Path(folder, "board.html"), f"http://127.0.0.1:{port}/"
        subprocess.run(
            [*COMMAND, "run", *options(values), "-o", file], capture_output=True, check=True
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        runs = [(shown(browser, file.as_uri()), shown(browser, address)) for _ in range(5)]
    static, served = map(median, zip(*runs, strict=True))
    table("100×100 in Chromium", "time", "against the static page")
    row("the static page", static, "")
    row("served", served, f"{served / static:.1f}×")
