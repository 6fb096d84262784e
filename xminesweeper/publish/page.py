"""What every kind of page is made with; and the page that shows an album, with its panel."""

from __future__ import annotations

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from ..render.host import wrap
from ..render.html import POLICY
from .album import Album


def own_file(name: str | Path) -> str:
    """A script or a stylesheet of this package's. A relative name starts from this folder."""
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def data_element(value: object, id: str | None = None, ascii: bool = False) -> str:
    text = json.dumps(value, ensure_ascii=ascii, separators=(",", ":"))
    # With no "<" in it, no text can end the element that holds it.
    return wrap("script", {"type": "application/json", "id": id}, text.replace("<", "\\u003c"))


def head(styles: str, script: str, allowed: str = "") -> str:
    """The styles, and a policy that admits only this script and what else is `allowed`."""
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"{POLICY}; script-src 'sha256-{digest}'{allowed}"
    meta = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    return f"{meta}\n<style>\n{styles}</style>"


def page(album: Album, kind: str, panel: str, data: dict[str, object]) -> str:
    """Until the script runs, it shows the state that the album's form is in now."""
    script = f'(() => {{\n"use strict";\n{own_file("album.js")}\n{own_file(f"{kind}.js")}}})();'
    panel += f"{data_element(album.pieces() | data)}<script>{script}</script>"
    aside = f'<aside id="xf-panel" class="xf-{kind}" lang="en">{panel}</aside>'
    return album.whole(head(own_file("panel.css"), script), aside)
