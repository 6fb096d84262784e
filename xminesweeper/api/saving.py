"""Saved games: the whole running state of a form, as one XML file. See docs/python.md."""

from __future__ import annotations

import os
import re
from base64 import b64decode, encodebytes
from hashlib import sha256
from pathlib import Path

from lxml import etree

from ..data import files
from ..data.nodes import Node
from ..data.xmlio import NOT_XML, Xml, export, export_note, line_of, parse
from ..errors import FormError, LimitError
from ..limits import Limits
from ..xforms.actions.processor import Processor
from ..xforms.model.clock import Delayed
from ..xforms.view.entries import Entry
from ..xforms.view.parts import Part
from ..xforms.view.view import Key, View
from ..xforms.view.widgets import Control
from .addresses import Reader, Writer
from .sources import Source, bundled_forms

FORMAT = 2
# A game with none of these is written as format 1, which older releases can open.
_NEW_IN_2 = "before | after | dialog | delayed/property | *[contains(@items, '=')]"
_PLACED = ("index", "case", "dialog", "pending", "focus", "delayed")
_CHECKSUM = re.compile(rb'(<saved-game format="\d+" checksum=")([0-9a-f]*)')


def _digest(data: bytes) -> str:
    """The same whether or not a transfer has changed the line endings."""
    return sha256(data.replace(b"\r\n", b"\n").strip()).hexdigest()


def _checksum(data: bytes) -> str:
    return _digest(_CHECKSUM.sub(rb"\1", data[data.find(b"<saved-game") :], 1))


def sign(game: Xml) -> bytes:
    data = etree.tostring(game, encoding="UTF-8", xml_declaration=True) + b"\n"
    return _CHECKSUM.sub(rb"\g<1>" + _checksum(data).encode(), data, 1)


def write(processor: Processor, source: Source, path: Path) -> None:
    game = etree.Element("saved-game", format="1", checksum="")
    game.text = "\n"
    numbers, view = processor.document.numbers, processor.view
    writer = Writer(game, processor.roots)

    def add(tag: str, text: str | None = None, **attributes: object) -> Xml:
        element = etree.SubElement(game, tag, {name: str(v) for name, v in attributes.items()})
        element.text, element.tail = text, "\n"
        return element

    def add_at(tag: str, element: Xml, items: tuple[Node, ...], **attributes: object) -> Xml | None:
        if any(node.deleted for node in items):
            return None
        addresses = " ".join(map(writer.address, items))
        return add(tag, None, element=numbers[element], items=addresses, **attributes)

    if source.path is None or source.bundled:
        # A bundled form goes along, so that the game outlives the release that it was begun in.
        add("form", encodebytes(source.data).decode(), name=source.file)
    else:
        relative = Path(os.path.relpath(source.path, path.absolute().parent)).as_posix()
        try:
            add("form", relative=relative, absolute=source.path, sha256=_digest(source.data))
        except ValueError:
            message = f"cannot save: XML cannot hold the form's path, {str(source.path)!r}"
            raise FormError(message) from None
    dice = processor.dice
    add("random", seed=dice.seed, drawn=dice.drawn.value, round=dice.round.value)
    add("clock", now=processor.clock.value)
    for root in processor.roots:
        export(root.element, add("instance", number=root.serial))
        export(processor.initial_data(root), add("initial", number=root.serial))
        side = "before"
        for node in root.children:
            if node is root.element:
                side = "after"
            else:
                initial = processor.tree.first_value(node)
                add(side, node.value, number=root.serial, target=node.name, initial=initial)
    for (name, (part, items)), cell in list(view.state.items()):
        if cell.value is not None:
            value: object = cell.value.number if isinstance(cell.value, Part) else cell.value
            if name == "pending":
                control = view.find((part, items))
                value = " ".join(map(str, control.selected if isinstance(control, Control) else ()))
            add_at(name, part.element, items, value=value)
    if view.focus.value is not None:
        add_at("focus", view.focus.value[0].element, view.focus.value[1])
    for event in processor.clock.delayed:
        flags = {"bubbles": int(event.bubbles), "cancelable": int(event.cancelable)}
        entry = add_at(
            "delayed", event.target, event.items, name=event.name, due=event.due, **flags
        )
        if entry is not None:
            writer.add_properties(entry, event.properties)
    for tag, record in ("message", processor.messages), ("address", processor.addresses):
        for text in record:
            add(tag, NOT_XML.sub("\ufffd", text))
    if game.xpath(_NEW_IN_2):
        game.set("format", "2")
    files.write_atomically(path, sign(game))


def _properties(reader: Reader, event: Xml) -> dict[str, object]:
    found = reader.properties(event)
    if any(isinstance(value, list) and Entry in map(type, value) for value in found.values()):
        raise LookupError  # it names a repeat item, which no expression can give
    return found


