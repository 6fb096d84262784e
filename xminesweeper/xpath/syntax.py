"""The XPath 1.0 grammar, and the syntax tree that it gives."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from ..errors import FormError

NCNAME = r"[^\W\d][\w.\-\u00b7\u0300-\u036f\u0900-\u0e7f\u203f\u2040]*"

# The lexer is contextual: it offers an operator only where one can stand, which is how XPath
# tells `div` and `*` as operators from `div` and `*` as name tests.
GRAMMAR = r"""
?expr:       conjunction | expr OR conjunction        -> binary
?conjunction: equality   | conjunction AND equality   -> binary
?equality:   relation    | equality EQUALS relation   -> binary
?relation:   sum         | relation COMPARES sum      -> binary
?sum:        product     | sum (PLUS | MINUS) product -> binary
?product:    unary       | product TIMES unary        -> binary
?unary:      union       | MINUS unary                -> negate
?union:      path        | union BAR path             -> binary
?path:       steps | filter
           | SLASH                                    -> root
?steps:      step                                     -> relative
           | (SLASH | SLASHES) step                   -> absolute
           | steps (SLASH | SLASHES) step             -> follow
           | filter (SLASH | SLASHES) step            -> follow
?step:       tested
           | DOTS                                     -> dots
?tested:     test                                     -> child
           | AXIS test                                -> axis
           | tested "[" expr "]"                      -> predicate
?test:       NAME                                     -> name
           | KIND "(" LITERAL? ")"                    -> kind
?filter:     "(" expr ")"
           | (VARIABLE | LITERAL | NUMBER)            -> atom
           | FUNCTION "(" (expr ("," expr)*)? ")"     -> call
           | filter "[" expr "]"                      -> filtered

