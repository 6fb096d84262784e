"""Who reads which source, against a plain count of it."""

import random
from collections import Counter

import pytest
from helpers.support import ROUNDS

from xminesweeper.engine import Source, frozen
from xminesweeper.engine.cells import Reader


@pytest.mark.parametrize("seed", range(20 * ROUNDS))
def test_a_source_has_each_reader_as_often_as_that_has_read_it(seed):
    rng = random.Random(seed)
    sources = [Source() for _ in range(rng.choice([2, 8, 80]))]
    readers = [Reader() for _ in range(rng.choice([3, 20, 60]))]
    for turn in range(400):
        reader = rng.choice(readers)
        before = set(reader.reads)
        reads = frozen(rng.choices(sources, k=rng.choice([0, 0, 1, 3, 12, 100])))
        assert set(reads) - before <= set(reader.link(reads))
        for source in sources if turn % 20 == 0 else ():  # looking tidies a long list, so seldom
            wanted = Counter(r for r in readers for read in r.reads if read is source)
            assert bool(source.readers) == bool(wanted)
            assert Counter(source.dependents()) == wanted


def test_readers_that_come_and_go_do_not_pile_up():
    source = Source()
    for _ in range(100):
        Reader().link((source,))
    for _ in range(10_000):
        (reader := Reader()).link((source,))
        reader.link(())
    assert len(source.readers) <= 200
