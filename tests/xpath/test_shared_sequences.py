"""A sequence that is the same for every row is made once. Python says what each row must get."""

import random
from decimal import Decimal
from typing import NamedTuple
from xml.sax.saxutils import escape

import pytest
from helpers.support import build, button, python_calls, share_sooner, values

from xminesweeper import FormError, Limits
from xminesweeper.engine import Engine


class Data(NamedTuple):
    """As one row sees it."""

    n: int  # its index
    numbers: list[int]
    words: list[str]

    @property
    def own(self):
        return self.numbers[self.n]


def listed(d):
    return f"w{d.own}" in d.words


def at(items, d):
    return items[d.n] if d.n < len(items) else ""


N = "count(current()/../preceding-sibling::r) + 1"
WORD = "concat('w', ../@v)"
# The value of $s, a rule for each row's @out, and its result.
CASES = [
    ("0", f"{WORD} = tokenize(/d/words)", listed),
    ("0", f"tokenize(../../words, ' ') = tokenize({WORD})", listed),
    ("0", f"{WORD} = tokenize(concat('a ', /d/words))", listed),
    ("0", "max(tokenize(/d/words) ! string-length())", lambda d: max(map(len, d.words))),
    ("0", "../@v = //r[@v > 5] ! @v", lambda d: d.own > 5),
    ("0", f"sort(//r ! number(@v))[{N}]", lambda d: sorted(d.numbers)[d.n]),
    ("0", "fold-left(//r, 0, function($a, $r) {$a + $r/@v})", lambda d: sum(d.numbers)),
    ("0", "sum(../../r/(xs:decimal(@v) * 0.5)) * 2", lambda d: sum(d.numbers)),
    (
        "0",
        "sum(//r[@v = current()/../@v]/xs:decimal(concat(@v, '.1')))",
        lambda d: f"{(Decimal(f'{d.own}.1') * d.numbers.count(d.own)).normalize():f}",
    ),
    ("tokenize(words)", f"{WORD} = $s", listed),
    ("tokenize(words)", f"$s[{N}]", lambda d: at(d.words, d)),
    ("tokenize(words)", "count(distinct-values($s))", lambda d: len({*d.words})),
    ("r ! number(@v)", "sum($s) - ../@v", lambda d: sum(d.numbers) - d.own),
    ("r ! number(@v)", "../@v + 1 = $s", lambda d: d.own + 1 in d.numbers),
    ("sort(r, (), function($r) {-$r/@v})", f"$s[{N}]/@v", lambda d: sorted(d.numbers)[~d.n]),
    ("reverse(1 to count(r))", f"$s[{N}]", lambda d: len(d.numbers) - d.n),
    ("r[position() > 1]", f"$s[{N}]/@v", lambda d: at(d.numbers[1:], d)),
    ("r[position() > 1]", "sum($s/@v)", lambda d: sum(d.numbers[1:])),
    ("r", "sum(for $r in $s return $r/@v * /d/two)", lambda d: 2 * sum(d.numbers)),
]
NAMES = [f"{variable}: {rule}" for variable, rule, _ in CASES]


def data(numbers, words):
    rows = "".join(f'<r v="{number}" out=""/>' for number in numbers)
    return f"{rows}<words>{' '.join(words)}</words><two>2</two>"


def ruled(variable, rule):
    return (
        f'<var name="s" value="{escape(variable)}"/><bind ref="r/@out" calculate="{escape(rule)}"/>'
    )


def results(result, numbers, words):
    return [str(result(Data(n, numbers, words))).lower() for n in range(len(numbers))]


@pytest.mark.parametrize(("variable", "rule", "result"), CASES, ids=NAMES)
def test_loading_is_linear(variable, rule, result):
    def calls(size):
        numbers, made = [i % 2 * 7 for i in range(size)], []
        words = [f"w{2 * i}" for i in range(size)]
        count = python_calls(
            lambda: made.append(build(data(numbers, words), ruled(variable, rule)))
        )
        assert values(made[0], "r/@out") == results(result, numbers, words)
        return count

    calls(2)  # compiles it
    assert calls(400) < 4.5 * calls(100)


@pytest.mark.parametrize("planned", [True, False])
@pytest.mark.parametrize(("variable", "rule", "result"), CASES, ids=NAMES)
def test_it_follows_the_data(variable, rule, result, planned, monkeypatch):
    monkeypatch.setattr(Engine, "shortcuts", planned)
    share_sooner(monkeypatch)
    rng = random.Random(rule)
    history = [([rng.randrange(12) for _ in range(9)], [f"w{i}" for i in range(0, 40, 3)])]
    view = button('<insert ref="r[1]"/>', "Copy") + button('<delete ref="r[1]"/>', "Drop")
    view += f"""<var name="s" value="{escape(variable)}"/>
      <repeat ref="r/@out"><output value="{escape(rule)}"/></repeat>"""
    form = build(data(*history[0]), ruled(variable, rule), view)
    for step in rng.sample(["number", "words", "Copy", "Drop", "undo"] * 4, 20):
        numbers, words = history[-1]
        if step == "number":
            row, numbers = rng.randrange(len(numbers)), numbers[:]
            numbers[row] = (numbers[row] + rng.randint(1, 11)) % 12
            form.set(f"r[{row + 1}]/@v", numbers[row])
        elif step == "words":
            words = [f"w{rng.randrange(12)}" for _ in range(rng.choice([2, 15]))]
            form.set("words", " ".join(words))
        elif step != "undo":
            form.control(step).activate()
            numbers = numbers[1:] if step == "Drop" else numbers[:1] + numbers
        if step != "undo":
            history.append((numbers, words))
        elif len(history) > 1:
            form.undo()
            history.pop()
        wanted = results(result, *history[-1])
        assert values(form, "r/@out") == wanted
        assert [control.value for control in form.controls()][2:] == wanted


