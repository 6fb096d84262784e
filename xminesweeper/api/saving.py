"""Saved games, which are a form's state as XML (see docs/save-format.md); and copies."""

from __future__ import annotations

import os
import re
from base64 import b64decode, encodebytes
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from time import time
from typing import Any, TypeVar
from urllib.parse import quote, unquote_to_bytes

from lxml import etree

from ..data import files
from ..data.nodes import Node
from ..data.xmlio import NOT_XML, Xml, export, export_note, line_of, parse
from ..engine import Cell
from ..errors import FormError, LimitError
from ..limits import Limits
from ..network.transport import Gateway
from ..xforms.actions.events import Message
from ..xforms.model.clock import Delayed
from ..xforms.source.vocabulary import PROPERTIES
from ..xforms.view.parts import Part
from ..xforms.view.uploads import FileInfo
from ..xforms.view.widgets import Control, Key, Setting
from .addresses import AddressReader, AddressWriter, quoted, unquoted
from .internals import Internals
from .sources import XmlFile, bundled_forms
from .state import FormState, Outdated, present

T = TypeVar("T")

# What needs each format after the first. A game is written in the lowest that holds it.
_FORMATS = {2: "before | after | dialog | delayed/property | *[contains(@items, '=')]", 3: "upload"}
_CHECKSUM = re.compile(rb'(<saved-game format="\d+" checksum=")([0-9a-f]*)')


def _digest(data: bytes) -> str:
    """The same whether or not a transfer has changed the line endings."""
    return sha256(data.replace(b"\r\n", b"\n").strip()).hexdigest()


def _checksum(data: bytes) -> str:
    return _digest(_CHECKSUM.sub(rb"\1", data[data.find(b"<saved-game") :], 1))


def sign(game: Xml) -> bytes:
    data = etree.tostring(game, encoding="UTF-8", xml_declaration=True) + b"\n"
    return _CHECKSUM.sub(rb"\g<1>" + _checksum(data).encode(), data, 1)


def save(form: Internals, folder: Path | None = None) -> bytes:
    """`folder` is where the game will be kept, if in a file."""
    with form.session.look():
        game, source = _encode(form), form.source
    game.insert(0, entry := etree.Element("form"))
    if source.path is None or source.bundled:
        # A bundled form goes along, so that the game outlives the release that it was begun in.
        entry.text, names = encodebytes(source.data).decode(), {"name": source.file}
    else:
        names = (
            {"relative": Path(os.path.relpath(source.path, folder)).as_posix()} if folder else {}
        )
        names |= {"absolute": str(source.path), "sha256": _digest(source.data)}
    try:
        for name, text in names.items():
            entry.set(name, text)
    except ValueError:
        message = f"cannot save: XML cannot hold the form's path, {str(source.path)!r}"
        raise FormError(message) from None
    game.text = "\n"
    for entry in game:
        entry.tail = "\n"
    game.set("format", str(max((n for n, new in _FORMATS.items() if game.xpath(new)), default=1)))
    return sign(game)


def copy(form: Internals) -> Internals:
    """It keeps the form's source, whose file may have changed, and what a saved game leaves out."""
    with form.session.look():
        game, state = SavedGame(_encode(form)), FormState.of(form)
    kept = {"replaced": state.replaced, "clock": state.clock, "messages": state.messages}
    return game.resume(form.source, form.gateway.copy(), **kept)


