"""The cache that is updated member by member."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from itertools import filterfalse, islice
from typing import Generic, TypeAlias, TypeVar

from .caches import Answer, Cache, CacheRule
from .cells import FEW, Cell, Reads, Source

M = TypeVar("M")

Keys: TypeAlias = Collection[Hashable]
MEMBER = (True,)  # the keys of a candidate that passes, in an index that is only a filter


class Index(Cache, Generic[M]):
    """Candidates by their keys. An answer's readers are told who came or went.

    It keeps no record of what each candidate's test read, only of whose tests read each source. So
    it lets go of no source until half of its candidates have gone.
    """

    watched: dict[Source, M | dict[M, None]]

    def __init__(self, rule: CacheRule, question: Hashable, keyed: bool) -> None:
        super().__init__(rule, question)
        self.members: dict[Hashable, list[M] | dict[M, None]] = {}  # a few take less in a list
        self.keys: dict[M, Keys] | None = {} if keyed else None  # of each member
        self.untested: dict[M, None] = {}
        self.removed: set[M] = set()  # no longer candidates, though still in `watched`
        self.size = 0  # roughly how many candidates it has had since it was last pruned
        self.moves: dict[Answer, list[M]] = {}  # not yet told

    def candidates(self) -> list[M]:
        """All of them, found afresh."""
        raise NotImplementedError

    def survey(self) -> None:
        """Add and remove those that have come and gone, and watch for more."""
        raise NotImplementedError

    def keys_of(self, candidate: M, reads: Reads) -> Keys:
        raise NotImplementedError

    def moved(self, answer: Cell[object], key: Hashable, candidates: list[M]) -> None:
        """Before an answer's readers are told that these have come or gone."""

    def held(self, candidate: M) -> Keys:
        """The keys that it is listed under now."""
        if self.keys is not None:
            return self.keys.get(candidate, ())
        return MEMBER if candidate in self.members.get(True, ()) else ()

    def hear(self, source: Source, detail: object) -> None:
        if isinstance(concerned := self.watched[source], dict):
            self.untested.update(concerned)
        else:
            self.untested[concerned] = None
        if not self.dirty:
            self.wake()

    def add(self, candidate: M) -> None:
        self.removed.discard(candidate)
        self.untested[candidate] = None
        self.size += 1

    def remove(self, candidate: M) -> None:
        self.removed.add(candidate)
        self.untested.pop(candidate, None)
        self._move(candidate, self.held(candidate), ())

    def update(self) -> None:
        if not self.watched:  # it is new, or was dropped and has been revived
            self._start()
        self.survey()
        self._test()
        if 2 * len(self.removed) > self.size:
            self._prune()
        self.untested, self.dirty = {}, False
        moves, self.moves = self.moves, {}
        for answer, moved in moves.items():
            self.moved(answer, answer.key, moved)
            answer.notify(moved)

    def _start(self) -> None:
        self.untested = dict.fromkeys(self.candidates())
        for gone in [m for ms in self.members.values() for m in ms if m not in self.untested]:
            self.remove(gone)
        self.size, self.removed = len(self.untested), set()

    def _prune(self) -> None:
        """Let go of the sources that only removed candidates have read."""
        kept: dict[Source, M | dict[M, None]] = {}
        self.size = 0
        for source, concerned in self.watched.items():
            candidates: Collection[M] = concerned if isinstance(concerned, dict) else [concerned]
            if left := [candidate for candidate in candidates if candidate not in self.removed]:
                kept[source] = dict.fromkeys(left) if len(left) > 1 else left[0]
                self.size += len(left)
        self.watch(kept)
        self.removed.clear()

    def _test(self) -> None:
        keys_of, watched, engine = self.keys_of, self.watched, self.rule.engine
        candidates = [*filterfalse(self.removed.__contains__, self.untested)]
        known, empty = len(watched), not self.members
        reads: Reads = []
        try:
            for start in range(0, len(candidates), 256):
                engine.budget.tick()
                for candidate in candidates[start : start + 256]:
                    old = () if empty else self.held(candidate)
                    if (new := keys_of(candidate, reads)) != old:
                        self._move(candidate, old, new)
                    for source in reads:
                        if (concerned := watched.setdefault(source, candidate)) is candidate:
                            continue
                        if isinstance(concerned, dict):
                            concerned[candidate] = None
                        else:
                            watched[source] = {concerned: None, candidate: None}
                    engine.work += len(reads) // 20 or 1
                    reads.clear()
        finally:  # a dict keeps its order, so the new sources are the last
            if len(watched) > known:
                sources = [*islice(reversed(watched), len(watched) - known)]
                self.join_watchers(sources)
                self.discover(sources)
                self.rule.owner.room -= len(sources)

    def _move(self, member: M, old: Keys, new: Keys) -> None:
        for key in (*old, *new) if old else new:
            members = self.members.get(key)
            if members is None:
                self.members[key] = [member]
            elif key not in old:
                if isinstance(members, dict):
                    members[member] = None
                elif len(members) < FEW:
                    members.append(member)
                else:
                    self.members[key] = dict.fromkeys((*members, member))
            elif key in new:
                continue
            elif len(members) == 1:
                del self.members[key]
            elif isinstance(members, dict):
                del members[member]
            else:
                members.remove(member)
            if self.answers and (answer := self.answers.get(key)) is not None:
                self.moves.setdefault(answer, []).append(member)
        if self.keys is not None:
            self.keys[member] = new
            if not new:
                del self.keys[member]

    def invariant(self) -> None:
        super().invariant()
        pairs = {(key, member) for key, members in self.members.items() for member in members}
        assert pairs == {(key, member) for _, member in pairs for key in self.held(member)}
        if not (self.dirty or self.detached()):
            assert pairs == {(key, c) for c in self.candidates() for key in self.keys_of(c, [])}
