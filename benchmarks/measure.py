"""Timing, and holding ratios against their targets."""

import gc
import time
from statistics import median

missed = []


def once(work):
    """The milliseconds that some work takes, and its result."""
    start = time.perf_counter()
    result = work()
    return (time.perf_counter() - start) * 1000, result


def typical(work, runs=5):
    gc.collect()
    return median(once(work)[0] for _ in range(runs))


def report(name, **times):
    print(f"       {name:34}" + "".join(f"  {k} {v:9.3f} ms" for k, v in times.items()), flush=True)


def target(name, ratio, most):
    if ratio > most:
        missed.append(name)
    print(
        f"{'MISSED' if ratio > most else 'ok':6} {name}: {ratio:.2f} (at most {most})", flush=True
    )
