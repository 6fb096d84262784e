"""Random programs for the reference, and their spelling as forms.

The data is two inputs, `a` and `b`, and rows `r`. A row is given an `id`, links `p` and `q`, a key
`k` and an amount `x`. Its other columns are calculated, and are named by sort:

    t, u, b   a flag: typed boolean, untyped 'true' or 'false', or 0 or 1
    n         any number
    d         a distance, which on a cycle only falls from blank
    l         a level, which on a cycle only rises from blank

Every choice has its simplest option first, so that a failure shrinks to a short form.
"""

from dataclasses import dataclass
from functools import reduce
from html import escape
from random import Random

from hypothesis import strategies as st

from helpers.reference import Layer, Rule, Sheet

SELF, BEFORE, AFTER = ("self",), ("before",), ("after",)
FLAGS, GIVEN = "tub", ["x", "k", "p", "q"]
ROOTS = ["/d/r", "{}/../r", "//r", "instance()/r", "$rows"]
HOUR = 3_600_000
LONG = 100  # from this many rows, work that is quadratic by nature is kept rare


@dataclass
class Program:
    layers: list[Layer]
    sheets: list[Sheet]  # one for each model; all have the same binds
    outputs: list[tuple]
    steps: list[tuple]
    shuffle: int  # seeds the order of the binds


def texts(column, size):
    """What may be given or written, which for a calculated column is mostly wrong."""
    if column in ("p", "q"):
        return [str(n) for n in range(1, size + 3)]
    flag = ["false", "true", ""]
    sorts = {"t": flag, "u": flag, "b": ["0", "1", ""], "x": ["0", "1", "0", "2"], "k": "012"}
    return sorts.get(column[0], ["0", "", "1", "2", "5"])


