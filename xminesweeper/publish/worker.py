"""What runs in a published page's worker, on Pyodide: one game, answered as `serve` answers it."""

from __future__ import annotations

import json
import os
import shutil
import sys
import zlib
from base64 import b64decode, b64encode
from importlib import import_module
from io import BytesIO
from types import ModuleType
from typing import TypedDict
from unicodedata import east_asian_width
from zipfile import ZipFile

from .. import Form, FormError, Limits, Request, Response, load, resume
from ..live import answers
from ..live.game import Game
from ..live.responses import shown_as
from ..network.transport import DefaultTransport
from ..xforms.submission.protocol import Refused

FOLDER = "/form"  # where the packed files are, in the worker's own file system


class Opening(TypedDict):
    """How a new game starts. Bytes are in base64."""

    files: str  # a zip of the form and what it reads
    form: str  # its name there
    seed: str | None  # as text, since JavaScript would round a long one
    values: dict[str, str]
    instance: str | None
    resume: str | None


class Player:
    """Each public method takes and gives JSON, for worker.js."""

    def open(self, message: str) -> str:
        given = json.loads(message)
        self.opening: Opening = given["opening"]
        self.limits = Limits(**given["limits"])
        _unpack(self.opening["files"])
        self.findings: answers.Findings = None
        if given["inspect"]:
            from ..check import check

            self.findings = check(self._path, self.limits)
        if given["saved"]:
            try:
                self._play(self._resume(zlib.decompress(b64decode(given["saved"]))))
                self.game.news()  # the player has had these
                return self._document()
            except (FormError, ValueError, zlib.error):
                given["lost"] = "This page has started again: what it had saved could not be read."
        try:
            self._play(self._new())
            if given["lost"]:
                self.game.tell("modal", given["lost"])
            return self._document()
        except FormError as error:
            return json.dumps({"fault": str(error)})

    def step(self, message: str) -> str:
        fields: dict[str, list[str]] = {}
        files = {}
        for name, value in json.loads(message):
            if isinstance(value, str):
                fields.setdefault(name, []).append(value)
            elif value["name"]:
                files[name] = b64decode(value["data"]), value["name"], value["type"]
        try:
            if "start-again" in fields:
                self._play(self._new())
            answer, outcome = answers.step(self.game, fields, files, self.findings)
            if answer is answers.RELOAD:
                self.game.page.document()  # which raises the fault
        except FormError as error:
            return json.dumps({"fault": str(error)})
        if outcome.replaced and (response := self.game.form.replaced):
            body = b64encode(response.body).decode()
            answer["response"] = f"data:{shown_as(response) or 'text/plain'};base64,{body}"
        return json.dumps(answer)

    def save(self) -> str:
        """The game for the browser's storage, or null; and its size before compression."""
        try:
            data = self.game.form.saved_game()
        except FormError:
            return json.dumps({"saved": None, "size": 0})
        return json.dumps({"saved": b64encode(zlib.compress(data, 1)).decode(), "size": len(data)})

    @property
    def _path(self) -> str:
        """Relative, so that messages name the form as its author does."""
        name = self.opening["form"]
        return name if "." in name else f"./{name}"  # or it would be a bundled form's name

    def _new(self) -> Form:
        opening = self.opening
        if opening["resume"]:
            return self._resume(b64decode(opening["resume"]))
        return load(
            self._path,
            seed=int(opening["seed"]) if opening["seed"] else None,
            values=opening["values"],
            instance=b64decode(opening["instance"]) if opening["instance"] else None,
            limits=self.limits,
            transport=self._transport,
        )

    def _resume(self, saved: bytes) -> Form:
        return resume(saved, self.limits, transport=self._transport)

    def _transport(self, request: Request) -> Response:
        if request.method != "GET" or not request.url.startswith(f"file://{FOLDER}/"):
            raise Refused("a published page can only read the files that it holds")
        return DefaultTransport(None, [FOLDER], self.limits)(request)

    def _play(self, form: Form) -> None:
        self.game = Game(form, str(form.seed), traced=self.findings is not None)

    def _document(self) -> str:
        self.game.catch_up()
        page = answers.document(self.game, self.game.news(), self.findings, "", "")
        return json.dumps({"page": page})


def _unpack(files: str) -> None:
    os.chdir("/")
    shutil.rmtree(FOLDER, ignore_errors=True)
    ZipFile(BytesIO(b64decode(files))).extractall(FOLDER)
    os.chdir(FOLDER)


def start() -> Player:
    # wcwidth would double the page's size, and here it only places the caret under faulty XPath.
    stand_in = sys.modules["wcwidth"] = ModuleType("wcwidth")
    vars(stand_in)["wcswidth"] = lambda text: sum(1 + (east_asian_width(c) in "WF") for c in text)
    # Lark imports regex if it can, which is slow here. Only a form that uses it should wait.
    sys.modules["regex"] = None  # type: ignore[assignment]
    import_module("lark")
    del sys.modules["regex"]
    return Player()
