"""A page that holds a form and the engine, and runs them in a worker on Pyodide."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from copy import copy
from hashlib import sha256
from html import escape
from pathlib import Path, PurePosixPath
from typing import NamedTuple, cast
from urllib.parse import quote

from ..api.form import Form
from ..api.saving import save, sign
from ..api.sources import XmlFile
from ..data.xmlio import parse
from ..errors import FormError, brief
from ..live.page import Page
from ..xforms.source.attributes import kind
from . import packing
from .page import data_element, head, own_file
from .worker import FOLDER, Opening

RUNTIME = "https://cdn.jsdelivr.net/pyodide/v0.29.5/full/"

_STATIC = packing.PACKAGE / "live" / "static"
_RUNTIME = re.compile(r"((?:https?:)?//[a-z0-9.-]+(?::[0-9]+)?(?=/|$))?((?!//)[^:?#\\]*)", re.I)
_STARTING = """<p id="xf-starting" role="status" lang="en">Starting…</p>"""
_AFTER = """<noscript><p class="xf-needs-script">Playing this needs JavaScript.</p></noscript>
<template id="xf-footer"><footer id="xf-about" lang="en" data-xf-own>\
<button type="button" id="xf-again">Start again</button><details><summary>Licences</summary>\
<template><pre>This page runs on xminesweeper and Pyodide. It holds these libraries.\n\n\n{}</pre>\
</template></details></footer></template>"""


class Start(NamedTuple):
    """How each player's game starts. If it is `resumed`, that is as the given form is now."""

    seed: int | None = None
    values: Mapping[str, str] = {}
    instance: bytes | None = None
    resumed: bool = False


class Standalone(NamedTuple):
    html: str
    files: list[str]  # the names of the author's files that it holds
    calculated: list[int]  # the form's lines with an address that may lead to other files


def standalone(
    form: Form,
    start: Start,
    inspect: bool = False,
    runtime: str = RUNTIME,
    include: Iterable[str] = (),
) -> Standalone:
    """`form` was started as `start` says. It is what the page shows until Python is there."""
    runtime, admitted = parse_runtime(runtime)
    source, document = form.internals.source, form.internals.processor.document
    name = source.path.name if source.path else "form.xhtml"
    files, calculated = packing.form_files(form, include)
    files = {name: source.data} | files
    opening: Opening = {
        "files": _base64(packing.archive(files)),
        "form": name,
        "seed": None if start.seed is None else str(start.seed),
        "values": dict(start.values),
        "instance": _base64(start.instance) if start.instance else None,
        "resume": _base64(_saved(form, name)) if start.resumed else None,
    }
    # A player's game outlives a new release of the engine, but not a change to its form.
    identity = repr(({**opening, "files": ""}, sorted(files.items())))
    setup = {
        "runtime": runtime,
        "worker": own_file("worker.js"),
        "version": sha256(identity.encode()).hexdigest()[:16],
        # A password must not stay behind, where the next user or another local page could read it.
        "lasting": all(kind(element) != "secret" for element in document.elements),
    }
    modules = [*sorted(_STATIC.glob("*.js")), Path("transport.js")]
    packed = {
        "opening": opening,
        "limits": vars(form.limits),
        "inspect": inspect,
        "modules": {path.name: own_file(path) for path in modules},
        "code": _base64(packing.code(inspect)),
    }
    script = own_file("start.js")
    allowed = (
        f" blob: 'wasm-unsafe-eval' {admitted}; connect-src {admitted}; worker-src blob:; "
        "frame-src data:; form-action 'none'; base-uri 'none'"
    )
    styles = "".join(map(own_file, [*sorted(map(str, _STATIC.glob("*.css"))), "standalone.css"]))
    first = f"{data_element(setup, 'xf-setup', ascii=True)}<script>{script}</script>"
    # The bulk comes last, so that the view shows while it is still on its way.
    after = _AFTER.format(escape(packing.licences())) + data_element(packed, "xf-packed", True)
    html = Page(form).document(f"{head(styles, script, allowed)}\n{first}", _STARTING, after)
    return Standalone(_without_folder(html, form), list(files), calculated)


def parse_runtime(given: str) -> tuple[str, str]:
    """The address of Pyodide's folder, and the same as a content security policy admits it."""
    if not given.strip() or not (found := _RUNTIME.fullmatch(given)):
        raise FormError(
            f"--runtime takes the web address of Pyodide's folder, such as {RUNTIME}, "
            f"or one that is relative to the page, such as pyodide/; not {brief(given)}"
        )
    path = quote(found[2].removesuffix("pyodide.js"), safe="/%@+")
    address = (found[1] or "") + path
    address = (address or ".").rstrip("/") + "/"
    return address, address.removeprefix("//") if found[1] else "'self'"


def _saved(form: Form, name: str) -> bytes:
    """The game, as if it had been played in the worker."""
    moved = copy(form.internals)
    moved.source = XmlFile(moved.source.data, name, cast(Path, PurePosixPath(FOLDER, name)))
    game = parse(_without_folder(save(moved).decode(), form).encode(), name, form.limits)
    for written in game.findall("file"):  # a page writes none, and they may lie outside its folder
        game.remove(written)
    return sign(game)


def _without_folder(text: str, form: Form) -> str:
    """A form that has made a submission may have kept its address."""
    base = form.internals.gateway.home.as_uri().rpartition("/")[0]
    return text.replace(f"{base}/", f"file://{FOLDER}/")


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