class Author:
    """Draws the parts of a program. `columns` are those that are final by now."""

    def __init__(self, draw, size):
        self.draw, self.size, self.columns = draw, size, GIVEN[:]

    def pick(self, *options):
        return options[self.draw(st.integers(0, len(options) - 1))]

    def one(self, *makers):
        return self.pick(*makers)()

    def some(self, make, least, most):
        made = [make() for _ in range(least)]
        while len(made) < most and self.pick(*range(most + 1)):
            made.append(make())
        return made

    def column(self, flags=False):
        """Later columns come first, so that rules tend to build on each other."""
        found = [column for column in self.columns if (column[0] in FLAGS) == flags]
        return self.pick(*found[::-1], *found[len(GIVEN) :]) if found else None

    def key(self):
        pairs = [("id", "p"), ("k", "k"), ("p", "id"), ("id", "q")]
        return self.pick(*pairs, ("id", column := self.column()), (column, column))

    def siblings(self, side):
        rows = self.one(lambda: side, lambda: ("key", side, *self.key()))
        return self.pick(("previous" if side == BEFORE else "next", rows), rows)

    def rows(self):
        root = self.pick(*ROOTS)
        every = ("all", root)
        return self.one(
            lambda: ("key", every, *self.key()),
            lambda: every,
            lambda: self.siblings(self.pick(BEFORE, AFTER)),
            lambda: self.pick(BEFORE, AFTER, ("window", root)),
            lambda: ("keys", every, self.pick("or", "and"), self.key(), self.key()),
            lambda: ("place", root, self.pick("p", self.column())),
            lambda: ("id", self.pick("p", self.column())),
            lambda: ("compare", every, self.pick(">", "<="), column := self.column(), column),
        )

    def near(self):
        """A few rows. A long cycle in which each row reads most others takes seconds to settle."""
        every = ("all", root := self.pick(*ROOTS))
        links = ("id", "p"), self.pick(("p", "id"), ("id", "q"))
        keyed = ("key", every, *links[1]), ("keys", every, "or", *links)
        return self.pick(
            *keyed, ("previous", BEFORE), ("next", AFTER), ("place", root, "p"), ("id", "p")
        )

    def anywhere(self):
        return self.pick(self.rows, lambda: SELF)()

    def wrapped(self, term):
        """The same value, perhaps by way of a function or, if no row is needed, a variable."""
        shared = term[0] in ("any", "sum", "min", "max") and term[1][0] in ("all", "fixed")
        return self.pick(term, term, ("call", term), *[("var", term)] * 2 * shared)

    def total(self, rows, column):
        if column[0] in "tu":
            return self.wrapped(("count", ("holding", rows, column)))
        total = self.pick("sum", "sum", "max", "min", "number")
        return self.wrapped((total, rows, column, self.pick(True, False)))

    def number(self, depth=1):
        leaves = (
            lambda: self.total(self.anywhere(), self.pick(*self.columns[::-1])),
            lambda: ("number", SELF, self.column(), True),
            lambda: ("input", self.pick("a", "b")),
            lambda: ("count", self.rows()),
        )
        branches = (
            lambda: ("+", self.number(0), self.number(0)),
            lambda: ("choose", self.flag(0), self.number(0), self.number(0)),
            lambda: ("walk", self.number(0), self.pick(1, 3)),
        )
        return self.one(*leaves, *branches * depth)

    def flag(self, depth=1):
        column = self.column(flags=True)
        term = self.one(
            lambda: ("=", self.pick(("input", "a"), ("number", SELF, "x", True)), 1),
            lambda: ("and", ("=", ("input", "a"), 1), ("=", ("number", SELF, "id", True), 2)),
            lambda: (self.pick(">", "=", "<="), self.number(depth), self.pick(0, 1, 2)),
            lambda: ("among", self.rows(), *self.key()),
            *[lambda: self.wrapped(("any", self.anywhere(), column))] * 3 * bool(column),
        )
        return self.pick(term, term, ("not", term))

    def support(self, rows, column):
        """A test of a column on the cycle that, once true, stays true as the column settles."""
        least = self.pick(1, 2)
        if column[0] == "d":
            return ("<=", self.wrapped(("min", rows, column, False)), least)
        total = ("sum", rows, column, self.pick(True, False))
        rank = ("count", ("compare", rows, ">", column, "x"))
        options = [(">=", self.wrapped(total), least), (">=", rank, least)] * (column[0] in "bl")
        if column[0] in FLAGS:
            holding = ("holding", rows, column)
            found = self.wrapped(("any", rows, column))
            options = [found, found, (">=", ("count", holding), least), *options]
            options.append(("among", holding, "p", "id"))
        return self.pick(*options)

    def growing(self, column, peer, final):
        """A term that only adds information. `peer` draws a read on the cycle, `final` any test."""

        def test(depth):
            branches = (
                lambda: (self.pick("or", "or", "and"), test(depth - 1), test(depth - 1)),
                lambda: ("choose", final(), test(depth - 1), test(depth - 1)),
            )
            return self.one(lambda: self.support(*peer()), *branches * depth)

        if column[0] in FLAGS:
            either = final(), test(1)
            term = self.pick(("or", *either), ("or", *either[::-1]), either[1])
            return ("bit", term) if column[0] == "b" else term
        rows, other = peer(column[0])
        start = self.one(final, lambda: ("or", final(), test(0)))
        if column[0] == "d":
            length = self.pick(1, ("number", SELF, "x", True))
            return ("choose", start, 0, ("or blank", ("+", ("min", rows, other, False), length)))
        return ("cap", ("+", ("sum", rows, other, False), ("bit", start)), 3)

    def name(self, sorts, offset=0):
        return self.pick(*sorts) + str(len(self.columns) + offset)

    def where(self):
        return self.flag(0) if self.pick(0, 0, 0, 1) else None

    def plain(self):
        column = self.name("nntu")
        term = ("mod", self.number(), self.pick(101, 3)) if column[0] == "n" else self.flag()
        return Layer([Rule(column, term, where=self.where())])

    def history(self):
        kind = self.pick("peak", "counter", "die", "keep", "clock")
        source = ("any", SELF, self.pick(*self.columns[::-1]))
        term = self.number() if kind in ("peak", "keep") else source
        return Layer([Rule(self.name("n"), term, kind, self.where())])

    def chain(self):
        """One column that reads itself in any way, but only in rows of an earlier stage."""
        column, order = self.name("nntu"), self.pick("down", "up", "id", "q")
        if order in ("down", "up"):
            rows = self.siblings(BEFORE if order == "down" else AFTER)
        else:
            rows = ("compare", self.rows(), "<", order, order)
        if column[0] == "n":
            term = ("mod", ("+", ("sum", rows, column, True), self.number(0)), 7)
        else:
            term = (self.pick("or", "and"), self.flag(0), ("not", ("any", rows, column)))
        return Layer([Rule(column, term, where=self.where())], order=order)

    def cycle(self):
        """One bind for each column. If staged by `k`, it also negates itself in earlier stages."""
        columns = [self.name("ttubdl", offset) for offset in range(self.pick(1, 1, 2, 3))]
        order, rules = self.pick(None, None, "k"), []

        def final():
            if order and self.pick(0, 1):
                rows = ("compare", self.rows(), "<", "k", "k")
                return ("not", self.support(rows, self.pick(*columns)))
            return self.flag(0)

        for column in columns:

            def peer(sort="", column=column):
                other = self.pick(*(c for c in columns if c.startswith(sort)))
                wide = [self.rows] * 2 * (self.size < LONG)
                rows = self.one(self.near, *wide, *[lambda: SELF] * 2 * (other != column))
                return ("compare", rows, "<=", "k", "k") if order else rows, other

            rule = Rule(column, self.growing(column, peer, final), where=self.where())
            if column[0] in "tu" and self.pick(0, 0, 0, 1):
                rule.kind, rule.term = "latch", ("or", ("any", SELF, column), rule.term)
            rules.append(rule)
        return Layer(rules, cyclic=True, order=order)

    def tables(self):
        def layer():
            made = self.one(self.plain, self.cycle, self.cycle, self.chain, self.history)
            self.columns += [rule.column for rule in made.rules]
            return made

        return self.some(layer, 1, 4)

    def graph(self):
        """One bind for each node, in two layers that share their columns."""
        by, sorts = self.pick("place", "id"), self.pick("t", "u", "td", "tubdl")
        nodes = [(n, self.pick(*sorts) + "0") for n in range(1, self.size + 1)]
        self.columns += sorted({column for _, column in nodes})
        cut, relays = self.pick(0, *range(self.size)), self.pick(True, False)

        def read(among, sort=""):
            column = self.pick(*(c for _, c in among if c.startswith(sort)))
            places = [n for n, c in among if c == column]
            return ("fixed", by, [self.pick(*places) for _ in range(self.pick(1, 1, 1, 2))]), column

        def rule(n, column, peers, earlier):
            def final():
                if earlier and self.pick(0, 1):
                    return ("not", self.support(*read(earlier)))
                return ("=", ("input", self.pick("a", "a", "b")), 1)

            if not relays or column[0] not in "tu":
                term = self.growing(column, lambda sort="": read(peers, sort), final)
                return Rule(column, term, where=("fixed", by, [n]))
            # A relay seldom has a reason of its own, so that loops are often left with none.
            others = [peer for peer in peers if peer[0] != n] or peers
            parts = [final() for _ in range(self.pick(0, 0, 1))]
            for rows, other in (read(others) for _ in range(self.pick(1, 2))):
                parts.append(
                    ("any", rows, other) if other[0] in FLAGS else self.support(rows, other)
                )
            term = reduce(lambda a, b: ("or", a, b), parts[:: self.pick(1, 1, -1)])
            return Rule(column, term, where=("fixed", by, [n]))

        halves = (nodes[:cut], []), (nodes[cut:], nodes[:cut])
        return [Layer([rule(*n, *half) for n in half[0]], cyclic=True) for half in halves]

    def sheet(self):
        """Long data comes from one seed, since Hypothesis cannot draw thousands of values."""
        chance = Random(self.draw(st.integers(0, 999))) if self.size > 8 else None
        pick = chance.choice if chance else lambda options: self.pick(*options)
        options = {column: texts(column, self.size) for column in self.columns}
        rows = [
            {"id": str(n), "name": f"r{n}"} | {c: pick(options[c]) for c in self.columns}
            for n in range(1, self.size + 1)
        ]
        return Sheet({name: self.pick("1", "0") for name in "ab"}, rows)

    def row(self):
        """Taken modulo the number of rows, when the step is run."""
        return self.draw(st.integers(0, self.size))

    def change(self, columns):
        column = self.pick(*columns)
        return column, self.pick(*texts(column, self.size))

    def edit(self):
        return self.one(
            lambda: ("flip", self.pick("a", "b")),
            lambda: ("write", self.row(), *self.change(["x", *self.columns])),
            lambda: ("write", self.row(), *self.change(GIVEN)),
            lambda: ("fill", *self.change(["x", "x", "k"])),
            lambda: ("insert", self.row(), self.pick("before", "after"), self.row()),
            lambda: ("delete", self.row()),
            lambda: ("say", self.row(), self.one(self.number, self.flag)),
            lambda: (self.pick("recalculate", "recalculate", "reset"),),
        )

    def step(self, models):
        """A step, then its trouble: what stops it, at which look at the clock, and how often."""
        kind = self.pick(*"flip set act undo flip act redo act undo fail resume wait".split())
        trouble = self.pick(None, None, None, "time-out", "interrupt")
        trouble = trouble and (trouble, self.pick(*range(2, 12)), self.pick(1, 3, 30))
        if kind == "flip":
            return ("act", 0, [("flip", "a")]), trouble
        if kind in ("act", "fail"):
            edits = self.some(self.edit, 1, 4)
            return (kind, self.pick(*range(models)), edits), trouble if kind == "act" else None
        if kind == "set":
            return (kind, self.row(), *self.change(GIVEN)), trouble
        return (kind,), None if kind == "resume" else trouble