@pytest.mark.parametrize(
    ("item", "rule", "before", "after"),
    [
        ("@v * 0", "1 div $s[1]", "Infinity", "-Infinity"),
        ("if (@v > 0) then true() else 1", "$s[1]", "true", "1"),
        ("if (@v > 0) then xs:decimal(0.1) else 0.1", "$s[1] + 0.2", "0.3", "0.30000000000000004"),
    ],
)
def test_items_that_python_takes_for_equal_are_not(item, rule, before, after):
    form = build(data([1] * 60, []), ruled(f"r ! ({item})", rule))
    assert values(form, "r/@out") == [before] * 60
    form.set("r[1]/@v", -1)
    assert values(form, "r/@out") == [after] * 60


@pytest.mark.parametrize("total", ["sum(//r/xs:decimal(@v))", "sum($s)"])
def test_a_fault_counts_only_where_the_total_is_asked_for(total):
    rule = f"if (/d/two = 2) then {total} else 'off'"
    edits = '<setvalue ref="r[9]/@v">x</setvalue><setvalue ref="two">0</setvalue>'
    form = build(data([1] * 60, []), ruled("//r/xs:decimal(@v)", rule), button(edits))
    with pytest.raises(FormError, match="'x'") as caught:
        form.set("r[9]/@v", "x")
    text, caret = caught.value.excerpt.splitlines()
    assert text[caret.index("^") :].startswith("xs:decimal")
    assert values(form, "r/@out") == ["60"] * 60
    form.control("Go").activate()
    assert values(form, "r/@out") == ["off"] * 60
    form.undo()
    form.set("r[9]/@v", 2)
    assert values(form, "r/@out") == ["61"] * 60


def test_a_sequence_that_is_too_long_only_in_passing():
    model = ruled("1 to n", "count($s)") + '<bind ref="n" calculate="../two * 50"/>'
    form = build(data([1], []) + "<n>9999</n>", model, limits=Limits(nodes=500))
    assert values(form, "r/@out") == ["100"]


def test_the_root_in_a_total_is_its_readers():
    other = '<instance id="o"><d xmlns=""><r v="1"/><r v="2"/><two>100</two></d></instance>'
    rule = "sum(for $r in instance('o')/r return $r/@v * /d/two)"
    assert values(build(data([0], []), other + ruled("0", rule)), "r/@out") == ["6"]


def test_a_variable_that_reads_the_clock_is_not_kept():
    view = button('<setvalue ref="two" value="$t[1]"/>')
    model = '<var name="now" value="now()"/><var name="t" value="($now, 1)"/>'
    form = build(data([], []), model, view)
    seen = set()
    for _ in range(2):
        form.control("Go").activate()
        seen.add(form.string("two"))
        form.wait(5000)
    assert len(seen) == 2


def test_those_who_are_given_a_shared_sequence_do_not_change_it():
    view = '<repeat ref="$s"><output ref="@v"/></repeat>' + button('<delete ref="$s"/>')
    form = build(data(range(60), ["a"] * 60), ruled("r[position() > 1]", "count($s)"), view)
    for text, size in ("$s", 59), ("tokenize(words)", 60), ("tokenize(words)", 60):
        found = form.evaluate(text)
        assert len(found) == size
        found.clear()
    assert len(form.controls()) == 60
    form.control("Go").activate()
    assert values(form, "r/@out") == ["0"]
    form.undo()
    assert values(form, "r/@out") == ["59"] * 60


def test_forms_with_the_same_function_keep_their_own_kinds_of_variable():
    def form(value):
        deep = "if ($n) then deep($n - 1) else string-join($t ! string(), ' ')"
        function = f'<function signature="deep($n)"><result value="{deep}"/></function>'
        view = button('<setvalue ref="two" value="deep(2)"/>')
        return build(data([1, 2], []), f'<var name="t" value="{value}"/>{function}', view)

    assert form("(string(two), 'a')").string("deep(2)") == "2 a"
    timed, seen = form("(now(), 'a')"), set()
    for _ in range(2):
        timed.control("Go").activate()
        seen.add(timed.string("two"))
        timed.wait(5000)
    assert len(seen) == 2
    assert form("r[1]/@v").string("deep(2)") == "1"
    assert form("r[now() != '']/@v").string("deep(2)") == "1 2"
