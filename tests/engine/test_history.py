"""Counters show any evaluation too many. Here they sit among cycles, and among binds that select by
calculated values, so that the engine often learns the right order of work only on the way."""

import random

import pytest
from helpers.support import ROUNDS, build, values

INPUTS = 3  # they are numbered from -3, and the calculated nodes from 0
KINDS = ["flag", "flag", "ring", "counter", "selected flag", "selected flag", "selected counter"]


def name(number):
    return f"n{number + INPUTS}"


def binds(number, kind, tests):
    """Each test is whether an earlier node is odd, or whether it is even."""
    a, b, c = (f"(/d/{name(other)} mod 2 = {odd})" for other, odd in tests)
    own, flag = name(number), f"(if ({a}) then {b} else {c})"
    ref = f"{own}[{a} or {c}]" if "selected" in kind else own
    rule = {
        "flag": f"number({flag})",
        "ring": f"number(../echo{own} = 1 or {flag})",
        "selected flag": f"number({b})",
    }.get(kind, f". + 1 + 0 * number({b})")
    yield f'<bind ref="{ref}" calculate="{rule}"/>'
    if kind == "ring":
        yield f'<bind ref="echo{own}" calculate="../{own}"/>'


def by_hand(program, before, now, bound):
    """Brings `now` up to date in the order of the nodes, given that it was `before`."""
    for number, (kind, tests) in enumerate(program):
        a, b, c = (now[other] % 2 == odd for other, odd in tests)
        if kind in ("flag", "ring"):
            now[number] = int(b if a else c)
        elif kind != "counter" and not (a or c):
            bound.discard(number)
        elif kind == "selected flag":
            now[number] = int(b)
        else:
            counted = tests[1][0]
            now[number] += number not in bound or before[counted] != now[counted]
            bound.add(number)


@pytest.mark.parametrize("seed", range(150 * ROUNDS))
def test_values_in_passing_leave_no_trace(seed):
    rng = random.Random(seed)

    def earlier(number):
        return rng.randrange(rng.choice([-INPUTS, number - 2]), number), rng.randrange(2)

    size = rng.choice([5, 8, 16])
    program = [(rng.choice(KINDS), [earlier(n) for _ in "abc"]) for n in range(size)]
    model = [bind for number, rule in enumerate(program) for bind in binds(number, *rule)]
    now = {n: rng.randrange(2) if n < 0 else 0 for n in range(-INPUTS, size)}
    data = "".join(f"<{name(n)}>{value}</{name(n)}><echo{name(n)}/>" for n, value in now.items())
    form, before, bound = build(data, "".join(rng.sample(model, len(model)))), dict(now), set()
    for _ in range(8):
        by_hand(program, before, now, bound)
        form._session.invariant()
        assert values(form, "*[position() mod 2 = 1]") == [str(value) for value in now.values()]
        before, flipped = dict(now), -rng.randint(1, INPUTS)
        now[flipped] ^= 1
        form.set(name(flipped), now[flipped])