@st.composite
def programs(draw, family, sizes):
    author = Author(draw, draw(st.sampled_from(sizes)))
    layers = family(author)
    sheets = [author.sheet() for _ in range(author.pick(1, 1, 1, 2))]
    long = author.size >= LONG
    if long:  # the view is read after every attempt at a step
        author.rows = author.near
    outputs = author.some(lambda: author.one(author.number, author.flag), 0, 1)
    steps = author.some(lambda: author.step(len(sheets)), 1, 6 if long else 12)
    return Program(layers, sheets, outputs, steps, author.pick(*range(20)))


class Scope:
    """Spells terms as XPath, collecting the variables and functions that they need.

    `here` is the row from the expression's own context, and `me` is the row inside a predicate.
    """

    def __init__(self, functions, here, me):
        self.functions, self.here, self.me, self.variables = functions, here, me, {}

    def declarations(self):
        return "".join(
            f'<var name="{n}" value="{escape(v, False)}"/>' for n, v in self.variables.items()
        )

    def function(self, term, signature="$r", result="{}"):
        inner = Scope(self.functions, "$r", "$r")
        body = escape(inner.spell(term), False)
        name = f"f{len(self.functions)}"
        self.functions.append(
            f'<function signature="{name}({signature})">{inner.declarations()}'
            f'<result value="{result.format(body, name)}"/></function>'
        )
        return name

    def narrow(self, rows, predicate):
        return f"{self.spell(rows)}{'/self::r' * (rows == SELF)}[{predicate}]"

    def spell(self, term):
        spell, here, me = self.spell, self.here, self.me
        match term:
            case int():
                return str(term)
            case ("self",):
                return here
            case ("all", root):
                if root == "$rows":
                    self.variables["rows"] = "/d/r"
                return root.format(here)
            case ("before" | "after" as side,):
                return f"{here}/{'preceding' if side == 'before' else 'following'}-sibling::r"
            case ("previous" | "next", rows):
                return self.narrow(rows, 1)
            case ("window", root):
                at = f"count({me}/preceding-sibling::r)"
                return self.narrow(("all", root), f"position() >= {at} and position() <= {at} + 2")
            case ("place", root, column):
                return self.narrow(("all", root), f"number({me}/@{column})")
            case ("id", column):
                return f"id(concat('r', {here}/@{column}))"
            case ("fixed", by, places):
                paths = [f"/d/r[{'@id = ' * (by == 'id')}{n}]" for n in places]
                return f"({' | '.join(paths)})" if paths[1:] else paths[0]
            case ("key", rows, theirs, mine):
                return self.narrow(rows, f"@{theirs} = {me}/@{mine}")
            case ("keys", rows, joint, (a, b), (c, d)):
                return self.narrow(rows, f"@{a} = {me}/@{b} {joint} @{c} = {me}/@{d}")
            case ("compare", rows, sign, theirs, mine):
                return self.narrow(rows, f"@{theirs} {sign} {me}/@{mine}")
            case ("holding", rows, column):
                return self.narrow(rows, truth(f"@{column}", column))
            case ("input", name):
                return f"number(/d/{name})"
            case ("any", rows, column):
                return f"boolean({truth(f'{spell(rows)}/@{column}', column)})"
            case ("among", rows, theirs, mine):
                return f"({here}/@{mine} = {spell(rows)}/@{theirs})"
            case ("sum" | "min" | "max" | "number" as total, rows, column, blanks):
                return f"{total}({spell(rows)}/@{column}" + (")" if blanks else "[. != ''])")
            case ("count" | "not" | "choose" as name, *parts):
                return f"{name}({', '.join(map(spell, parts))})"
            case ("cap", part, most):
                return f"min({spell(part)}, {most})"
            case ("bit", part):
                return f"number({spell(part)})"
            case ("or blank", part):
                return f"if({spell(part)} >= 0, {spell(part)}, '')"
            case ("var", part):
                outer = Scope(self.functions, "/d/a", None)
                outer.variables = self.variables
                value = outer.spell(part)
                self.variables[name := f"v{len(self.variables)}"] = value
                return f"${name}"
            case ("call", part):
                return f"{self.function(part)}({here})"
            case ("walk", part, hops):
                link = "/d/r[@id = $r/@p]"
                result = f"choose($n > 0 and {link}, {{1}}({link}, $n - 1), {{0}})"
                return f"{self.function(part, '$r, $n', result)}({here}, {hops})"
            case (sign, left, right):
                return f"({spell(left)} {sign} {spell(right)})"
        raise ValueError(term)

    def bind(self, rule):
        if rule.where is None:
            rows = "r"
        elif rule.where[0] == "fixed":
            rows = self.spell(rule.where)
        else:
            inline = Scope(self.functions, ".", "current()")
            test = inline.spell(rule.where)
            if "current()" in test or inline.variables:
                test = f"{self.function(rule.where)}(.)"
            rows = f"r[{test}]"
        if rule.kind in ("counter", "die", "clock"):
            value = f"0 * string-length(../@{rule.term[2]})"
        else:
            value = self.spell(rule.term)
        calculate = {
            "keep": "if(. != '', ., {0})",
            "peak": "if(. >= {0}, ., {0})",
            "counter": ". + 1 + {0}",
            "die": "floor(random() * 1000000000) + {0}",
            "clock": "floor(seconds-from-dateTime(now())) + {0}",
        }.get(rule.kind, "{0}")
        ref, calculate = escape(rows, False), escape(calculate.format(value), False)
        return f'<bind ref="{ref}/@{rule.column}" readonly="false()" calculate="{calculate}"/>'


