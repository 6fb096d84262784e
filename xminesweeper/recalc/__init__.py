"""Incremental recalculation to a fixed point. It knows nodes and dependencies, not XForms.

Read `agenda` (what runs when), `computation` (one calculated value), then `graph` (how a value is
brought up to date, and how a cycle lets go).
"""

from .agenda import Agenda, Rule, Task
from .computation import Computation, Formula
from .graph import Graph, Unsettled

__all__ = ["Agenda", "Computation", "Formula", "Graph", "Rule", "Task", "Unsettled"]
