"""Reading files within the limits, and keeping a form inside its own folder."""

from __future__ import annotations

import os
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from ..errors import LINK, FormError
from ..limits import Limits


def read(path: str | os.PathLike[str], limits: Limits) -> bytes:
    try:
        with open(path, "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limits.file_bytes
            data = b"" if too_large else read_stream(file, limits)
    except OSError as error:
        raise FormError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
    except ValueError as error:
        raise FormError(f"cannot read {os.fspath(path)!r}: {error}") from None
    if too_large or len(data) > limits.file_bytes:
        raise limits.exceeded("file_bytes", f"{os.fspath(path)} is too large")
    return data


def read_stream(stream: BinaryIO, limits: Limits) -> bytes:
    """All of it, or as much as shows that it is past the limit."""
    data = bytearray()
    while len(data) <= limits.file_bytes and (piece := stream.read(1 << 20)):
        data += piece
    return bytes(data)


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Whatever happens meanwhile, the file has either its old content or the new."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            Path(path).write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
        try:
            with open(draft, "xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FormError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
    except ValueError as error:
        raise FormError(f"cannot write {os.fspath(path)!r}: {error}") from None


class Folder:
    """The files that one form may read. A form given as bytes or as a tree has none."""

    def __init__(self, path: Path | None, limits: Limits) -> None:
        self.path = path and Path(os.path.realpath(path))
        self.limits = limits
        self.found: dict[Path, None] = {}  # the files that have been asked for

    def find(self, address: str, base: Path | None = None) -> Path:
        """The file at a relative address, taken from `base` or from the form's folder."""
        try:
            parts = urlsplit(address.strip())
            if parts.netloc or parts.scheme not in ("", "file"):
                raise ValueError("a form opens no connection")
            if self.path is None:
                raise ValueError("a form that is not loaded from a file has no folder")
            path = Path(os.path.realpath((base or self.path) / unquote(parts.path)))
            if not path.is_relative_to(self.path):
                raise ValueError("a form reads only files in or below its own folder")
            if not path.is_file():
                raise ValueError("there is no such file")
        except (ValueError, OSError) as error:
            raise FormError(f"cannot read '{address}': {error}", event=LINK) from None
        self.found[path] = None
        return path

    def read(self, address: str) -> bytes:
        return read(self.find(address), self.limits)