def _encode(form: Internals) -> Xml:
    game = etree.Element("saved-game", format="1", checksum="")
    processor, state = form.processor, FormState.of(form)
    writer = AddressWriter(game, state.instances)

    def add(tag: str, text: str | None = None, **attributes: object) -> Xml:
        given = {name: str(value) for name, value in attributes.items() if value is not None}
        (entry := etree.SubElement(game, tag, given)).text = text
        return entry

    def place(element: Xml, items: tuple[Node, ...]) -> dict[str, object]:
        addresses = " ".join(map(writer.address, items))
        return {"element": processor.document.numbers[element], "items": addresses}

    add("random", seed=processor.dice.seed, drawn=state.dice[0], round=state.dice[1])
    # Only a form that has asked can tell the time of day, and others save the same bytes each time.
    now, origin = state.clock
    add("clock", now=now, origin=round(origin * 1000) if now and processor.clock.asked else None)
    for root in state.instances:
        export(root.element, add("instance", number=root.serial))
        export(processor.initial_data(root), add("initial", number=root.serial))
        side = "before"
        for node in root.children:
            if node is root.element:
                side = "after"
            else:
                initial = processor.tree.first_value(node)
                add(side, node.value, number=root.serial, target=node.name, initial=initial)
    for (name, (part, items)), cell in list(state.settings.items()):
        if cell.value is not None and present(items):
            value: object = cell.value.number if isinstance(cell.value, Part) else cell.value
            if name == "pending":
                control = processor.view.find((part, items))
                value = " ".join(map(str, control.selected if isinstance(control, Control) else ()))
            add(name, None, **place(part.element, items), value=value)
    if state.focus and present(state.focus[1]):
        add("focus", None, **place(state.focus[0].element, state.focus[1]))
    for event in state.delayed:
        if present(event.items):
            flags = {"bubbles": int(event.bubbles), "cancelable": int(event.cancelable)}
            at = place(event.target, event.items)
            entry = add("delayed", None, **at, name=event.name, due=event.due, **flags)
            writer.add_properties(entry, event.properties)
    for node, (digest, *names) in state.uploads.items():
        if not node.deleted:
            name, type = map(quoted, names)
            add("upload", node=writer.address(node), sha256=digest, filename=name, mediatype=type)
    for number in state.declined:
        add("declined", model=number)
    for node, name, value in state.outdated:
        if name in PROPERTIES and not node.deleted:
            held = int(value) if isinstance(value, bool) else None
            add("outdated", node=writer.address(node), property=name, value=held)
    for text in state.messages:
        add("message", NOT_XML.sub("\ufffd", text), level=getattr(text, "level", None))
    for text in state.addresses:
        add("address", NOT_XML.sub("\ufffd", text))
    if next(processor.document.of_kind("submission"), None) is not None:
        for path, version in sorted(form.gateway.default.versions.items()):
            name = Path(os.path.relpath(path, form.gateway.home.parent)).as_posix()
            add("file", relative=quote(os.fsencode(name)), sha256=version)
    return game


