"""Finding a form or its data: by name, by path, as bytes, or as an lxml tree."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from ..data import files
from ..data.xmlio import Xml, line_of, local_name, parse
from ..errors import FormError, suggest
from ..limits import Limits
from ..process import Workspace

if TYPE_CHECKING:
    from ..analysis.rules import Flowchart
    from ..xforms.actions.session import Session

Given = str | os.PathLike[str] | bytes | etree._Element | etree._ElementTree

_NAME = re.compile(r"[\w-]+")  # with no dot or slash, so it may be a bundled form's
_START_TAG = re.compile(rb"""<[^!?/<>](?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+>""")

# A wheel has the forms inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent.parent
_FORMS = _PACKAGE / "forms" if (_PACKAGE / "forms").is_dir() else _PACKAGE.parent / "forms"


@dataclass(frozen=True)
class XmlFile:
    """A form or an instance, as it was read."""

    data: bytes
    file: str  # as messages name it
    path: Path | None = None
    bundled: bool = False
    linked: dict[Path, bytes] = field(default_factory=dict)  # see `Folder.kept`

    def folder(self, limits: Limits) -> files.Folder:
        """What it may read, as a form."""
        folder = files.Folder(self.path and self.path.parent, limits)
        folder.kept = self.linked
        return folder

    def parse(self, limits: Limits) -> Xml:
        return parse(self.data, self.file, limits)

    def parse_form(self, limits: Limits) -> Xml:
        """With each element on the line where its tag begins; libxml2 gives that where it ends."""
        root, starts, line, at = self.parse(limits), {}, 1, 0
        for tag in _START_TAG.finditer(self.data):
            if breaks := tag[0].count(b"\n"):
                line, at = line + self.data.count(b"\n", at, tag.start()), tag.start()
                starts[line + breaks] = line
        for element in root.iter(etree.Element):
            if not starts:
                break
            if (start := starts.pop(line_of(element) or 0, 65535)) < 65535:
                element.sourceline = start  # type: ignore[assignment]
        return root


def bundled_forms() -> dict[str, Path]:
    """The forms that come with the package, by name."""
    return {path.stem: path for path in sorted(_FORMS.glob("*.xhtml"))}


def find_data(given: Given, limits: Limits, name: str = "<instance>") -> XmlFile:
    if isinstance(given, bytes):
        return XmlFile(given, name)
    if isinstance(given, etree._Element | etree._ElementTree):
        if isinstance(given, etree._Element) and given.getroottree().getroot() is given:
            given = given.getroottree()  # with the comments and processing instructions beside it
        return XmlFile(etree.tostring(given, encoding="utf-8", with_tail=False), name)
    if not isinstance(given, str | os.PathLike):
        raise FormError(f"expected a path, bytes or an lxml tree, not {type(given).__name__}")
    if isinstance(given, str) and given.lstrip().startswith("<"):
        raise FormError("a str is taken as a name or a path; give XML itself as bytes")
    return XmlFile(files.read(given, limits), os.fspath(given), Path(os.path.abspath(given)))


def find_form(given: Given, limits: Limits) -> XmlFile:
    if isinstance(given, str) and _NAME.fullmatch(given):
        forms = bundled_forms()
        if given in forms:
            return XmlFile(files.read(forms[given], limits), forms[given].name, forms[given], True)
        if not os.path.exists(given):
            hint = suggest(given, forms) or f"; the bundled forms are {', '.join(forms)}"
            raise FormError(f"there is no form or file '{given}'{hint}")
    return find_data(given, limits, "<form>")


def files_read(source: XmlFile, session: Session) -> list[Path]:
    """The folder notes each file that is asked for, so ask for all that a page could need."""
    from ..render import css, host, html
    from ..render.assets import Assets
    from ..xforms.source.document import kind

    def may_name_a_file(attribute: str, template: str) -> bool:
        name = attribute.rpartition("}")[2].lower()
        return name in (*host.ADDRESSES, "style") or "url(" in template

    document = session.processor.document
    folder, named_by_data = document.folder, False
    with suppress(FormError):
        css.stylesheets(document, Assets(folder))
    for element in document.elements:
        with suppress(FormError):
            host.attributes_of(element, {}, Assets(folder))
        if kind(element) == "instance" and element.xpath("@src or not(*)"):
            with suppress(FormError):  # a resumed game has not read it
                folder.find(element.get("src", element.get("resource", "")))
        named_by_data |= local_name(element) == "mediatype" or any(
            name == "mediatype" or ("{" in text and may_name_a_file(str(name), str(text)))
            for name, text in element.items()
        )
    if named_by_data and folder.path:
        with suppress(FormError), session.look():
            html.render(session.processor.view)
    own = [source.path] if source.path else []
    return own + [path for path in folder.found if not any(files.same(path, it) for it in own)]


def rules_of(form: XmlFile, limits: Limits) -> Flowchart:
    from ..analysis.rules import flowchart
    from ..xforms.source.document import Document

    with Workspace(limits.depth):
        return flowchart(Document(form.parse_form(limits), form.file, form.folder(limits), limits))
