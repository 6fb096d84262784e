"""`explore` beside a search written by hand, and the cost of a move beside a bare step.

python benchmarks/explore.py          the 181,440 states of the 8-puzzle, which takes minutes
python benchmarks/explore.py --quick  the 360 states of the 5-puzzle instead
"""

import resource
import sys
import time
from collections import deque

from measure import finish, report, target

import xminesweeper
from xminesweeper.explore import Options, Search

PUZZLE = """<form xmlns="http://www.w3.org/2002/xforms" xmlns:ev="http://www.w3.org/2001/xml-events">
  <model><instance>
    <puzzle xmlns=""><board>{tiles}</board><scenery>{scenery}</scenery></puzzle>
  </instance></model>
  <repeat ref="board/c">
    <trigger label="{{.}}">
      <action ev:event="DOMActivate">
        <setvalue ref="../c[. = '']" value="context()"/>
        <setvalue ref="."/>
      </action>
    </trigger>
  </repeat>
</form>"""
MOVE = "click board/c[abs(@x - ../c[. = '']/@x) + abs(@y - ../c[. = '']/@y) = 1]"


def puzzle(rows, columns, scenery=0):
    """`scenery` is a number of nodes that take no part in the game."""
    tiles = "".join(
        f'<c x="{at % columns}" y="{at // columns}">{at or ""}</c>' for at in range(rows * columns)
    )
    return xminesweeper.load(PUZZLE.format(tiles=tiles, scenery="<s/>" * scenery).encode())


def by_hand(rows, columns):
    places = range(rows * columns)
    beside = [
        [
            b
            for b in places
            if abs(a % columns - b % columns) + abs(a // columns - b // columns) == 1
        ]
        for a in places
    ]
    seen, waiting = {tuple(places)}, deque([tuple(places)])
    while waiting:
        board = waiting.popleft()
        gap = board.index(0)
        for tile in beside[gap]:
            after = list(board)
            after[gap], after[tile] = after[tile], 0
            if (state := tuple(after)) not in seen:
                seen.add(state)
                waiting.append(state)
    return len(seen)


def cpu(work):
    """The milliseconds of processor time that some work takes, and its result."""
    start = time.process_time()
    result = work()
    return (time.process_time() - start) * 1000, result


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def compare(name, form, move, click, **options):
    def bare():
        for _ in range(500):
            form.click(click)
            form.undo()

    step = min(cpu(bare)[0] for _ in range(3)) / 500
    search, before = Search(form, Options(moves=[move], **options)), peak_bytes()
    total, found = cpu(search.run)
    report(f"{name}, {found.states:,} states", all=total, move=total / found.tried, bare=step)
    target(f"{name}: a move / a step and its undo", total / found.tried / step, 2)
    return total, found.states, peak_bytes() - before


def main():
    rows, columns = (2, 3) if "--quick" in sys.argv else (3, 3)
    name = f"{rows * columns - 1}-puzzle"
    total, states, grown = compare(name, puzzle(rows, columns), MOVE, "board/c[2]")
    if states > 100_000:  # with fewer, the peak of the process says little
        target(f"{name}: kB a state", grown / states / 1000, 1)
    hand, count = cpu(lambda: by_hand(rows, columns))
    assert count == states
    report(f"{name} by hand, {count:,} states", all=hand)
    print(f"       explore takes {total / hand:,.0f} times as long")
    for scenery in 0, 100_000:
        compare(f"{scenery:,} more nodes", puzzle(3, 3, scenery), MOVE, "board/c[2]", depth=12)
    compare("noughts", xminesweeper.load("noughts-and-crosses"), "click //c", "row[1]/c[1]")
    finish()


if __name__ == "__main__":
    main()
