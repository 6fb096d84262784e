"""XPath 1.0 with the XForms function library, compiled to Python.

Text passes through `syntax` (a tree), `resolve` (names, types and rewrites) and `generate`
(Python code, which calls `axes`, `values`, `functions`, `lookups` and `totals`).
`Expression` is the door.
"""

from .expression import Expression
from .scope import Environment, Scope
from .terms import Definition, Names, Term

__all__ = ["Definition", "Environment", "Expression", "Names", "Scope", "Term"]