class SavedGame:
    """A file that has been read and checked. Put it into a new processor with `apply`."""

    def __init__(self, path: str | os.PathLike[str], limits: Limits) -> None:
        self.file, self.limits = os.fspath(path), limits
        self.pending: dict[Key, list[int]] = {}
        data = files.read(path, limits)
        try:
            self.game = parse(data, self.file, limits)
        except LimitError:
            raise
        except FormError as error:
            raise FormError(
                f"this is no saved game, or a damaged one: {error.message}", self.file, error.line
            ) from None
        if self.game.tag != "saved-game":
            raise FormError("this is not a saved game", self.file)
        if (format := self._number(self.game, "format")) > FORMAT:
            message = f"this game was saved in format {format}, by a newer xminesweeper; upgrade it"
            raise FormError(message, self.file)
        if self.game.get("checksum") != _checksum(data):
            raise self._damaged("its checksum does not match")
        self.source = self._source(self._only("form"), Path(path).absolute().parent)
        self.seed = self._number(self._only("random"), "seed")
        self.notes = self._place_notes()

    def _place_notes(self) -> dict[int, list[Xml]]:
        """The entries for each instance's top-level comments and processing instructions."""
        notes: dict[int, list[Xml]] = {}
        instances = self.data("instance")
        for entry in self.game.iterchildren("before", "after"):
            if (element := instances.get(number := self._number(entry, "number"))) is None:
                raise self._damaged(f"<{entry.tag}> points at nothing", entry)
            notes.setdefault(number, []).append(entry)
            note = export_note(entry.get("target", ""), entry.text)
            if entry.tag == "before":
                element.addprevious(note)
            else:
                next(element.iterancestors()).append(note)
        return notes

    def _damaged(self, why: str, element: Xml | None = None) -> FormError:
        line = None if element is None else line_of(element)
        return FormError(f"the saved game is damaged: {why}", self.file, line)

    def _only(self, tag: str) -> Xml:
        if len(found := self.game.findall(tag)) != 1:
            raise self._damaged(f"it needs one <{tag}>")
        return found[0]

    def _number(self, element: Xml, name: str) -> int:
        if not re.fullmatch(
            "-?[0-9]{1,4000}" if name == "seed" else "-?[0-9]{1,20}", text := element.get(name, "")
        ):
            raise self._damaged(f"'{name}' is not a whole number", element)
        return int(text)

    def _source(self, form: Xml, folder: Path) -> Source:
        if form.text:
            name = form.get("name", "<form>")
            try:
                data = b64decode(form.text)
            except ValueError:
                raise self._damaged("its form cannot be read", form) from None
            bundled = bundled_forms().get(Path(name).stem)
            return Source(data, name, bundled, bundled.stem if bundled else None)
        places = [os.path.abspath(folder / form.get(name, "")) for name in ("relative", "absolute")]
        present = [place for place in places if os.path.isfile(place)]
        for place in present:
            if _digest(data := files.read(place, self.limits)) == form.get("sha256"):
                return Source(data, place, Path(place))
        fault = "has changed since the game was saved" if present else "is no longer there"
        raise FormError(f"its form, {(present or places)[0]}, {fault}", self.file)

    def data(self, tag: str) -> dict[int, Xml]:
        found = {}
        for holder in self.game.iterchildren(tag):
            if len(elements := list(holder.iterchildren(etree.Element))) != 1:
                raise self._damaged(f"an <{tag}> does not hold one element")
            found[self._number(holder, "number")] = elements[0]
        return found

    def apply(self, processor: Processor) -> None:
        roots, view = list(processor.roots), processor.view
        if self.data("instance").keys() != set(range(len(roots))):
            raise self._damaged("its instances are not those of its form")
        processor.initial = self.data("initial")
        for number, entries in self.notes.items():
            notes = [node for node in roots[number].children if node.kind != "element"]
            for node, entry in zip(notes, entries, strict=False):
                processor.tree.original.values[node] = entry.get("initial", "")
        processor.dice.drawn.value = self._number(self._only("random"), "drawn")
        processor.dice.round.value = self._number(self._only("random"), "round")
        processor.clock.resume_at(self._number(self._only("clock"), "now"))
        processor.messages += [part.text or "" for part in self.game.findall("message")]
        processor.addresses += [part.text or "" for part in self.game.findall("address")]
        reader = Reader(self.game, roots, processor.budget)
        for entry in self.game.iterchildren(*_PLACED):
            try:
                element = processor.document.elements[self._number(entry, "element")]
                items = tuple(map(reader.find, entry.get("items", "").split()))
                key: Key = view.parts.around(element), items
                if len(items) != len(key[0].repeats):
                    raise LookupError
                if entry.tag == "delayed":
                    due, bubbles, cancelable = (
                        self._number(entry, n) for n in ("due", "bubbles", "cancelable")
                    )
                    flags = bool(bubbles), bool(cancelable)
                    processor.clock.postpone(
                        Delayed(
                            due,
                            entry.get("name", ""),
                            element,
                            items,
                            *flags,
                            _properties(reader, entry),
                        )
                    )
                elif entry.tag == "focus":
                    view.focus.value = key
                elif entry.tag == "pending":
                    self.pending[key] = [abs(int(at)) for at in entry.get("value", "").split()]
                elif entry.tag == "dialog":
                    view.cell("dialog", key).value = self._number(entry, "value")
                elif entry.tag == "index":
                    view.cell("index", key).value = self._number(entry, "value")
                else:
                    case = processor.document.elements[self._number(entry, "value")]
                    view.cell("case", key).value = view.parts[case]
            except (LookupError, ValueError):
                raise self._damaged(f"<{entry.tag}> points at nothing", entry) from None
        view.started.set(True)

    def choose_again(self, view: View) -> None:
        """Put back the choices that were waiting, once the controls have their items."""
        for key, chosen in self.pending.items():
            if control := view.control(key):
                view.cell("pending", key).set(control.identities(chosen))
        view.refresh()
        view.notifications(None)
