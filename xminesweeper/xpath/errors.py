"""The error of an expression, at any stage."""

from __future__ import annotations

from ..errors import FormError


class XPathError(FormError):
    """A fault at offset `at` of an expression."""

    def __init__(self, message: str, at: int | None = None) -> None:
        super().__init__(message)
        self.at = at
