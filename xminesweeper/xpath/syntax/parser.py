"""The XPath grammar, and the syntax tree that it gives."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from ..errors import XPathError
from . import unsupported

_MARKS = r"\u0300-\u036f\u0900-\u0e7f\u203f\u2040"  # which a name may hold, and `\w` does not
NCNAME = rf"[^\W\d][\w.\-\u00b7{_MARKS}]*"

# The lexer is contextual: it offers an operator only where one can stand, which is how XPath
# tells `div` and `*` as operators from `div` and `*` as name tests.
# Binary operators are one flat rule, and `_PRECEDENCE` groups them: a rule for each level would
# take longer to build, at every start.
GRAMMAR = r"""
?expr:      single | single ("," single)+                -> sequence
?single:    operation
          | BINDER clauses RETURN single                -> bind
          | call _THEN single _ELSE single               -> conditional
clauses:    VARIABLE BINDS single ("," clauses)?
?operation: operand (OPERATOR operand)*
?operand:   arrow | arrow CASTABLE                       -> castable
?arrow:     unary | arrow _ARROW call
?unary:     map | SIGN unary                             -> sign
?map:       path | map BANG path                         -> binary
?path:      steps
          | SLASH                                        -> root
?steps:     filter
          | step                                         -> relative
          | SLASH next                                   -> absolute
          | steps SLASH next                             -> follow
?next:      step
          | filter                                       -> general
?step:      test                                         -> child
          | AXIS test                                    -> axis
          | DOTS                                         -> dots
          | step "[" expr "]"                            -> predicate
?test:      NAME                                         -> name
          | KIND "(" LITERAL? ")"                        -> kind
?filter:    call | "(" expr ")"
          | EMPTY                                        -> atom
          | (VARIABLE | LITERAL | NUMBER)                -> atom
          | SIGNATURE expr "}"                           -> function
          | filter "[" expr "]"                          -> filtered
call:       FUNCTION "(" (single ("," single)*)? ")"

