"""What a page that holds the engine takes along: the code, and the files that its form can read."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, reduce
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from urllib.parse import quote, unquote, urljoin
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..api.form import Form
from ..data.files import read
from ..data.xmlio import Xml, line_of, local_name
from ..errors import FormError
from ..render.host import ADDRESSES
from ..xforms.source.attributes import kind
from ..xforms.source.document import Document, child, own_text
from ..xforms.source.expressions import all_expressions, split_template
from ..xpath.resolve.reach import literal, reached
from ..xpath.resolve.terms import Term

PACKAGE = Path(__file__).parent.parent
LIBRARIES = ("elementpath", "lark", "tinycss2", "webencodings")  # Pyodide has lxml and regex
_UNUSED = (
    r"xminesweeper/(cli/|explore/(?!observed)|forms/|grids/|server/|live/static/|publish/(?!worker\.py)"
    r"|network/http_client|pytest_plugin|__main__)|lark/(tools|__pyinstaller)/"
    r"|.*(__pycache__|\.typed$)"
)
_BASE = "{http://www.w3.org/XML/1998/namespace}base"

Address = list[str | None]  # its fixed texts, with None for each part that is calculated


def archive(files: Mapping[str, bytes]) -> bytes:
    """A zip with no dates or owners, so the same files always give the same bytes."""
    with ZipFile(data := BytesIO(), "w") as zipped:
        for name in sorted(files):
            zipped.writestr(ZipInfo(name), files[name], ZIP_DEFLATED, 9)
    return data.getvalue()


@cache
def code(inspect: bool) -> bytes:
    """A zip of the modules that a page may import, from those that are installed."""
    paths = {f"xminesweeper/{p.relative_to(PACKAGE).as_posix()}": p for p in PACKAGE.rglob("*.*")}
    for library in LIBRARIES:
        home = Path(str(distribution(library).locate_file(library)))
        paths |= {p.relative_to(home.parent).as_posix(): p for p in home.rglob("*.*")}
    unused = re.compile(_UNUSED + "|xminesweeper/check/" * (not inspect))
    return archive({name: p.read_bytes() for name, p in paths.items() if not unused.match(name)})


def licences() -> str:
    texts = []
    for library in map(distribution, LIBRARIES):
        own = (file for file in library.files or () if re.match("LICEN[CS]E", file.name))
        text = "\n".join(file.read_text("utf-8") for file in own) or library.metadata["License"]
        texts.append(f"{library.name} {library.version}\n\n{(text or '').strip()}")
    return "\n\n\n".join(texts)


def form_files(form: Form, more: Iterable[str] = ()) -> tuple[dict[str, bytes], list[int]]:
    """What a form can read, by name in its folder; and the lines where it calculates an address.

    A calculated part is taken to be a number, a value of the data, or a string in an expression.
    """
    document = form.internals.processor.document
    folder, lines = document.folder, set()
    if folder.path is not None:
        form.files()  # after which the folder has noted all that has a fixed address in the markup
    for name in more:
        try:
            folder.find(quote(Path(name).absolute().as_posix()))
        except FormError as error:
            raise FormError(f"cannot include {name}: {error.message.rpartition(': ')[2]}") from None
    if folder.path is None:
        return {}, []
    addresses = list(_addresses(document))
    words = _words(form) if any(None in address for _, address in addresses) else set()
    for element, address in addresses:
        if re.match(r"\s*(?!file:)[a-z]+:", "".join(p or "*" for p in address), re.I):
            continue
        before = len(folder.found)
        for name in _completions(address, words, folder.path):
            with suppress(FormError):
                folder.find(name)
        # An output's image is more often in the data itself.
        if None in address and (kind(element) != "output" or len(folder.found) > before):
            lines.add(line_of(element) or 0)
    return {
        name.relative_to(folder.path).as_posix(): read(path, form.limits)
        for name, path in ({path: path for path in folder.found} | folder.names).items()
        if name.is_relative_to(folder.path)
    }, sorted(lines)


def _addresses(document: Document) -> Iterator[tuple[Xml, Address]]:
    """Those that are read only in the course of play."""

    def of_template(element: Xml, text: str) -> Address:
        pieces = split_template(document, element, text)
        return [part for p in pieces for part in ([p] if isinstance(p, str) else _of_term(p.term))]

    def of_content(element: Xml) -> Address:
        if value := document.attribute(element, "value", "string"):
            return _of_term(value.term)
        return [None] if len(element) or element.attrib else [own_text(element).strip()]

    for element in document.elements:
        with suppress(FormError):
            if kind(element) == "submission":
                method = element.get("method", "") if child(element, "method") is None else "{"
                if method.strip().lower() != "get" and "{" not in method:
                    continue
                outer = (each.get(_BASE, "") for each in (element, *element.iterancestors()))
                base = reduce(urljoin, reversed(list(outer))).rpartition("/")
                if (resource := child(element, "resource")) is not None:
                    yield element, [base[0] + base[1], *of_content(resource)]
                elif text := element.get("resource", element.get("action")):
                    yield element, [base[0] + base[1], *of_template(element, text)]
            elif kind(element) and "src" in element.attrib:
                yield element, [element.get("src")]
            elif kind(element) == "output":
                type = element.get("mediatype", "") if child(element, "mediatype") is None else "{"
                if "image/" in type or "{" in type:
                    yield element, of_content(element)
            elif kind(element) is None:
                links = [a for a in ADDRESSES if (local_name(element), a) != ("a", "href")]
                for name, value in element.items():
                    urls = re.findall(r"url\(['\"]?((?:\{.*?\}|[^'\")])*)", str(value))
                    for url in [str(value)] if str(name).rpartition("}")[2] in links else urls:
                        if "{" in url:
                            yield element, of_template(element, url)
    for element, _, expression in all_expressions(document):
        for part in reached(expression.term):
            if part.op == "call" and part.value == "unparsed-text":
                yield element, _of_term(part.args[0])


def _of_term(term: Term) -> Address:
    if (term.op, term.value) == ("call", "concat"):
        return [part for argument in term.args for part in _of_term(argument)]
    return [literal(term)]


def _words(form: Form) -> set[str]:
    written = all_expressions(form.internals.processor.document)
    words = {literal(part) or "" for each in written for part in reached(each.expression.term)}
    for data in form.instances():
        words.update(map(str, data.xpath("//text() | //@*")))  # type: ignore[arg-type]
    return {word.strip() for word in words if len(word) < 256}


def _completions(address: Address, words: set[str], folder: Path) -> Iterator[str]:
    if address.count(None) < 2:
        for word in words if None in address else [""]:
            yield "".join(word if part is None else part for part in address)
    fixed = [part and unquote(part) for part in address]
    shape = "".join("(.*)" if part is None else re.escape(part) for part in fixed)
    pattern = "".join("*" if part is None else glob.escape(part) for part in fixed)
    for name in glob.glob(pattern, root_dir=folder):
        found = re.fullmatch(shape, name := name.replace("\\", "/"))
        if found and all(part.isdigit() or part in words for part in found.groups()):
            yield quote(name)
