"""Incremental recalculation to a fixed point. It knows nodes and dependencies, not XForms.

Read `agenda` (what runs when), then `graph` (how one value is brought up to date, and how a
cycle lets go).
"""

from .agenda import Agenda, Rule, Task
from .graph import Computation, Formula, Graph, Unsettled

__all__ = ["Agenda", "Computation", "Formula", "Graph", "Rule", "Task", "Unsettled"]
