"""A form in a notebook."""

from __future__ import annotations

from html import escape


def framed(page: str, lines: int) -> str:
    """A page in a frame, which its style cannot leave.

    With no script to measure the page, the height is guessed from the `lines` of its text, and
    the reader can drag the corner.
    """
    height = min(max(32 * lines + 64, 160), 900)
    return (
        f'<div style="height: {height}px; resize: vertical; overflow: hidden">'
        '<iframe sandbox title="A form" style="width: 100%; height: 100%; border: 0" '
        f'srcdoc="{escape(page)}"></iframe></div>'
    )
