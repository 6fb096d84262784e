"""XPath 3.1, in its 1.0 compatibility mode and with the XForms functions, compiled to Python.

Text passes through `syntax` (a tree), `resolve` (names, types and rewrites) and `generate`
(Python code, which calls `axes`, `values`, `functions`, `lookups` and `totals`).
Other layers start from `Expression`.
"""

from .expression import Expression
from .resolve.terms import Definition, Names, Term
from .runtime.scope import Atom, Environment, Member, Scope, Variable

__all__ = [
    "Atom",
    "Definition",
    "Environment",
    "Expression",
    "Member",
    "Names",
    "Scope",
    "Term",
    "Variable",
]
