"""What a table of rules must come to, worked out the slow way and without the engine.

A term is a tuple that starts with its operator, and is evaluated for one row. Each recalculation
takes every rule from blank. The only history kept is that which a form's meaning includes: the
values of released nodes and of rules that hold state, and what has been written since.
"""

from dataclasses import dataclass, field
from functools import cache
from math import isnan, nan
from operator import add, eq, ge, gt, le, lt

OPERATORS = {"=": eq, "<": lt, "<=": le, ">": gt, ">=": ge, "+": add}
TRUE = ("true", "1")


@dataclass
class Rule:
    """One bind. A column's first letter gives its sort; only `t` is typed boolean."""

    column: str
    term: tuple  # for a counter, a die or a clock: ("any", ("self",), the column that it reads)
    kind: str = "plain"  # or, with a history: latch, keep, peak, counter, die, clock
    where: tuple | None = None  # which rows it selects


@dataclass
class Layer:
    """Rules that may read earlier layers in any way, and each other only to add information.

    With an `order`, the same holds between its rows: they are staged by position, "down" or "up",
    or by the number in a column.
    """

    rules: list[Rule]
    cyclic: bool = False
    order: str | None = None


@cache
def number(text):
    return float(text) if text.isdigit() else nan


def string(value):
    if isinstance(value, str | bool):
        return str(value).lower()
    return "NaN" if isnan(value) else str(int(value))


@dataclass
class Sheet:
    """One model's data. The sets hold (id, column): last calculated, and written since."""

    inputs: dict[str, str]
    rows: list[dict[str, str]]
    settled: set = field(default_factory=set)
    written: set = field(default_factory=set)

    def copy(self):
        return Sheet({**self.inputs}, [{**r} for r in self.rows], {*self.settled}, {*self.written})

    def table(self):
        return {column: [row[column] for row in self.rows] for column in self.rows[0]}

    def select(self, term, at):
        """Some rows, in document order."""
        rows, me = self.rows, self.rows[at]
        match term:
            case ("self",):
                return [me]
            case ("all", _):
                return rows
            case ("before",):
                return rows[:at]
            case ("after",):
                return rows[at + 1 :]
            case ("previous", part):
                return self.select(part, at)[-1:]
            case ("next", part):
                return self.select(part, at)[:1]
            case ("window", _):
                return rows[max(at - 1, 0) : at + 2]
            case ("place", _, column):
                return [row for i, row in enumerate(rows, 1) if str(i) == me[column]]
            case ("id", column):
                return [row for row in rows if row["id"] == me[column]]
            case ("fixed", "place", places):
                return [row for i, row in enumerate(rows, 1) if i in places]
            case ("fixed", "id", ids):
                return [row for row in rows if number(row["id"]) in ids]
            case ("key", part, theirs, mine):
                return [row for row in self.select(part, at) if row[theirs] == me[mine]]
            case ("keys", part, joint, (a, b), (c, d)):
                least = 2 if joint == "and" else 1
                return [
                    r for r in self.select(part, at) if (r[a] == me[b]) + (r[c] == me[d]) >= least
                ]
            case ("compare", part, sign, theirs, mine):
                test, bound = OPERATORS[sign], number(me[mine])
                return [row for row in self.select(part, at) if test(number(row[theirs]), bound)]
            case ("holding", part, column):
                return [row for row in self.select(part, at) if row[column] in TRUE]
        raise ValueError(term)

    def value(self, term, at):
        match term:
            case int():
                return term
            case ("input", name):
                return number(self.inputs[name])
            case ("any", rows, column):
                return any(row[column] in TRUE for row in self.select(rows, at))
            case ("among", rows, theirs, mine):
                return any(row[theirs] == self.rows[at][mine] for row in self.select(rows, at))
            case ("count", rows):
                return len(self.select(rows, at))
            case ("sum" | "min" | "max" | "number" as total, rows, column, blanks):
                found = [number(r[column]) for r in self.select(rows, at) if blanks or r[column]]
                if total == "sum":
                    return sum(found)
                if total == "number":
                    return found[0] if found else nan
                return (
                    nan
                    if not found or isnan(sum(found))
                    else {"min": min, "max": max}[total](found)
                )
            case ("not", part):
                return not self.value(part, at)
            case ("and", left, right):
                return self.value(left, at) and self.value(right, at)
            case ("or", left, right):
                return self.value(left, at) or self.value(right, at)
            case ("choose", test, then, otherwise):
                return self.value(then if self.value(test, at) else otherwise, at)
            case ("mod", part, modulus):
                return self.value(part, at) % modulus
            case ("cap", part, most):
                return min(self.value(part, at), most)
            case ("bit", part):
                return int(self.value(part, at))
            case ("or blank", part):
                return "" if isnan(found := self.value(part, at)) else found
            case ("var" | "call", part):
                return self.value(part, at)
            case ("walk", part, hops):
                ids = [row["id"] for row in self.rows]
                while hops and self.rows[at]["p"] in ids:
                    at, hops = ids.index(self.rows[at]["p"]), hops - 1
                return self.value(part, at)
            case (sign, left, right):
                return OPERATORS[sign](self.value(left, at), self.value(right, at))
        raise ValueError(term)

    def write(self, at, column, text):
        row = self.rows[at]
        if row[column] != text:
            row[column] = text
            self.written.add((row["id"], column))

    def insert(self, at, original):
        new = str(max(int(row["id"]) for row in self.rows) + 1)
        self.rows.insert(at, {**self.rows[original], "id": new, "name": f"r{new}"})
        self.settled = {node for node in self.settled if node[0] != new}

    def recalculate(self, layers, seen):
        """Dice and clocks cannot be foretold: where one is due, it is copied from the table `seen`."""
        former, settled = self.copy(), set()
        for layer in layers:
            stages = {}
            for rule in layer.rules:
                for at, row in enumerate(self.rows):
                    if self.selects(rule.where, at):
                        stage = {None: 0, "down": at, "up": -at}.get(layer.order)
                        stage = int(row[layer.order]) if stage is None else stage
                        stages.setdefault(stage, []).append((rule, at))
                        settled.add((row["id"], rule.column))
                        if rule.kind == "plain":
                            row[rule.column] = "false" if rule.column[0] == "t" else ""
            for _, nodes in sorted(stages.items()):
                while self.sweep(nodes, former, seen) and layer.cyclic:
                    nodes.reverse()
        self.settled, self.written = settled, set()

    def selects(self, where, at):
        if where and where[0] == "fixed":
            return any(row is self.rows[at] for row in self.select(where, at))
        return where is None or self.value(where, at)

    def sweep(self, nodes, former, seen):
        """Evaluate each node once, and say whether any changed."""
        changed = False
        for rule, at in nodes:
            text = self.result(rule, at, former, seen)
            changed |= text != self.rows[at][rule.column]
            self.rows[at][rule.column] = text
        return changed

    def result(self, rule, at, former, seen):
        row = self.rows[at]
        own = row[rule.column]
        if rule.kind in ("counter", "die", "clock"):
            node, source = (row["id"], rule.column), rule.term[2]
            written = {node, (row["id"], source)} & self.written
            if node in self.settled and not written and row[source] == former.rows[at][source]:
                return own
            if rule.kind == "counter":
                return string(number(own) + 1)
            drawn = seen[rule.column][at]
            return (
                drawn if drawn.isdigit() and (rule.kind == "clock" or drawn != own) else "a new one"
            )
        value = self.value(rule.term, at)
        if (rule.kind == "keep" and own) or (rule.kind == "peak" and number(own) >= value):
            return own
        return string(value)
