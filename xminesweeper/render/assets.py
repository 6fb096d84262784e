"""What a page may refer to. Local images and fonts go inside it; nothing else is ever fetched."""

from __future__ import annotations

import re
from base64 import b64encode
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..data.files import Folder, read
from ..errors import FormError, brief

_TYPES = {
    **{f".{name}": f"image/{name}" for name in ("png", "gif", "jpeg", "webp", "avif", "bmp")},
    **{f".{name}": f"font/{name}" for name in ("woff", "woff2", "ttf", "otf")},
    ".jpg": "image/jpeg",
    ".svg": "image/svg+xml",
    ".ico": "image/x-icon",
}
_SIGNATURES = {
    b"\x89PNG": "png",
    b"GIF8": "gif",
    b"\xff\xd8": "jpeg",
    b"RIFF": "webp",
    b"BM": "bmp",
}


def link(address: str) -> str | None:
    """An address that a person may follow: not one that would run a script."""
    scheme = re.match(r"([^/?#]*):", address)
    safe = scheme is None or scheme[1].strip().lower() in ("http", "https", "mailto", "tel")
    return address if safe else None


def refusal(address: str) -> str | None:
    """What to say in place of an image or a stylesheet, if it is on another machine."""
    remote = re.match(r"\s*(https?:)?//", address, re.I)
    return remote and f"{brief(address.strip())} is remote, and is never fetched"


class Assets:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.spent = 0

    def spend(self, count: int) -> None:
        """A small form must not make a vast page by naming one file many times."""
        self.spent += count
        if self.spent > self.folder.limits.file_bytes:
            raise self.folder.limits.exceeded("file_bytes", "the page takes in too many files")

    def embed(self, address: str, base: Path | None = None) -> str | None:
        address = address.strip()
        if address.startswith(("#", "data:image/", "data:font/")):
            return address
        try:
            # The type comes first, or the folder would note a script, say, as a file that is read.
            type = _TYPES[Path(unquote(urlsplit(address).path)).suffix.lower()]
            data = read(self.folder.find(address, base), self.folder.limits)
        except (FormError, KeyError, ValueError):
            return None
        return self._take_in(type, data)

    def image(self, data: bytes | None) -> str | None:
        """A `data:` address for an image. Its bytes give the type, as a form may say `image/*`."""
        if not data:
            return None
        kind = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), None)
        if kind is None and b"<svg" in data[:2000]:
            kind = "svg+xml"
        return kind and self._take_in(f"image/{kind}", data)

    def _take_in(self, type: str, data: bytes) -> str:
        self.spend(len(data))
        return f"data:{type};base64,{b64encode(data).decode()}"