def truth(path, column):
    return path + {"t": "", "u": " = 'true'", "b": " = 1"}[column[0]]


def output(term, functions):
    scope = Scope(functions, ".", "current()")
    value = escape(scope.spell(term), False)
    return scope.declarations(), f'<output value="{value}"/>'


def action(edit, columns, functions):
    """Writes of the value that is there are left out: whether they wake a counter is not defined."""
    place = "{} mod count(/d/r) + 1".format
    match edit:
        case ("write", row, column, text):
            node = f"r[{place(row)}]/@{column}"
            return f"""<setvalue if="{node} != '{text}'" ref="{node}" value="'{text}'"/>"""
        case ("flip", name):
            return f'<setvalue ref="{name}" value="1 - ."/>'
        case ("fill", column, text):
            return f'<setvalue iterate="r/@{column}[. != {text}]" ref="." value="{text}"/>'
        case ("insert", row, side, original):
            new = f"r[$at + {int(side == 'after')}]"
            return (
                f'<action><var name="at" value="{place(row)}"/><var name="id" value="max(r/@id) + 1"/>'
                f'<insert ref="r" at="$at" position="{side}" origin="/d/r[{place(original)}]"/>'
                f'<setvalue ref="{new}/@id" value="$id"/>'
                f"""<setvalue ref="{new}/@name" value="concat('r', $id)"/></action>"""
            )
        case ("delete", row):  # two rows stay: alone, a row would name itself by any path
            return f'<delete if="count(r) > 2" ref="r[{place(row)}]"/>'
        case ("say", row, term):
            variables, shown = output(term, functions)
            return (
                f'<action iterate="r[{place(row)}]">{variables}<message>{shown}</message></action>'
            )
    table = ";".join(f"""<output value="string-join(r/@{c}, ',')"/>""" for c in columns)
    return f"<{edit[0]}/><message>{table}</message>"


