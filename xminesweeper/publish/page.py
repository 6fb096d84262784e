"""What both kinds of page have: the pictures, a panel, and our one script."""

from __future__ import annotations

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from ..render.html import POLICY
from .album import Album


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def page(album: Album, kind: str, panel: str, data: dict[str, object]) -> str:
    """Until the script runs, it shows the state that the album's form is in now."""
    script = f'(() => {{\n"use strict";\n{_read("album.js")}\n{_read(f"{kind}.js")}}})();'
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"{POLICY}; script-src 'sha256-{digest}'"
    data = album.pieces() | data
    # With no "<" in it, no text can end the element that holds it.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return album.whole(
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<style>\n{_read('panel.css')}</style>",
        f'<aside id="xf-panel" class="xf-{kind}" lang="en">{panel}'
        f'<script type="application/json">{text}</script><script>{script}</script></aside>',
    )
