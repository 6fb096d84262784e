"""The two speed-ups that keep an answer: memos and indexes. Both follow one protocol.

- A cache is fresh whenever it is read. Its readers depend on the *answer* that they asked for.
- It is never on a cycle: a calculation of its own rank does without it.
- It is never journalled. Going back makes it dirty, like any other change.
- It is dropped once nobody wants its answers.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Generic, TypeVar, cast

from .cells import UNTRACKED, Cell, Reader, Reads, Source, frozen
from .rules import Agenda, Rule, Task

V = TypeVar("V")


class CacheRule(Rule):
    """The caches of one expression, by what they were asked."""

    caching = True

    def __init__(self, owner: Caches) -> None:
        super().__init__(owner.agenda)
        self.owner = owner
        self.caches: dict[Hashable, Cache] = {}
        self.sources: list[CacheRule] = []  # of the caches that its own have read

    @property
    def usable(self) -> bool:
        return self.engine.shortcuts and self.rank is not self.agenda.current

    def follow(self, other: Rule) -> None:
        super().follow(other)
        if isinstance(other, CacheRule):
            self.sources.append(other)

    def joined(self) -> None:
        for cache in self.caches.values():
            cache.leave_cycles()


def _pull(rules: Iterable[CacheRule], seen: set[CacheRule]) -> None:
    """Run the dirty caches of some rules, so that their readers know whether they are dirty."""
    for rule in rules:
        if rule.sources and rule not in seen:
            seen.add(rule)
            _pull(rule.sources, seen)
        while rule.waiting:
            rule.waiting[0].run()
            rule.waiting.popleft()


class Caches(dict[Hashable, CacheRule]):
    """The cache rules of one model, by their code."""

    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.room = 100  # the answers and reads that may be added before the next sweep

    def __missing__(self, code: Hashable) -> CacheRule:
        return self.setdefault(code, CacheRule(self))

    def flush(self) -> None:
        """Pass every change on to the readers of the caches."""
        while self.agenda.heap and (
            due := [
                rule
                for _, rank in self.agenda.heap
                for rule in rank.due
                if rule.waiting and isinstance(rule, CacheRule)
            ]
        ):
            _pull(due, set())

    def sweep(self) -> None:
        """Drop what has no reader and was not asked for lately. Not while anything is evaluated."""
        if self.room < 0:
            caches = [cache for rule in self.values() for cache in rule.caches.values()]
            self.room = 100 + sum(cache.sweep() for cache in caches) // 2


class Answer(Cell[object]):
    __slots__ = ("asked", "key")

    asked: bool  # since the last sweep
    key: Hashable


class Cache(Task):
    journalled = False
    rule: CacheRule

    def __init__(self, rule: CacheRule, question: Hashable) -> None:
        super().__init__(rule)
        self.question, self.dirty = question, True
        self.answers: dict[Hashable, Answer] = {}
        rule.caches[question] = self

    def update(self) -> None:
        raise NotImplementedError

    def detached(self) -> bool:
        """Whether what it is about has been deleted, so that it might miss a change."""
        return False

    def refresh(self) -> None:
        if self.rule.sources:
            _pull(self.rule.sources, set())
        if self.dirty:
            self.update()

    def answer(self, key: Hashable, reads: Reads) -> Answer:
        if (answer := self.answers.get(key)) is None:
            answer = self.answers[key] = Answer(None)
            answer.key, answer.writer = key, self
            self.rule.owner.room -= 1
        answer.asked = True
        reads.append(answer)
        return answer

    def wake(self) -> None:
        if not self.dirty:
            self.dirty = True
            self.enqueue()
            if self.rule.rank.recursive:  # undo may have brought back a reader from before
                self.leave_cycles()

    def leave_cycles(self) -> None:
        """Wake the calculations that read it before their rank was found to be its own."""
        readers = (reader for answer in self.answers.values() for reader in answer.dependents())
        for task in (reader for reader in readers if isinstance(reader, Task)):
            if task.rule.calculates and task.rule.rank is self.rule.rank:
                task.wake()

    def wanted(self) -> bool:
        return any(answer.readers or answer.watchers for answer in self.answers.values())

    def run(self) -> None:
        if self.dirty and self.wanted():
            self.drop() if self.detached() else self.refresh()

    def drop(self) -> None:
        self.link(())
        self.watch(())
        self.dirty = False
        del self.rule.caches[self.question]
        answers, self.answers = self.answers, {}
        for answer in answers.values():
            answer.notify()

    def sweep(self) -> int:
        """Returns the size of what is left."""
        self.answers = {k: a for k, a in self.answers.items() if a.readers or a.watchers or a.asked}
        for answer in self.answers.values():
            answer.asked = False
        if not self.answers:
            self.drop()
        return len(self.answers) + len(self.reads) + len(self.watched)

    def revive(self, output: Source) -> Source:
        if (cache := self.rule.caches.get(self.question)) is None:
            cache = self.rule.caches[self.question] = self
            self.dirty = True
        if cache.dirty:
            cache.enqueue()
        return cache.revived(cast(Answer, output).key)

    def revived(self, key: Hashable) -> Answer:
        return self.answer(key, UNTRACKED)


class Memo(Cache, Generic[V]):
    """A pure function of tracked values, taken once for all its readers."""

    value: V | None = None

    def __init__(self, rule: CacheRule, question: Hashable, compute: Callable[[Reads], V]) -> None:
        super().__init__(rule, question)
        self.compute = compute

    @staticmethod
    def of(rule: CacheRule, question: Hashable, compute: Callable[[Reads], V]) -> Memo[V]:
        return cast("Memo[V] | None", rule.caches.get(question)) or Memo(rule, question, compute)

    def read(self, reads: Reads, key: Hashable = None) -> V:
        """If the value is a mapping, a reader that gives a key depends on that entry alone."""
        self.refresh()
        self.answer(key, reads).value = self._part(key)
        return cast(V, self.value)

    def _part(self, key: Hashable) -> object:
        return self.value if key is None else cast("Mapping[Hashable, object]", self.value).get(key)

    def revived(self, key: Hashable) -> Answer:
        answer = self.answer(key, UNTRACKED)
        answer.value = self._part(key) if self.value is not None else None
        return answer

    def update(self) -> None:
        reads: Reads = []
        self.keep(self.compute(reads), reads)

    def keep(self, value: V, reads: Reads) -> None:
        self.rule.engine.work += len(reads) // 20 or 1
        self.value, self.dirty = value, False
        if (read := frozen(reads)) != self.reads:
            self.rule.owner.room -= len(read) - len(self.reads)
            self.discover(self.link(read))
        for key, answer in self.answers.items():
            if not _same(part := self._part(key), answer.value):
                answer.value = part
                answer.notify()

    def invariant(self) -> None:
        super().invariant()
        assert self.dirty or self.detached() or _same(self.compute([]), self.value)


def _same(one: object, other: object) -> bool:
    if type(one) is list and type(other) is list:
        return len(one) == len(other) and all(map(_same, one, other))
    # Unlike `==`, repr() takes NaN for itself, and tells the two zeros apart. The type tells a
    # decimal from a double.
    return type(one) is type(other) and (bool(one and one == other) or repr(one) == repr(other))


class Observer(Reader):
    """A reader outside the agenda, such as a control, that is derived again when looked at."""

    sources: Collection[CacheRule] = ()

    def outdated(self) -> bool:
        if self.sources and not self.dirty:
            _pull(self.sources, set())
        return self.dirty

    def observe(self, reads: Reads) -> None:
        if (read := frozen(reads)) == self.reads:
            return
        self.link(read)
        if sources := {cast(Cache, s.writer).rule for s in read if type(s) is Answer}:
            self.sources = sources
