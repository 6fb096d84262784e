"""What the types of terms decide: conversions, comparisons, and the kinds of predicate."""

from __future__ import annotations

from ..errors import XPathError
from .terms import LOCAL, NOTHING, ORDERED, PLACE, SINGLE, TRUTH, Term, conjunction, constant

ATOMIC = ("boolean", "number", "string")
ITEM_TYPES = {"numbers": "number", "strings": "string", "items": "any"}  # by type of sequence
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
VALUE_COMPARISONS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
FIRST = constant(1.0)  # the position that a conversion picks, as opposed to a written `[1]`
# What a declared type converts a value to. Dates are strings. Any other type converts nothing.
_DECLARED = {
    **dict.fromkeys(
        """numeric number double float decimal integer long int short byte nonNegativeInteger
        positiveInteger nonPositiveInteger negativeInteger unsignedLong unsignedInt unsignedShort
        unsignedByte""".split(),
        "number",
    ),
    **dict.fromkeys(
        """string normalizedString token language Name NCName NMTOKEN ID IDREF ENTITY anyURI
        untypedAtomic date dateTime time""".split(),
        "string",
    ),
    "boolean": "boolean",
}


def convert(term: Term, type: str) -> Term:
    """`term` as `type`, which may also be "list" (an ordered node-set), "first" or "any".

    As a "list", a sequence of nodes keeps its order. As "items", any term gives a list.
    """
    if type == term.type:
        return term
    if type == "any":
        return convert(term, "list") if term.type == "nodes" else term
    if type == "items":
        if term.type in ATOMIC:
            return sequence([term], term.at)
        return (
            Term("items", "items", (term,), at=term.at)
            if term.type == "any"
            else convert(term, "any")
        )
    if type == "numbers" or (type == "strings" and term.type != "nodes"):
        return Term("texts", type, (convert(term, "any"),), at=term.at, uses={"values"})
    if type in ("nodes", "list", "first", "strings"):
        return _convert_nodes(term, type)
    if type == "boolean" and term.op == "compare_values":
        return _as_test(term)
    if term.type == "nodes" and type == "number":
        term = convert(term, "string")
    elif term.type == "nodes" and type == "string":
        term = convert(term, "first")
    uses = NOTHING if term.type in ATOMIC else {"values"}
    if (
        type == "boolean"
        and term.type not in (*ATOMIC, "nodes")
        and not term.shape & {"item", "truth"}
    ):
        uses = {"values", "unsafe"}  # several values are neither true nor false
    return Term(type, type, (term,), at=term.at, uses=uses)


def _convert_nodes(term: Term, type: str) -> Term:
    if term.type not in (*ATOMIC, "nodes"):
        if type == "first" or "item" in term.shape:
            term = Term("node", "nodes", (term,), at=term.at, uses={"unsafe"}, shape=SINGLE)
        else:
            shape = ORDERED if type == "list" else NOTHING
            term = Term("nodes", "nodes", (term,), at=term.at, uses={"unsafe"}, shape=shape)
    elif term.type != "nodes":
        hint = "; choose() gives nodes, where if() gives a string" * (term.op == "choose")
        raise XPathError(f"a node-set is needed here, not a {term.type}{hint}", term.at)
    if type == "nodes" or (type == "first" and term.single):
        return term
    if "ordered" not in term.shape:
        term = Term("sort", "nodes", (term,), at=term.at, shape=term.shape | ORDERED)
    if type == "first":
        return Term("pick", "nodes", (term, FIRST), at=term.at, shape=term.shape | SINGLE)
    if term.single:
        term = Term("list", "nodes", (term,), at=term.at, shape=term.shape - {"single"})
    if type == "strings":
        return Term("strings", "strings", (term,), at=term.at, uses={"values"})
    return term


def as_declared(term: Term, declared: str) -> Term:
    """`term` as a type such as "xs:integer", or each of its items for one such as "xs:string*"."""
    name = "".join(declared.split()).rpartition(":")[2]
    if (type := _DECLARED.get(name.rstrip("?*+"))) is None:
        return term
    each = name[-1] in "?*+" and term.type not in ATOMIC
    if type == "boolean" and term.type not in ("boolean", "number"):
        args, gives = (convert(term, "items"),), "items" if each else type
        return Term("call", gives, args, type + "s" * each + " of", term.at, {"values"})
    term = convert(term, type + "s" * each)
    kind = {"decimal": "decimal", "double": "double", "float": "double"}.get(name.rstrip("?*+"))
    if kind is None or (kind == "double" and not _may_be_decimal(term)):
        return term
    return Term("call", term.type, (term,), kind + "s" * each + " of", term.at)


def _may_be_decimal(number: Term) -> bool:
    if number.op in ("number", "texts"):
        return number.args[0].type not in ("nodes", "string", "strings", "boolean")
    if number.op in ("arithmetic", "negate"):
        return any(map(_may_be_decimal, number.args))
    return number.op not in ("constant", "count", "length", "position", "size")


