"""XPath 1.0 with the XForms function library, compiled to Python.

Text passes through `syntax` (a tree), `resolve` (names, types and rewrites) and `generate`
(Python code, which calls `axes`, `values`, `functions`, `lookups` and `totals`).
Other layers start from `Expression`.
"""

from .expression import Expression
from .scope import Environment, Member, Scope
from .terms import Definition, Names, Term

__all__ = ["Definition", "Environment", "Expression", "Member", "Names", "Scope", "Term"]
