"""Any form, live in a browser. It needs the `web` extra."""

from .app import create_app

__all__ = ["create_app"]
