"""Timing, printing tables, and holding figures against their targets."""

import gc
import sys
import time
import tracemalloc
from statistics import median

NOISE = 1.25  # a figure is a regression once it is this far past its target, or its known miss
missed, regressed = [], []


def once(work, *args):
    """The milliseconds that some work takes, and its result."""
    start = time.perf_counter()
    result = work(*args)
    return (time.perf_counter() - start) * 1000, result


def typical(work, runs=5):
    gc.collect()
    return median(once(work)[0] for _ in range(runs))


def memory(work):
    """The bytes of Python objects that some work's result keeps, and the most that it held."""
    tracemalloc.start()
    result = work()
    gc.collect()
    sizes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return sizes


# The tables are in Markdown, in the shape that they have in docs/performance.md.


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells):
    """A cell that is a float is a time in milliseconds."""
    texts = (duration(cell) if isinstance(cell, float) else cell for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def duration(ms):
    if ms >= 1000:
        return f"{ms / 1000:.1f} s"
    return f"{ms:.0f} ms" if ms >= 10 else f"{ms:.1f} ms" if ms >= 1 else f"{ms:.2f} ms"


def held(name, figure, most, unit="×", known=0):
    """A figure as a table shows it. `known` is the manual's figure, if that misses the target."""
    if figure > most:
        missed.append(f"{name}: {figure:.2f}{unit}, not at most {most}{unit}")
    if figure > NOISE * max(most, known):
        regressed.append(name)
    return f"{figure:.1f}{unit}"


def finish():
    print("", *(f"Missed: {what}" for what in missed), sep="\n")
    for name in regressed:
        print(f"Regressed: {name}")
    sys.exit(bool(regressed))


# For the scripts that print lines.


def report(name, **times):
    print(f"       {name:34}" + "".join(f"  {k} {v:9.3f} ms" for k, v in times.items()), flush=True)


def target(name, ratio, most):
    held(name, ratio, most)
    print(
        f"{'MISSED' if ratio > most else 'ok':6} {name}: {ratio:.2f} (at most {most})", flush=True
    )
