"""Incremental recalculation to a fixed point. It knows cells and rules, and nothing of XML.

Read the modules in this order:

    cells        a value that knows its readers
    journal      what a step changed, so that it can be taken back
    rules        the tasks that derive values, and the order in which they run
    caches       answers that are kept for several readers; the memo is the simpler kind
    index        the other kind: candidates by their keys
    calculation  one calculated value
    history      calculations that hold state or are random, and so must not run too often
    evaluation   running a calculation, and storing its result
    cycles       settling calculations that read each other
    schedule     one recalculation, from start to end

All of it keeps one invariant: a calculated value that is not blank was derived from blank, and
nothing that the derivation read has changed since, unless the calculation is dirty. Where cycles
only add information, just one state holds to that with nothing dirty. So the order of work, and
every speed-up, can decide only how long it takes to get there.
"""

from .caches import CacheRule, Caches, Memo, Observer
from .calculation import Calculation, Formula
from .cells import UNTRACKED, Cell, Reads, Source, frozen
from .evaluation import Unsettled
from .history import History
from .index import MEMBER, Index, Keys
from .journal import Changes, Journal
from .rules import Engine, Rule, State, Task
from .schedule import Schedule

__all__ = [
    "MEMBER",
    "UNTRACKED",
    "CacheRule",
    "Caches",
    "Calculation",
    "Cell",
    "Changes",
    "Engine",
    "Formula",
    "History",
    "Index",
    "Journal",
    "Keys",
    "Memo",
    "Observer",
    "Reads",
    "Rule",
    "Schedule",
    "Source",
    "State",
    "Task",
    "Unsettled",
    "frozen",
]
