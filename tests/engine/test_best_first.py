"""A cycle that keeps improving its values costs the same for each node, in any order."""

import random
from heapq import heappop, heappush

import pytest
from helpers.support import build, values

NEAR = "//c[@id = current()/../e/@to]/@v"
KNOWN = NEAR + "[. != '']"
WORDS = f"sort((../@word | {KNOWN}) ! string())"
RULES = {
    "distance": f"if(../@id = 0, 0, if({KNOWN}, min({KNOWN}) + ../@n, ''))",
    "distance or -1": f"if(../@id = 0, 0, if({NEAR} >= 0, min({NEAR}[. >= 0]) + ../@n, -1))",
    "least": f"min(../@n | {KNOWN})",
    "greatest": f"max(../@n | {KNOWN})",
    "first word": WORDS + "[1]",
    "last word": WORDS + "[last()]",
}


def neighbours(shape, size, rng):
    side = round(size**0.5)
    edges = [(i, i + 1) for i in range(size - 1) if shape == "chain" or (i + 1) % side]
    if shape == "random":
        edges = [rng.sample(range(size), 2) for _ in range(2 * size)]
    elif shape != "chain":
        edges += [(i, i + side) for i in range(size - side)]
    near = [set() for _ in range(size)]
    for a, b in edges:
        if shape != "maze" or rng.random() < 0.75:
            near[a].add(b)
            near[b].add(a)
    return near


def distances(near, weights, start):
    found, heap = {}, [(0, start)]
    while heap:
        distance, node = heappop(heap)
        if node not in found:
            found[node] = distance
            for other in near[node]:
                heappush(heap, (distance + weights[other], other))
    return found


def solution(rule, near, numbers):
    if rule.startswith("distance"):
        found = distances(near, numbers, 0)
        return {i: str(found.get(i, "-1" * (rule != "distance"))) for i in range(len(near))}
    best, answer = min if rule in ("least", "first word") else max, {}
    for node in range(len(near)):
        if node not in answer:
            part = distances(near, numbers, node)
            label = best(numbers[i] for i in part)
            answer |= dict.fromkeys(part, f"w{label:04}" if "word" in rule else str(label))
    return answer


def evaluations_for_each(shape, rule, order, size):
    """On loading, and after an edit that takes away what the others rest on."""
    rng = random.Random(size)
    near, ids = neighbours(shape, size, rng), list(range(size))
    numbers = [i + 1 if shape == "chain" else rng.randint(1, 999) for i in ids]
    ids = {"forward": ids, "reversed": ids[::-1], "shuffled": rng.sample(ids, size)}[order]
    links = ["".join(f'<e to="{j}"/>' for j in others) for others in near]
    row = '<c id="{0}" n="{1}" word="w{1:04}" v="">{2}</c>'.format
    data = "".join(row(i, numbers[i], links[i]) for i in ids)
    form = build(data, f'<bind ref="c/@v" calculate="{RULES[rule]}"/>')
    assert dict(zip(ids, values(form, "c/@v"), strict=True)) == solution(rule, near, numbers)
    loading = form.evaluations
    numbers[1] = 9999
    form.set(
        "c[@id = 1]/@word" if "word" in rule else "c[@id = 1]/@n", "w" * ("word" in rule) + "9999"
    )
    assert dict(zip(ids, values(form, "c/@v"), strict=True)) == solution(rule, near, numbers)
    return loading / size, (form.evaluations - loading) / size


@pytest.mark.parametrize(
    ("shape", "rule", "order"),
    [
        ("grid", "distance", "forward"),
        ("grid", "distance or -1", "reversed"),
        ("maze", "distance", "shuffled"),
        ("random", "distance", "forward"),
        ("maze", "greatest", "forward"),
        ("chain", "least", "forward"),
        ("chain", "least", "reversed"),
        ("chain", "greatest", "forward"),
        ("chain", "greatest", "shuffled"),
        ("chain", "first word", "reversed"),
        ("chain", "last word", "forward"),
    ],
)
def test_each_node_is_evaluated_a_few_times(shape, rule, order):
    assert max(evaluations_for_each(shape, rule, order, 900)) < 15


def test_a_member_that_reads_all_the_others_is_not_evaluated_for_each():
    data = "".join(f'<c n="{i % 9 + 1}" v=""/>' for i in range(400)) + "<far/>"
    known = "(../preceding-sibling::c[1] | ../following-sibling::c[1])/@v[. != '']"
    start = "not(../preceding-sibling::c[1]) and /d/far != 'never'"
    rule = f"if({start}, 0, if({known}, min({known}) + ../@n, ''))"
    far = """<bind ref="far" calculate="max(../c/@v[. != ''])"/>"""
    form = build(data, f'<bind ref="c/@v" calculate="{rule}"/>{far}')
    assert form.evaluate("number(far)") == sum(i % 9 + 1 for i in range(1, 400))
    assert form.evaluations < 15 * 400