AXIS.4:     /@|NCNAME\s*::/
KIND.3:     /(node|text|comment|processing-instruction)(?=\s*\()/
FUNCTION.2: /NCNAME(:NCNAME)?(?=\s*\()/
NAME.1:     /\*|NCNAME(:(\*|NCNAME))?/
NUMBER.1:   /[0-9]+(\.[0-9]*)?|\.[0-9]+/
VARIABLE:   /\$NCNAME(:NCNAME)?/
LITERAL:    /"[^"]*"|'[^']*'/
OR:         /or(?![^\W\d])/
AND:        /and(?![^\W\d])/
TIMES:      /\*|(div|mod)(?![^\W\d])/
EQUALS:     /!?=/
COMPARES:   /[<>]=?/
DOTS:       /\.\.?/
SLASHES:    "//"
SLASH:      "/"
PLUS:       "+"
MINUS:      "-"
BAR:        "|"
%ignore /[ \t\r\n]+/
""".replace("NCNAME", NCNAME)

_LOGICAL = ("OR", "AND", "EQUALS", "COMPARES")


class XPathError(FormError):
    """A fault at offset `at` of an expression."""

    def __init__(self, message: str, at: int | None = None, event: str | None = None) -> None:
        super().__init__(message, event=event)
        self.at = at


class Syntax(NamedTuple):
    op: str
    value: Any
    args: tuple[Syntax, ...]
    at: int


class _Builder:
    """One method for each alias in the grammar."""

    def __getattr__(self, alias: str) -> Callable[[list[Any]], Any]:
        build = object.__getattribute__(self, "_" + alias)
        return lambda parts: build(*parts)

    def _binary(self, left: Syntax, op: Any, right: Syntax) -> Syntax:
        if op == left.op and op in ("or", "and", "|"):
            return Syntax(left.op, None, (*left.args, right), left.at)
        return Syntax(str(op), None, (left, right), op.start_pos)

    def _negate(self, op: Any, operand: Syntax) -> Syntax:
        return Syntax("negate", None, (operand,), op.start_pos)

    def _root(self, slash: Any) -> Syntax:
        return Syntax("root", None, (), slash.start_pos)

    def _relative(self, step: Syntax) -> Syntax:
        return step._replace(args=(Syntax("context", None, (), step.at), *step.args))

    def _absolute(self, slash: Any, step: Syntax) -> Syntax:
        return self._follow(self._root(slash), slash, step)

    def _follow(self, start: Syntax, slash: Any, step: Syntax) -> Syntax:
        if slash == "//":
            start = Syntax("step", ("descendant-or-self", "node", None), (start,), slash.start_pos)
        return step._replace(args=(start, *step.args))

    def _dots(self, dots: Any) -> Syntax:
        return Syntax(
            "step", ("self" if dots == "." else "parent", "node", None), (), dots.start_pos
        )

    def _child(self, test: Syntax) -> Syntax:
        return Syntax("step", ("child", test.op, test.value), (), test.at)

    def _axis(self, axis: Any, test: Syntax) -> Syntax:
        name = "attribute" if axis == "@" else axis[:-2].strip()
        return Syntax("step", (name, test.op, test.value), (), axis.start_pos)

    def _predicate(self, step: Syntax, predicate: Syntax) -> Syntax:
        return step._replace(args=(*step.args, predicate))

    def _name(self, name: Any) -> Syntax:
        return Syntax("name", str(name), (), name.start_pos)

    def _kind(self, kind: Any, target: Any = None) -> Syntax:
        if target is not None and kind != "processing-instruction":
            raise XPathError(f"{kind}() takes no argument", target.start_pos)
        return Syntax(str(kind), target and target[1:-1], (), kind.start_pos)

    def _atom(self, token: Any) -> Syntax:
        if token.type == "VARIABLE":
            return Syntax("variable", token[1:], (), token.start_pos)
        value = float(token) if token.type == "NUMBER" else token[1:-1]
        return Syntax("constant", value, (), token.start_pos)

    def _call(self, name: Any, *args: Syntax) -> Syntax:
        return Syntax("call", str(name), args, name.start_pos)

    def _filtered(self, nodes: Syntax, predicate: Syntax) -> Syntax:
        return Syntax("filter", None, (nodes, predicate), nodes.at)


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(GRAMMAR, start="expr", parser="lalr", transformer=_Builder())


@lru_cache(maxsize=4000)
def parse(text: str) -> Syntax:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text)  # type: ignore[no-any-return]
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise XPathError(_unfinished(text), len(text.rstrip())) from None
        at = error.pos_in_stream or 0
        raise XPathError(_unexpected(text, at, str(token or text[at])), at) from None


def operands(text: str) -> list[str]:
    """The text of the outermost operands of the comparisons, `and` and `or` in a test."""
    tokens = list(_parser().parse_interactive(text).iter_parse())
    depths = [*accumulate({"(": 1, "[": 1, ")": -1, "]": -1}.get(token, 0) for token in tokens)]
    cuts = [t for t, depth in zip(tokens, depths, strict=True) if not depth and t.type in _LOGICAL]
    if cuts:
        edges = [0, *(edge for cut in cuts for edge in (cut.start_pos, cut.end_pos)), len(text)]
        return [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    opening = 1 if tokens[0] in ("not", "boolean") else 0
    if tokens[-1] == ")" and tokens[opening] == "(" and all(depths[opening:-1]):
        return operands(text[tokens[opening].end_pos : tokens[-1].start_pos])
    return [text.strip()]


def _unfinished(text: str) -> str:
    for opening, closing in ("[]", "()"):
        if text.count(opening) > text.count(closing):
            return f"bad XPath: a '{closing}' is missing"
    return "bad XPath: the expression " + ("ends too soon" if text.strip() else "is empty")


def _unexpected(text: str, at: int, found: str) -> str:
    if found in ("'", '"'):
        return "bad XPath: this string has no closing quote"
    hint = ""
    if found in "‘’“”":
        hint = "; strings take straight quotes"
    for typed, meant in (("==", "="), ("&&", "and"), ("||", "or"), ("<>", "!="), ("%", "mod")):
        if text.startswith(typed, at) or (at and text.startswith(typed, at - 1)):
            hint = f"; did you mean '{meant}'?"
    return f"bad XPath: unexpected {found[:30]!r}{hint}"
