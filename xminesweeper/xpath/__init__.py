"""XPath 3.1, in its 1.0 compatibility mode and with the XForms functions, compiled to Python.

Text passes through `syntax` (a tree), `resolve` (typed terms), `plan` (scans, look-ups and memos)
and `printer` (Python code, which calls `runtime` and `functions`).
Other layers start from `Expression`, and reach `plan` and `printer` only through the names here.
"""

from .errors import XPathError
from .expression import Expression
from .plan.paths import nested_path, unfold
from .printer.generate import generate, index_for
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
    "XPathError",
    "generate",
    "index_for",
    "nested_path",
    "unfold",
]