def source(program):
    """The form. Step 3 is the event `step3`, and every action and wait changes the node `tick`."""
    functions, models, view = [], [], []
    scope, columns = Scope(functions, "..", "current()/.."), list(program.sheets[0].rows[0])
    binds = [scope.bind(rule) for layer in program.layers for rule in layer.rules]
    binds += [f'<bind ref="r/@{c}" type="boolean"/>' for c in columns if c[0] == "t"]
    binds.append('<bind ref="r/@name" type="ID"/>')
    Random(program.shuffle).shuffle(binds)
    for model, sheet in enumerate(program.sheets):
        data = "".join(f"<{n}>{text}</{n}>" for n, text in (sheet.inputs | {"tick": 0}).items())
        for row in sheet.rows:
            data += "\n<r " + " ".join(f'{c}="{text}"' for c, text in row.items()) + "/>"
        lines = [f'<instance><d xmlns="">{data}</d></instance>', scope.declarations(), *binds]
        for n, ((kind, *rest), _) in enumerate(program.steps, 1):
            if kind in ("act", "fail") and rest[0] == model:
                edits = "".join(action(edit, columns, functions) for edit in rest[1])
                edits += f'<setvalue ref="tick" value="{n}"/>'
                edits += """<insert ref="r" position="{'nowhere'}"/>""" * (kind == "fail")
                lines.append(f'<action event="step{n}">{edits}</action>')
        models.append(lines)
        for term in program.outputs:
            view.append(
                f'<repeat model="m{model}" ref="r">{"".join(output(term, functions))}</repeat>'
            )
    later = f'name="chime" targetid="m0" delay="{HOUR}"'
    models[0] += [
        *functions,
        f'<dispatch event="xforms-ready" {later}/>',
        f'<action event="chime"><setvalue ref="tick" value=". + 100"/><dispatch {later}/></action>',
    ]
    parts = [
        "\n".join([f'<model id="m{n}">', *lines, "</model>"]) for n, lines in enumerate(models)
    ]
    return "\n".join(['<form xmlns="http://www.w3.org/2002/xforms">', *parts, *view, "</form>"])