def is_empty(term: Term) -> bool:
    return term.op == "sequence" and not term.args


def sequence_type(parts: list[Term]) -> str:
    """The type of a sequence of the items of these terms."""
    types = {part.type.removesuffix("s") + "s" for part in parts if not is_empty(part)}
    return types.pop() if types in ({"numbers"}, {"strings"}) else "items"


def sequence(parts: list[Term], at: int) -> Term:
    return Term("sequence", sequence_type(parts), tuple(convert(p, "any") for p in parts), at=at)


def choice(conditions: list[Term], branches: list[Term], at: int) -> Term:
    """The branch of the first condition that holds, or else the last branch."""
    types = {branch.type for branch in branches if not is_empty(branch)}
    type = branches[0].type if all(b.type == branches[0].type for b in branches) else "any"
    if types == {"nodes"} or (types <= {*ITEM_TYPES} and len(types) == 1):
        type = types.pop()  # the empty sequence is one of these too
    wanted = "list" if type == "nodes" else type
    args = [convert(condition, "boolean") for condition in conditions]
    args += [branch if is_empty(branch) else convert(branch, wanted) for branch in branches]
    shape = LOCAL.intersection(*(branch.shape for branch in branches)) | ORDERED
    return Term("choose", type, tuple(args), at=at, shape=shape)


def as_predicate(term: Term) -> Term:
    """A boolean, unless it might be a position."""
    if term.type in ("numbers", "items"):
        return Term("same", "any", (term,), at=term.at)
    maybe_number = term.type == "number" or (term.type == "any" and "truth" not in term.shape)
    return term if maybe_number else convert(term, "boolean")


def positional(predicate: Term) -> bool:
    return predicate.type != "boolean" or bool(predicate.uses & (PLACE | {"random"}))


def filtered(nodes: Term, predicate: Term) -> Term:
    if not positional(predicate):
        return Term("where", "nodes", (nodes, predicate), at=nodes.at, shape=nodes.shape)
    shape = nodes.shape | ORDERED
    if predicate.type == "number" and not predicate.uses & {"node", "position", "random"}:
        shape |= SINGLE
    if nodes.op != "reverse":
        nodes = convert(nodes, "list")
    return Term("pick", "nodes", (nodes, predicate), at=nodes.at, shape=shape)


def comparison(op: str, left: Term, right: Term, at: int) -> Term:
    if op != "!=" and "position" in (left.op, right.op):  # one node is as good as its number
        left, right = (convert(t, "number") if t.single else t for t in (left, right))
    if (right.type == "nodes" and left.type != "nodes") or right.op == "position":
        op, left, right = MIRRORED[op], right, left
    types, equality = {left.type, right.type}, op in ("=", "!=")
    if op == "=" and types & {"strings", "numbers"} and not types & {"any", "items", "boolean"}:
        if "numbers" in types:
            left, right = (convert(t, "number") if t.type == "string" else t for t in (left, right))
        return Term("among", "boolean", (left, right), op, at, {"values"})
    if types & {"any", *ITEM_TYPES}:
        sides = convert(left, "any"), convert(right, "any")
        return Term("compare_any", "boolean", sides, op, at, {"values"})
    if types == {"nodes"}:
        return Term("compare_nodes", "boolean", (left, right), op, at, {"values"})
    if left.type == "nodes" and right.type != "boolean":
        right = right if equality else convert(right, "number")
        return Term("some", "boolean", (left, right), op, at, {"values"})
    if left.type == "nodes":
        left = convert(left, "boolean")
    type = next(t for t in ("boolean", "number", "string") if t in types) if equality else "number"
    return Term("compare", "boolean", (convert(left, type), convert(right, type)), op, at)


def value_comparison(op: str, left: Term, right: Term, at: int) -> Term:
    """`eq` and its kin. A node counts as whatever it is compared with, and else as a string."""
    if left.type == right.type and left.type in ATOMIC:
        if left.type == "number":
            return comparison(op, left, right, at)
        return Term("compare", "boolean", (left, right), op, at)
    sides = convert(left, "any"), convert(right, "any")
    return Term("compare_values", "any", sides, op, at, {"values", "unsafe"}, TRUTH)


def _as_test(term: Term) -> Term:
    """A value comparison as a boolean. Where it can, it becomes a general one, for the indexes."""
    strict = Term("boolean", "boolean", (term,), at=term.at)
    sides = [side.args[0] if side.op in ("list", "sort") else side for side in term.args]
    types = {side.type for side in sides}
    if "nodes" not in types or not types <= {"nodes", "number", "string"}:
        return strict
    general = comparison(term.value, sides[0], sides[1], term.at)
    if all(side.single or side.type != "nodes" for side in sides):
        return general if "number" in types or term.value in ("=", "!=") else strict
    return conjunction([general, strict]) if term.value == "=" and term.small else strict
