"""What is behind a `Form`: `form.internals`, for the package's own tools and not for programs."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ..data.xmlio import Xml
from ..network.transport import Gateway
from ..xforms.actions.processor import Processor
from ..xforms.actions.session import Session
from ..xforms.source.document import Document
from ..xforms.submission.protocol import Outcomes
from .queries import Queries
from .sources import XmlFile

if TYPE_CHECKING:
    from ..xforms.submission.submitter import Submitter


class Internals:
    """A form that has yet to be started or resumed. `data` is as for `Processor`."""

    def __init__(self, source: XmlFile, seed: int, data: dict[int, Xml], gateway: Gateway) -> None:
        self.source, self.gateway, self.limits = source, gateway, gateway.limits
        folder = source.folder(self.limits)
        folder.fetch, folder.versions = gateway.fetch, gateway.default.versions
        document = Document(source.parse_form(self.limits), source.file, folder, self.limits)
        self.processor = Processor(document, seed, data, lambda each: self._submitter.submit(each))
        self.session = Session(self.processor)
        self.queries = Queries(self.processor)
        self.outcomes = Outcomes()

    @cached_property
    def _submitter(self) -> Submitter:
        from ..xforms.submission.submitter import Submitter

        return Submitter(self.processor, self.gateway, self.gateway.home.as_uri(), self.outcomes)