AXIS.4:      /@|NCNAME\s*::/
SIGNATURE.3: /function\s*\((?=\s*[$)])[^{}'"\[]*\{/
BINDER.3:    /(for|let|some|every)(?=\s*\$)/
KIND.3:      /(node|text|comment|processing-instruction)(?=\s*\()/
FUNCTION.2:  /NCNAME(:NCNAME)?(?=\s*\()/
NAME.1:      /\*|NCNAME(:(\*|NCNAME))?/
NUMBER.1:    /([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?/
EMPTY.1:     /\(\s*\)/
VARIABLE:    /\$NCNAME(:NCNAME)?/
LITERAL:     /("[^"]*")+|('[^']*')+/
OPERATOR:    /!=|=(?!>)|<<|>>|[<>]=?|\|\|?|[-+*]|(WORDS)(?![^\W\d])/
CASTABLE:    /castable\s+as\s+NCNAME(:NCNAME)?(\s*\?)?/
BINDS:       /:=|in(?![^\W\d])/
RETURN:      /(return|satisfies)(?![^\W\d])/
_THEN:       /then(?![^\W\d])/
_ELSE:       /else(?![^\W\d])/
_ARROW:      "=>"
BANG:        /!(?!=)/
SIGN:        /[-+]/
DOTS:        /\.\.?/
SLASH:       /\/\/?/
%ignore /[ \t\r\n]+/
"""
_LEVELS = (
    "or",
    "and",
    "= != eq ne is << >>",
    "< <= > >= lt le gt ge",
    "||",
    "to",
    "+ -",
    "* div idiv mod",
    "| union",
    "intersect except",
)
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1, "}": -1}
_TYPE = r"(?:\s+as\s+([\w:-]+(?:\([^()]*\))?[?*+]?))?"
_PARAMETER = rf"\s*\$({NCNAME}(?::{NCNAME})?){_TYPE}\s*"


class Syntax(NamedTuple):
    """A long chain is one node, so that it does not count as deep.

    "arithmetic" applies the operators in its value from left to right. An "if" has the condition
    of each `else if` too, and then all the branches.
    """

    op: str
    value: Any
    args: tuple[Syntax, ...]
    at: int


class _Builder:
    """One method for each alias in the grammar."""

    def __getattr__(self, alias: str) -> Callable[[list[Any]], Any]:
        build = object.__getattribute__(self, "_" + alias)
        return lambda parts: build(*parts)

    def _sequence(self, *items: Syntax) -> Syntax:
        return Syntax("sequence", None, items, items[0].at)

    def _clauses(self, name: Any, binds: Any, value: Syntax, rest: Any = ()) -> Any:
        return name, binds, value, rest

    def _bind(self, binder: Any, clauses: Any, end: Any, body: Syntax) -> Syntax:
        """Each variable gets an operation of its own."""
        listed = []
        while clauses:
            name, binds, value, clauses = clauses
            _expect(binds, ":=" if binder == "let" else "in", binder)
            listed.append((name[1:], value))
        _expect(end, "return" if binder in ("for", "let") else "satisfies", binder)
        for name, value in reversed(listed):
            body = Syntax(str(binder), name, (value, body), binder.start_pos)
        return body

    def _conditional(self, call: Syntax, one: Syntax, other: Syntax) -> Syntax:
        """Until `then`, it looks like a call of the if() of XForms."""
        if call.value != "if" or not call.args:
            raise XPathError("bad XPath: 'then' belongs after 'if (condition)'", call.at)
        condition = self._sequence(*call.args) if call.args[1:] else call.args[0]
        rest = other.args if other.op == "if" else (other,)
        tests, branches = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        return Syntax("if", None, (condition, *tests, one, *branches), call.at)

    def _operation(self, first: Syntax, *rest: Any) -> Syntax:
        operands, waiting = [first], list[Any]()
        for op, operand in (*zip(rest[::2], rest[1::2], strict=True), (None, first)):
            while waiting and _PRECEDENCE[waiting[-1]] >= _PRECEDENCE.get(op or "", -1):
                operands[-2:] = [self._binary(operands[-2], waiting.pop(), operands[-1])]
            waiting.append(op)
            operands.append(operand)
        return operands[0]

    def _binary(self, left: Syntax, token: Any, right: Syntax) -> Syntax:
        op = "|" if token == "union" else str(token)
        if op == "|" and left.op == "negate":  # as in XPath 1.0, -a | b is -(a | b)
            return left._replace(args=(self._binary(left.args[0], token, right),))
        if op == left.op and op in ("or", "and", "|", "||"):
            return Syntax(op, None, (*left.args, right), left.at)
        if op not in ("+", "-", "*", "div", "mod"):
            return Syntax(op, None, (left, right), token.start_pos)
        operators, args = (left.value, left.args) if left.op == "arithmetic" else ((), (left,))
        return Syntax("arithmetic", (*operators, op), (*args, right), token.start_pos)

    def _arrow(self, first: Syntax, call: Syntax) -> Syntax:
        return call._replace(args=(first, *call.args))

    def _castable(self, operand: Syntax, words: Any) -> Syntax:
        name = words.split()[2].rstrip("?")
        at = words.start_pos + words.rindex(name)
        return Syntax("castable", (name, words.endswith("?")), (operand,), at)

    def _sign(self, op: Any, operand: Syntax) -> Syntax:
        return Syntax("negate" if op == "-" else "plus", None, (operand,), op.start_pos)

    def _root(self, slash: Any) -> Syntax:
        if slash == "//":
            raise XPathError("bad XPath: a step is missing after '//'", slash.end_pos)
        return Syntax("root", None, (), slash.start_pos)

    def _general(self, step: Syntax) -> Syntax:
        return Syntax("path", None, (step,), step.at)

    def _function(self, signature: Any, body: Syntax) -> Syntax:
        at = signature.start_pos
        found = re.fullmatch(rf"function\s*\(((?:[^()]|\([^()]*\))*)\){_TYPE}\s*\{{", signature)
        listed = found[1].split(",") if found and found[1].strip() else []
        parameters = [re.fullmatch(_PARAMETER, parameter) for parameter in listed]
        if not found or not all(parameters):
            raise XPathError("bad XPath: a function looks like function($a, $b) {$a + $b}", at)
        typed = tuple((parameter[1], parameter[2] or "") for parameter in parameters if parameter)
        return Syntax("function", (typed, found[2] or ""), (body,), at)

    def _relative(self, step: Syntax) -> Syntax:
        return step._replace(args=(Syntax("context", None, (), step.at), *step.args))

    def _absolute(self, slash: Any, step: Syntax) -> Syntax:
        return self._follow(Syntax("root", None, (), slash.start_pos), slash, step)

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
        if token.type == "EMPTY":
            return Syntax("sequence", None, (), token.start_pos)
        quote = token[0]
        value = float(token) if token.type == "NUMBER" else token[1:-1].replace(quote * 2, quote)
        return Syntax("constant", value, (), token.start_pos)

    def _call(self, name: Any, *args: Syntax) -> Syntax:
        return Syntax("call", str(name), args, name.start_pos)

    def _filtered(self, nodes: Syntax, predicate: Syntax) -> Syntax:
        return Syntax("filter", None, (nodes, predicate), nodes.at)


def _expect(token: Any, word: str, binder: str) -> None:
    if token != word:
        raise XPathError(f"bad XPath: '{binder}' takes '{word}', not '{token}'", token.start_pos)


def _without_comments(text: str) -> str:
    """Comments nest, so no token can match one. They become spaces, which keeps every offset."""
    if "(:" not in text:
        return text
    outside, inside = re.compile(r"""\(:|"[^"]*"|'[^']*'"""), re.compile(r"\(:|:\)")
    kept, at, depth, start = list(text), 0, 0, 0
    while found := (inside if depth else outside).search(text, at):
        at, start = found.end(), start if depth else found.start()
        depth += {"(:": 1, ":)": -1}.get(found[0], 0)
        if found[0] == ":)" and not depth:
            kept[start:at] = " " * (at - start)
    if depth:
        raise XPathError("bad XPath: this comment has no closing ':)'", start)
    return "".join(kept)


@cache
def _parser() -> Any:
    from lark import Lark

    words = "|".join(filter(str.isalpha, _PRECEDENCE))
    grammar = GRAMMAR.replace("NCNAME", NCNAME).replace("WORDS", words)
    return Lark(grammar, start="expr", parser="lalr", transformer=_Builder())


@lru_cache(maxsize=4000)
def parse(text: str) -> Syntax:
    from lark import UnexpectedInput

    text = _without_comments(text)
    try:
        return _parser().parse(text)  # type: ignore[no-any-return]
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise XPathError(_unfinished(text), len(text.rstrip())) from None
        at = error.pos_in_stream or 0
        message = unsupported.syntax_message(text, at)
        raise XPathError(message or _unexpected(text, at, str(token or text[at])), at) from None


def operands(text: str) -> list[str]:
    """The text of the outermost operands of the comparisons, `and` and `or` in a test."""
    text = _without_comments(text)
    tokens = list(_parser().parse_interactive(text).iter_parse())
    steps = (1 if t.type == "SIGNATURE" else _NESTING.get(t, 0) for t in tokens)
    depths = [*accumulate(steps)]
    outermost = [token for token, depth in zip(tokens, depths, strict=True) if not depth]
    if any(token.type in ("BINDER", "_THEN", "COMMA") for token in outermost):
        return [text.strip()]
    cuts = [t for t in outermost if t.type == "OPERATOR" and _PRECEDENCE[t] < _PRECEDENCE["||"]]
    if cuts:
        edges = [0, *(edge for cut in cuts for edge in (cut.start_pos, cut.end_pos)), len(text)]
        return [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    opening = 1 if tokens[0] in ("not", "boolean") else 0
    if tokens[-1] == ")" and tokens[opening] == "(" and all(depths[opening:-1]):
        return operands(text[tokens[opening].end_pos : tokens[-1].start_pos])
    return [text.strip()]


def _unfinished(text: str) -> str:
    for opening, closing in ("[]", "()", "{}"):
        if text.count(opening) > text.count(closing):
            return f"bad XPath: a '{closing}' is missing"
    if len(re.findall(r"\bthen\b", text)) > len(re.findall(r"\belse\b", text)):
        return "bad XPath: an 'else' is missing; write 'else ()' for nothing"
    return "bad XPath: the expression " + ("ends too soon" if text.strip() else "is empty")


def _unexpected(text: str, at: int, found: str) -> str:
    if found in ("'", '"'):
        return "bad XPath: this string has no closing quote"
    hint = ""
    if found in "‘’“”":
        hint = "; strings take straight quotes"
    if re.match(r"castable\b", text[at:]):
        hint = "; a test of a type looks like '. castable as xs:decimal'"
    elif found == "then" or (
        found[0] == "$" and re.search(r"\b(for|let|some|every)\s*$", text[:at])
    ):
        hint = "; as an operand, an 'if', 'for', 'let', 'some' or 'every' needs parentheses"
    elif found in ("for", "let", "some", "every"):
        hint = "; put 'return' before it, or parentheses around it"
    elif found in ("where", "order", "at") and re.search(r"\bfor\s*\$", text[:at]):
        hint = "; that is XQuery, and in XPath 'for' has only 'in' and 'return'"
    elif re.search(r"\bif\s+$", text[:at]):
        hint = "; the condition of 'if' needs parentheses"
    for typed, meant in (("==", "="), ("&&", "and"), ("<>", "!="), ("%", "mod")):
        if text.startswith(typed, at) or (at and text.startswith(typed, at - 1)):
            hint = f"; did you mean '{meant}'?"
    return f"bad XPath: unexpected {found[:30]!r}{hint}"
