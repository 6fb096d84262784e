"""The default action of `xforms-submit`, from choosing the data to the event that ends it.

Every request is sent at once. A synchronous submission then applies its response; an asynchronous
one leaves that with the processor, until the handlers that are under way have ended.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from ...data.nodes import CHILDREN, ELEMENTS, XML, Element, Node, Root, path, string_value
from ...data.tree import measure
from ...data.xmlio import Xml, line_of
from ...errors import FormError, brief, hide_passwords
from ..actions.processor import Processor
from ..actions.updates import REBUILD, RECALCULATE
from ..model.model import Scope
from ..model.variables import declare
from ..source.document import children
from ..view.binding import Binding, Caption, Content, Template, flatten, text_of
from .options import NAMES, Options, content_faults, error_is_heard, only_validates, operation
from .payload import Payload
from .protocol import (
    READING,
    TOKEN,
    Headers,
    Missing,
    Outcomes,
    Refused,
    Request,
    Response,
    escape,
    one_line,
    resolve,
)
from .responses import Failure, document_in, error_body, properties, text_in
from .serializing import Entity, Serializer, accepted

_UPKEEP = 30  # in nodes: the memory of a logged request and response, apart from their texts

Send = Callable[[Request, str], Response]  # a transport that is also told the address as written
Header = tuple[str, list[str], str]  # a header's name, its values, and how they combine


class Submitter:
    """The submissions of one form. `base` is the address against which theirs are resolved."""

    def __init__(
        self, processor: Processor, transport: Send, base: str, outcomes: Outcomes
    ) -> None:
        self.processor, self.transport, self.base = processor, transport, base
        self.replaced, self.notices = outcomes.replaced, outcomes.notices
        self.preparing: set[Xml] = set()

    def submit(self, element: Xml) -> None:
        processor = self.processor
        try:
            processor.budget.keep_nodes(_UPKEEP)
            Submission(self, element).begin()
        except FormError as error:
            raise error.locate(processor.document.file, line_of(element)) from None

    def send(self, request: Request, written: str) -> Response:
        """Hand a request to the transport. Raises `OSError` if no response comes."""
        budget = self.processor.budget
        budget.keep_text(len(request.url) + len(request.body))
        with budget.waiting() as seconds:
            sent = request.method not in READING
            try:
                return self.transport(request._replace(seconds=seconds), written)
            except Refused:
                sent = False
                raise
            finally:
                if sent:
                    self._note_sent(f"{request.method} {request.url.partition('?')[0]}")

    def note_taken(self, tell: Callable[[bool], None], taken: bool) -> None:
        tell(taken)
        self.processor.journal.record(self.note_taken, tell, not taken)

    def _note_sent(self, what: str) -> None:
        self.processor.journal.record(self._note_reverted, what)

    def _note_reverted(self, what: str) -> None:
        """The step that sent something has failed, or is being undone."""
        self.notices.append(f"the step is taken back, but not what it sent: {hide_passwords(what)}")
        self.processor.journal.record(self._note_sent, what)


class Submission:
    """One run of a `submission` element."""

    options: Options
    home: Node  # the root of the instance that has the data

    def __init__(self, submitter: Submitter, element: Xml) -> None:
        self.submitter, self.element = submitter, element
        self.processor = processor = submitter.processor
        self.document, self.tree = processor.document, processor.tree
        self.binding = Binding(self.document, processor.models, element)
        self.model = processor.models.get(element.getparent(), processor.model)
        self.written = self.address = ""  # as the form gives it, and resolved
        self.response: Response | None = None
        self.problem = ""  # why there is no response
        self.expected = False  # that is no fault, and needs no notice

    def begin(self) -> None:
        processor, preparing = self.processor, self.submitter.preparing
        if self.element in preparing or self.element in processor.answers:
            self._fail(Failure("submission-in-progress", "it is already under way"))
            return
        try:
            preparing.add(self.element)
            try:
                request = self._prepare()
            finally:
                preparing.remove(self.element)
        except Failure as failure:
            self._fail(failure)
            return
        try:
            self.response = self.submitter.send(request, self.written)
        except OSError as error:
            self.problem = str(error) or type(error).__name__
            # A form that loads its file as it starts finds none the first time.
            first = isinstance(error, Missing) and processor.journal.changes is None
            self.expected = first and error_is_heard(self.document, self.element)
        if self.options.synchronous:
            self._conclude()
        else:
            processor.answers[self.element] = self._conclude

    # The request

    def _scope(self) -> Scope:
        return self.binding.enter(declare(self.document, self.model.scope, self.element, None))

    def _prepare(self) -> Request:
        for fault in content_faults(self.document, self.element):
            raise fault
        model = self._scope().model
        for name in REBUILD, RECALCULATE:
            if name in model.flags:
                self.processor.carry_out(name, model)
        scope, top = self._data()
        self.home = top.top()
        given = {
            name: Template(self.document, self.element, text)(scope, []).strip()
            for name in NAMES
            if (text := self.element.get(name)) is not None
        }
        self.options = options = Options(self.document, self.element, given)
        with suppress(Failure):  # so that even an error in the data can say where it was going
            self.address = self._address(scope)
        payload = self._select(scope, top)
        if options.validate and (invalid := list(islice(payload.invalid(), 6))):
            listed = ", ".join(map(path, invalid[:5])) + ", …" * (len(invalid) > 5)
            raise Failure("validation-error", f"the data is not valid at {listed}")
        self.address = self.address or self._address(scope)
        try:
            method, format = operation(self._text(self.element, "method", scope))
            entity, headers = self._serialize(payload, options.serialization or format, scope)
        except ValueError as error:
            raise Failure("resource-error", str(error)) from None
        url = self.address
        if method in ("GET", "DELETE"):
            if entity.body:
                query = escape(entity.body.decode("utf-8", "replace")).replace("#", "%23")
                joint = "?" if "?" not in url else "" if url.endswith("?") else options.separator
                url += joint + query
            entity = Entity(accepted(options), b"")
        combined = Headers({name: one_line(value) for name, value in entity.headers.items()})
        for name, values, how in headers:
            if name.lower() != "content-type":
                combined.combine(name, values, how)
            elif "Content-Type" not in entity.headers:  # or the serializer has used it
                combined.combine(name, values, "replace")
        return Request(method, url, combined, entity.body)

    def _data(self) -> tuple[Scope, Element]:
        """The element or root to send, and the context of the submission's expressions."""
        if (scope := self.binding.narrow(self._scope(), [])) is not None:
            if not self.binding.expressed and self.binding.context is None:
                return scope, scope.model.default
            node = self.binding.node(scope, []) if self.binding.expressed else scope.node
            if isinstance(node, Element):
                return scope.at(node), node
        raise Failure("no-data", "its binding selects no element")

    def _select(self, scope: Scope, top: Element) -> Payload:
        payload = Payload(scope.model, top, self.options.relevant)
        self.processor.budget.keep_nodes(len(payload.nodes))  # for the copy that is written out
        if not payload.nodes:
            raise Failure("no-data", f"{path(payload.top)} is not relevant")
        return payload

    def _text(self, element: Xml, name: str, scope: Scope) -> str:
        return _evaluate(text_of(self.document, self.processor.models, element, name), scope)

    def _address(self, scope: Scope) -> str:
        element, url = self.element, self.submitter.base
        source = text_of(self.document, self.processor.models, element, "resource")
        source = source or Caption(self.document, element, element.get("action", ""))
        if not (address := _evaluate(source, scope)):
            raise Failure("resource-error", "it has no address")
        self.written = address
        try:
            for outer in reversed([element, *element.iterancestors()]):
                url = resolve(url, outer.get(f"{{{XML}}}base", ""))
            return resolve(url, address)
        except ValueError:
            raise Failure("resource-error", f"{brief(address)} is not an address") from None

    def _serialize(
        self, payload: Payload, format: str, scope: Scope
    ) -> tuple[Entity, list[Header]]:
        if format == "none":
            return Entity({}, b""), list(self._headers(scope))
        processor, event = self.processor, "xforms-submit-serialize"
        body = Element("submission-body", "", None)
        processor.dispatch(event, self.element, None, {"submission-body": [body]})
        if event in self.document.listeners:  # which may have edited the data
            payload = self._select(*self._data())
        headers = list(self._headers(scope))
        type = {name.lower(): values[-1] for name, values, _ in headers}.get("content-type", "")
        serializer = Serializer(payload, self.options, processor.view.uploads, type)
        return serializer.serialize(format, string_value(body, [])), headers

    def _headers(self, scope: Scope) -> Iterator[Header]:
        document, models = self.document, self.processor.models
        for header in children(self.element, "header"):
            binding = Binding(document, models, header, many=True)
            if not (outer := binding.narrow(declare(document, scope, header, self.element), [])):
                continue
            nodes = binding.nodes(outer, []) if binding.expressed else [outer.node]
            sources: list[Content | Caption | None] = [
                Content(document, models, part, header) for part in children(header, "value")
            ] or [Caption(document, header, header.get("value", ""))]
            entries: dict[str, list[str]] = {}
            for position, node in enumerate(nodes, 1):
                self.processor.budget.keep_nodes(1)
                inner = outer.at(node, position, len(nodes))
                if name := self._text(header, "name", inner):
                    values = [one_line(_evaluate(source, inner)) for source in sources]
                    self.processor.budget.keep_text(sum(map(len, values)))
                    entries.setdefault(name, []).extend(values)
            for name, values in entries.items():
                if not re.fullmatch(TOKEN, name):
                    raise Failure("resource-error", f"{brief(name)} cannot be the name of a header")
                yield name, values, header.get("combine", "append")

    # The response

    def _conclude(self) -> None:
        processor, response, replace = self.processor, self.response, self.options.replace
        try:
            if response is None:
                raise Failure("resource-error", self.problem)
            processor.budget.keep_text(len(response.body))
            if not response.ok:
                raise Failure("resource-error", f"the answer was {response}")
            if response.body and replace == "instance":
                self._replace_element(document_in(response, self.tree))
            elif response.body and replace == "text":
                self._replace_text(text_in(response, self.tree))
        except Failure as failure:
            self._fail(failure)
            return
        if response.on_taken:
            self.submitter.note_taken(response.on_taken, True)
        if not processor.handling:
            processor.update()
        info = properties(self.address, response)
        processor.dispatch("xforms-submit-done", self.element, None, info)
        if response.body and replace == "all":
            for model in processor.models:
                if model is not None:
                    processor.dispatch("xforms-model-destruct", model, bubbles=False)
            processor.journal.write(self.submitter.replaced, response)

    def _target(self) -> tuple[Scope, Node]:
        scope, root = self._scope(), self.home
        if self.options.instance is not None:
            root = next(r for r, e in self.model.instances.items() if e is self.options.instance)
            scope = declare(self.document, self.model.scope, self.element, None).at(root.element)
        if (reference := self.document.attribute(self.element, "targetref", "first")) is not None:
            target: Node | None = reference(scope)
        else:
            target = root.element if isinstance(root, Root) else None
        if target is None:
            raise Failure("target-error", "'targetref' selects nothing")
        return scope, target

    def _replace_text(self, text: str) -> None:
        scope, target = self._target()
        if scope.model.readonly(target, []):
            raise Failure("target-error", f"{path(target)} is read-only")
        if target.group(ELEMENTS).nodes:
            raise Failure("target-error", f"{path(target)} has child elements, so takes no text")
        self.processor.write(scope.model, target, text)

    def _replace_element(self, document: Root) -> None:
        element = document.element
        (scope, target), processor, tree = self._target(), self.processor, self.tree
        if target.kind != "element" or (parent := target.parent) is None:
            raise Failure("target-error", f"{path(target)} is not an element")
        if scope.model.sealed(parent, []):
            raise Failure("target-error", f"{path(parent)} is read-only")
        limits = processor.budget.limits
        freed = measure(target) if isinstance(parent, Root) else 0
        if tree.size - freed + measure(document) > limits.nodes:
            reason = limits.exceeded("nodes", "the response has too many nodes")
            raise Failure("resource-error", reason.message)
        processor.handling += 1  # one action, with no update between its two events
        if isinstance(parent, Root):
            for note in [node for node in parent.children if node is not target]:
                tree.delete(note)
            tree.replace_element(parent, element)
            for index, node in enumerate(document.children):
                if node is not element:
                    tree.insert(parent, index, node)
        else:
            # Put in first, or the texts on either side of the target would be joined.
            tree.insert(parent, parent.group(CHILDREN).find(target), element)
            tree.delete(target)
            info = {"deleted-nodes": [target], "delete-location": float("nan")}
            processor.announce_edit("xforms-delete", parent, info)
        processor.announce_edit("xforms-insert", parent, {"inserted-nodes": [element]}, [element])
        processor.handling -= 1

    def _fail(self, failure: Failure) -> None:
        element, id = self.element, self.element.get("id")
        if not (self.expected or only_validates(self.document, element)):
            name = brief(id) if id else f"on line {line_of(element)}"
            notice = f"the submission {name} failed ({failure.type}): {one_line(failure.reason)}"
            self.submitter.notices.append(hide_passwords(notice))
        info = properties(self.address, self.response)
        info |= {"error-type": failure.type, "response-body": error_body(self.response, self.tree)}
        self.processor.dispatch("xforms-submit-error", element, None, info)


def _evaluate(source: Content | Caption | None, scope: Scope) -> str:
    return flatten(source.markup(scope, []).runs).strip() if source else ""
