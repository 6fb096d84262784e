"""Strongly connected components, by Tarjan's algorithm with a stack in place of recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

V = TypeVar("V")


def components(starts: Iterable[V], edges: Callable[[V], Iterable[V]]) -> list[list[V]]:
    """The components that `starts` reach, each listed after all those that it reaches."""
    found: list[list[V]] = []
    low: dict[V, float] = {}
    unplaced: list[V] = []
    trail: list[tuple[V, int, Iterator[V]]] = []

    def enter(vertex: V) -> None:
        low[vertex] = len(unplaced)
        trail.append((vertex, len(unplaced), iter(edges(vertex))))
        unplaced.append(vertex)

    for start in starts:
        if start not in low:
            enter(start)
        while trail:
            vertex, index, onward = trail[-1]
            for other in onward:
                if other not in low:
                    enter(other)
                    break
                low[vertex] = min(low[vertex], low[other])
            else:
                trail.pop()
                if low[vertex] == index:
                    found.append(unplaced[index:])
                    del unplaced[index:]
                    low.update(dict.fromkeys(found[-1], float("inf")))
                else:
                    low[trail[-1][0]] = min(low[trail[-1][0]], low[vertex])
    return found
