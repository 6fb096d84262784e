"""XForms without a browser."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import FormError

if TYPE_CHECKING:
    from .api.controls import Control
    from .api.form import Form, load, resume
    from .api.sources import bundled_forms
    from .explore import Exploration, explore
    from .limits import Limits
    from .xforms.submission.protocol import Request, Response

__all__ = [
    "Control",
    "Exploration",
    "Form",
    "FormError",
    "Limits",
    "Request",
    "Response",
    "bundled_forms",
    "explore",
    "load",
    "resume",
]

# Imported on first use: the grid tools need no engine, and the engine needs no NumPy.
_HOMES = {
    "Control": "api.controls",
    "Exploration": "explore",
    "Form": "api.form",
    "load": "api.form",
    "resume": "api.form",
    "Limits": "limits",
    "Request": "xforms.submission.protocol",
    "Response": "xforms.submission.protocol",
    "bundled_forms": "api.sources",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("grids", "explore"):  # the package `explore` can be called
            return import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]
