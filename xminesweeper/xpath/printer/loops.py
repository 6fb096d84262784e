"""The part of the generator that writes sequences, and loops over them.

A sequence is a list, which is never changed once it is made. A value of type "any" is a list or
a bare item. Where a type is not known, the code tries for a number before it calls anything.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..resolve.coercion import ATOMIC, convert
from ..resolve.terms import Term
from .nodesets import OPERATORS, NodeSets
from .writer import Focus


class Loops(NodeSets):
    @contextmanager
    def _turns(self, term: Term, items: str, focus: Focus) -> Iterator[str]:
        """Run a block for each item, with the variables that the term's last argument uses."""
        body, (key, *place) = term.args[-1], term.value[: 1 if term.op == "fold" else 3]
        item, bound = self.name(), {}
        with self.block(f"if {items}"):
            self._hoist(body, focus)
            header = f"for {item} in {items}"
            if place and (body.uses & {*place} or (term.op == "sift" and body.type != "boolean")):
                bound = {place[0]: self.name(), place[1]: self.let(f"float(len({items}))")}
                header = f"for {item}, {bound[place[0]]} in zip({items}, count(1.0))"
            with self.loop(header), self.binding({key: item, **bound}):
                yield item

    def _length_check(self, items: str) -> None:
        self.emit(f"if len({items}) > SHORT: check_items(S, {items})")

    def _spread(self, term: Term, focus: Focus) -> str:
        """A term's items, as they are written in a list display."""
        code = self.value(term, focus)
        if term.type == "string":
            self.emit(f"if len({code}) > LONG_TEXT: S.model.budget.keep_value({code})")
        elif term.type == "any":
            return f"*({code} if type({code}) is list else one_item(S, {code}))"
        return code if term.type in ATOMIC else "*" + code

    def _sequence(self, term: Term, focus: Focus) -> str:
        parts = [self._spread(arg, focus) for arg in term.args]
        if lists := [part[1:] for part in parts if part[0] == "*"]:
            self.costly = True
            if len(lists) > 4:  # enough of them could fill the memory before they were counted
                self.emit(f"check_size(S, sum(map(len, ({', '.join(lists)}))))")
        result = self.let(f"[{', '.join(parts)}]")
        if lists:
            self._length_check(result)
        return result

    def _items(self, term: Term, focus: Focus) -> str:
        value = self.value(term.args[0], focus)
        return f"{value} if type({value}) is list else [{value}]"

    def _texts(self, term: Term, focus: Focus) -> str:
        self.costly = True
        return f"to_{term.type}({self.value(term.args[0], focus)}, R)"

    def _node(self, term: Term, focus: Focus) -> str:
        value = self.value(term.args[0], focus)
        return f"{value} if isinstance({value}, Node) else first_node({value})"

    def _nearest(self, term: Term, focus: Focus) -> str:
        item, outer = self.values(term, focus)
        return f"{item} if isinstance({item}, Node) else {outer}"

    def _atom(self, term: Term, focus: Focus) -> str:
        return f"{self.value(term.args[0], focus)}.item"

    def _focus(self, term: Term, focus: Focus) -> str:
        return self.value(term.args[1], Focus(self.value(term.args[0], focus), "1.0", "1.0"))

    def _length(self, term: Term, focus: Focus) -> str:
        return f"float(len({self.value(term.args[0], focus)}))"

    def _for(self, term: Term, focus: Focus) -> str:
        items, result, body = self.value(term.args[0], focus), self.let("[]"), term.args[1]
        with self._turns(term, items, focus):
            part = self._spread(body, focus)
            if part[0] == "*":
                self.emit(f"{result} += {part[1:]}")
                self.emit(f"if len({result}) > SHORT: check_size(S, len({result}))")
            else:
                self.emit(f"{result}.append({part})")
        self._length_check(result)
        return result

    def _sift(self, term: Term, focus: Focus) -> str:
        items, result, test = self.value(term.args[0], focus), self.let("[]"), term.args[1]
        with self._turns(term, items, focus) as item:
            code = self.value(test, focus)
            if test.type != "boolean":
                code = f"passes({code}, {self.locals[term.value[1]]}, R)"
            self.emit(f"if {code}: {result}.append({item})")
        return result

    def _item(self, term: Term, focus: Focus) -> str:
        """A predicate that is the same for every item, and most likely a position."""
        items, result = self.value(term.args[0], focus), self.name()
        with self.block(f"if {items}"):
            size = term.value[2]
            sized = {size: self.let(f"float(len({items}))")} if size in term.args[1].uses else {}
            with self.binding(sized):
                at = self.value(term.args[1], focus)
            known = term.args[1].type == "number"
            if not known:
                self.emit(f"if type({at}) is not float: {result} = chosen({items}, {at}, R)")
            with self.block("if 1" if known else "else"):
                index = self.let(f"INDEXES[{at}]")
                self.emit(f"{result} = {items}[{index}] if {index} < len({items}) else []")
        self.emit(f"else: {result} = []")
        return result

    def _satisfies(self, term: Term, focus: Focus) -> str:
        """Like a search among nodes, it depends on its match and not on the items before."""
        items, result = self.value(term.args[0], focus), self.let("False")
        forgets = "values" in term.args[1].uses and "random" not in term.uses
        with self.block(f"if {items}"):
            self._hoist(term.args[1], focus)
            start = self.marks() if forgets else None
            with self._turns(term, items, focus):
                before = self.marks() if forgets else None
                with self.block(f"if {self.value(term.args[1], focus)}"):
                    if start and before:
                        self.forget(start, before)
                    self.emit(f"{result} = True; break")
        return result

    def _fold(self, term: Term, focus: Focus) -> str:
        items, total = self.value(term.args[0], focus), self.let(self.value(term.args[1], focus))
        with self._turns(term, items, focus), self.binding({term.value[1]: total}):
            self.emit(f"{total} = {self.value(term.args[2], focus)}")
        return total

    def _sorted(self, term: Term, focus: Focus) -> str:
        items, keys = self.value(term.args[0], focus), self.let("SortKeys(S, R)")
        for collation in term.args[1:-1]:
            self.emit(f"check_collation(to_string({self.value(collation, focus)}, R))")
        with self._turns(term, items, focus):
            self.emit(f"{keys}.add({self.value(term.args[-1], focus)})")
        return f"{keys}.arrange({items})"

    def _compare_any(self, term: Term, focus: Focus, slow: str = "compare") -> str:
        sides = self.values(term, focus)
        self.costly = True
        code = f"{slow}({self.constant(term.value)}, {', '.join(sides)}, R)"
        types = [arg.type for arg in term.args]
        kind = "str" if "string" in types and term.value in ("=", "!=") else "float"
        if not {*types} <= {"any", "string" if kind == "str" else "number"}:
            return code
        unknown = "".join(f"type({s}) is " for s, t in zip(sides, types, strict=True) if t == "any")
        quick = f" {OPERATORS[term.value]} ".join(sides)
        return f"{quick} if {unknown}{kind} else {code}" if unknown else quick

    def _compare_values(self, term: Term, focus: Focus) -> str:
        return self._compare_any(term, focus, "compare_values")

    def _among(self, term: Term, focus: Focus) -> str:
        """`=` with a sequence of strings or of numbers."""
        numeric = any(arg.type.startswith("number") for arg in term.args)
        one, many = sorted(term.args, key=lambda arg: arg.type not in ATOMIC)
        wanted = "numbers" if numeric else "strings"
        self.costly = True
        values = self.value(convert(many, wanted), focus)
        if one.type in ATOMIC:
            value = self.value(one, focus)
            return f"{value} == {value} and {value} in {values}"
        return f"overlap({self.value(convert(one, wanted), focus)}, {values})"
