"""XForms without a browser."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import FormError

if TYPE_CHECKING:
    from .controls import Control
    from .form import Form, load, resume
    from .limits import Limits
    from .sources import bundled_forms

__all__ = ["Control", "Form", "FormError", "Limits", "bundled_forms", "load", "resume"]

# Imported on first use: the grid tools need no engine, and the engine needs no NumPy.
_HOMES = {
    "Control": "controls",
    "Form": "form",
    "load": "form",
    "resume": "form",
    "Limits": "limits",
    "bundled_forms": "sources",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "grids":
            return import_module(".grids", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]