class SavedGame:
    def __init__(self, game: Xml, file: str = "<saved game>") -> None:
        self.game, self.file = game, file

    @classmethod
    def read(
        cls, given: str | os.PathLike[str] | bytes, limits: Limits
    ) -> tuple[SavedGame, XmlFile]:
        """A game that has been checked, and its form."""
        if isinstance(given, bytes):
            data, file, folder = given, "<saved game>", None
        else:
            data, file = files.read(given, limits), os.fspath(given)
            folder = Path(given).absolute().parent
        try:
            saved = cls(game := parse(data, file, limits), file)
        except LimitError:
            raise
        except FormError as error:
            message = f"this is no saved game, or a damaged one: {error.message}"
            raise FormError(message, file, error.line) from None
        if game.tag != "saved-game":
            raise FormError("this is not a saved game", file)
        if (format := saved._number(game, "format")) > max(_FORMATS):
            message = f"this game was saved in format {format}, by a newer xminesweeper; upgrade it"
            raise FormError(message, file)
        if game.get("checksum") != _checksum(data):
            raise saved._damaged("its checksum does not match")
        return saved, saved._source(saved._only("form"), folder, limits)

    def _damaged(self, why: str, element: Xml | None = None) -> FormError:
        line = None if element is None else line_of(element)
        return FormError(f"the saved game is damaged: {why}", self.file, line)

    def _only(self, tag: str) -> Xml:
        if len(found := self.game.findall(tag)) != 1:
            raise self._damaged(f"it needs one <{tag}>")
        return found[0]

    def _number(self, element: Xml, name: str) -> int:
        digits = 4000 if name == "seed" else 20
        if not re.fullmatch(f"-?[0-9]{{1,{digits}}}", text := element.get(name, "")):
            raise self._damaged(f"'{name}' is not a whole number", element)
        return int(text)

    def _each(self, decode: Callable[[Xml], T], *tags: str) -> Iterator[T]:
        for entry in self.game.iterchildren(*tags):
            try:
                yield decode(entry)
            except (LookupError, ValueError):
                raise self._damaged(f"<{entry.tag}> points at nothing", entry) from None

    def _source(self, form: Xml, folder: Path | None, limits: Limits) -> XmlFile:
        if form.text:
            name = form.get("name", "<form>")
            try:
                data = b64decode(form.text)
            except ValueError:
                raise self._damaged("its form cannot be read", form) from None
            bundled = bundled_forms().get(Path(name).stem)
            return XmlFile(data, name, bundled, bundled is not None)
        near = [folder / form.get("relative", "")] if folder and form.get("relative") else []
        places = [os.path.abspath(place) for place in (*near, Path(form.get("absolute", "")))]
        found = [place for place in places if os.path.isfile(place)]
        for place in found:
            if _digest(data := files.read(place, limits)) == form.get("sha256"):
                return XmlFile(data, place, Path(place))
        fault = "has changed since the game was saved" if found else "is no longer there"
        raise FormError(f"its form, {(found or places)[0]}, {fault}", self.file)

    def _data(self, tag: str) -> dict[int, Xml]:
        found = {}
        for holder in self.game.iterchildren(tag):
            if len(elements := list(holder.iterchildren(etree.Element))) != 1:
                raise self._damaged(f"an <{tag}> does not hold one element")
            found[self._number(holder, "number")] = elements[0]
        return found

    def _build(self, source: XmlFile, gateway: Gateway) -> Internals:
        """A form with the saved data, and with what `reset` would make of that."""
        data = self._data("instance")

        def place(entry: Xml) -> tuple[int, str]:
            element = data[number := self._number(entry, "number")]
            note = export_note(entry.get("target", ""), entry.text)
            if entry.tag == "before":
                element.addprevious(note)
            else:
                next(element.iterancestors()).append(note)
            return number, entry.get("initial", "")

        notes = list(self._each(place, "before", "after"))
        form = Internals(source, self._number(self._only("random"), "seed"), dict(data), gateway)
        processor = form.processor
        if data.keys() != set(range(len(processor.roots))):
            raise self._damaged("its instances are not those of its form")
        processor.initial = self._data("initial")
        for root in processor.roots:
            nodes = (node for node in root.children if node is not root.element)
            texts = (text for number, text in notes if number == root.serial)
            processor.tree.original.values.update(zip(nodes, texts, strict=False))
        return form

    def resume(self, source: XmlFile, gateway: Gateway, **kept: Any) -> Internals:
        """`kept` are fields of the state to take in place of the saved ones."""
        form = self._build(source, gateway)
        processor, view, number = form.processor, form.processor.view, self._number
        reader = AddressReader(self.game, list(processor.roots), processor.budget)
        elements, dice, clock = processor.document.elements, *map(self._only, ("random", "clock"))

        def key(entry: Xml) -> Key:
            part = view.parts.around(elements[number(entry, "element")])
            items = tuple(map(reader.find, entry.get("items", "").split()))
            if len(items) != len(part.repeats):
                raise LookupError
            return part, items

        def setting(entry: Xml) -> tuple[tuple[str, Key], Cell[Setting]]:
            value = number(entry, "value")
            cell = Cell[Setting](view.parts[elements[value]] if entry.tag == "case" else value)
            return (entry.tag, key(entry)), cell

        def delayed(entry: Xml) -> Delayed:
            target = elements[number(entry, "element")], key(entry)[1]
            flags = bool(number(entry, "bubbles")), bool(number(entry, "cancelable"))
            due, name = number(entry, "due"), entry.get("name", "")
            return Delayed(due, name, *target, *flags, reader.properties(entry))

        def upload(entry: Xml) -> tuple[Node, FileInfo]:
            name, type = (unquoted(entry.get(each, "")) for each in ("filename", "mediatype"))
            return reader.find(entry.get("node", "")), FileInfo(entry.get("sha256", ""), name, type)

        def outdated(entry: Xml) -> Outdated:
            if (name := entry.get("property")) not in PROPERTIES:
                raise LookupError
            value = bool(number(entry, "value")) if "value" in entry.attrib else None
            return reader.find(entry.get("node", "")), name, value

        def choice(entry: Xml) -> tuple[Key, list[int]]:
            return key(entry), [abs(int(at)) for at in entry.get("value", "").split()]

        def version(entry: Xml) -> tuple[Path, str]:
            name = os.fsdecode(unquote_to_bytes(entry.get("relative", "")))
            return Path(os.path.realpath(gateway.home.parent / name)), entry.get("sha256", "")

        gateway.default.versions.update(self._each(version, "file"))
        with form.session.look():
            now = number(clock, "now")
            processor.clock.asked = "origin" in clock.attrib
            origin = number(clock, "origin") / 1000 if processor.clock.asked else 0
            FormState(
                processor.roots,
                dict(self._each(setting, "index", "case", "dialog")),
                next(self._each(key, "focus"), None),
                dict(self._each(upload, "upload")),
                (number(dice, "drawn"), number(dice, "round")),
                (now, max(origin, time() - now / 1000)),
                list(self._each(delayed, "delayed")),
                [number(entry, "model") for entry in self.game.findall("declined")],
                list(self._each(outdated, "outdated")),
                None,
                [Message(e.text or "", e.get("level", "")) for e in self.game.findall("message")],
                [entry.text or "" for entry in self.game.findall("address")],
            )._replace(**kept).put_into(form)
            # A waiting choice is saved by its items' places, which are known only now.
            for at, chosen in self._each(choice, "pending"):
                if control := view.control(at):
                    view.cell("pending", at).set(control.identities(chosen))
            processor.refresh_quietly()
            processor.engine.awake = False
        return form
