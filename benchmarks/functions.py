"""Recursive functions over sequences: a negamax for Connect Four, in XPath and in Python.

The board has a margin, so that no walk leaves it: rows of 8 places, of which the last is not
played, and an unplayed row above and below.
"""

from xml.sax.saxutils import quoteattr

from measure import held, row, table, typical

import xminesweeper

DEPTH = 4
FUNCTIONS = {
    "run($board, $at, $step, $who)": """
        if ($board[$at + $step] = $who) then 1 + run($board, $at + $step, $step, $who) else 0""",
    "wins($board, $at, $who)": """
        some $step in (1, 7, 8, 9) satisfies
            run($board, $at, $step, $who) + run($board, $at, -$step, $who) ge 3""",
    "put($items, $at, $item)": """
        subsequence($items, 1, $at - 1), $item, subsequence($items, $at + 1)""",
    "score($board, $heights, $who, $depth, $column)": """
        let $at := 9 + 8 * $heights[$column] + $column
        return if (wins($board, $at, $who)) then 100 + $depth
        else 4 - abs($column - 4) - negamax(
            put($board, $at, $who), put($heights, $column, $heights[$column] + 1),
            -$who, $depth - 1)""",
    "negamax($board, $heights, $who, $depth)": """
        if ($depth = 0) then 0
        else max((-1000, for $column in 1 to 7 return
            if ($heights[$column] lt 6) then score($board, $heights, $who, $depth, $column)
            else ()))""",
}


def run(board, at, step, who):
    return 1 + run(board, at + step, step, who) if board[at + step - 1] == who else 0


def wins(board, at, who):
    return any(run(board, at, step, who) + run(board, at, -step, who) >= 3 for step in (1, 7, 8, 9))


def put(items, at, item):
    return [*items[: at - 1], item, *items[at:]]


def score(board, heights, who, depth, column):
    at = 9 + 8 * heights[column - 1] + column
    if wins(board, at, who):
        return 100 + depth
    after = put(board, at, who), put(heights, column, heights[column - 1] + 1)
    return 4 - abs(column - 4) - negamax(*after, -who, depth - 1)


def negamax(board, heights, who, depth):
    if depth == 0:
        return 0
    columns = (column for column in range(1, 8) if heights[column - 1] < 6)
    return max([-1000, *(score(board, heights, who, depth, column) for column in columns)])


def main():
    board, heights, who = [0] * 66, [0] * 7, 1
    for column in 4, 4, 3, 5, 3, 2:
        board[8 + 8 * heights[column - 1] + column], who = who, -who
        heights[column - 1] += 1
    functions = "".join(
        f'<function signature="{signature}"><result value={quoteattr(body)}/></function>'
        for signature, body in FUNCTIONS.items()
    )
    data = f'<d xmlns=""><board>{" ".join(map(str, board))}</board></d>'
    form = xminesweeper.load(
        f"""<form xmlns="http://www.w3.org/2002/xforms">
        <model><instance>{data}</instance>{functions}</model></form>""".encode()
    )
    call = f"negamax(tokenize(board) ! number(), {tuple(heights)}, {who}, {DEPTH})"
    assert form.evaluate(call) == negamax(board, heights, who, DEPTH)
    ours = typical(lambda: form.evaluate(call))
    theirs = typical(lambda: negamax(board, heights, who, DEPTH))
    table("recursive functions", "XPath", "Python", "ratio")
    name = f"Connect Four, searched {DEPTH} moves deep"
    row(name, ours, theirs, held(name, ours / theirs, 25))
