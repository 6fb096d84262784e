"""Publish a Minesweeper with some installation, and play it in Chromium beside CPython.

    published.py XMINESWEEPER FORM

PYODIDE names the folder of the runtime. The page is opened as a file and from a static server.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree
from playwright.sync_api import expect, sync_playwright

import xminesweeper

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from helpers.browsing import FLAGS
from helpers.publishing import hosting, kept, ready

SQUARES = ".xforms-repeat-item .xforms-repeat-item button"


def data_of(form):
    return [etree.tostring(data, method="c14n") for data in form.instances()]


def win(page, source):
    twin = xminesweeper.load(source, seed=1)
    while not twin.string("@state"):
        square = "(//c[not(@mine or . = '💣' or @revealed)])[1]"
        page.locator(SQUARES).nth(int(twin.evaluate(f"count({square}/preceding::c)"))).click()
        twin.click(square)
    expect(page.locator("body")).to_contain_text(
        re.compile(r"\bwin\b"), timeout=30_000, use_inner_text=True
    )
    assert data_of(kept(page, source)) == data_of(twin)


def main(command, source):
    with (
        TemporaryDirectory() as folder,
        hosting(folder) as site,
        hosting(os.environ["PYODIDE"]) as runtime,
        sync_playwright() as playwright,
    ):
        file = Path(folder, "page.html")
        options = ["--seed", "1", "--runtime", runtime, "-o", file]
        subprocess.run([command, "publish", source, *options], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for address in file.as_uri(), site + file.name:
            with browser.new_page() as page:
                page.goto(address)
                win(ready(page), source)
    print(f"a published {Path(source).name} is won, with the data of CPython")


main(*sys.argv[1:])
