"""Reading files within the limits, and keeping a form inside its own folder."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from ..errors import LINK, FormError
from ..limits import Limits

# Windows connects to the host in \\host\share or \??\UNC\host as soon as the name is looked up.
_SHARE = re.compile(r"[\\/](?:[\\/]|\?\?)")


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


def read_stream(stream: BinaryIO | BufferedIOBase, limits: Limits) -> bytes:
    """All of it, or as much as shows that it is past the limit."""
    data = bytearray()
    while len(data) <= limits.file_bytes and (piece := stream.read(1 << 20)):
        data += piece
    return bytes(data)


def version(data: bytes) -> str:
    """Names a file's content. Its time of change would miss two writes that are close together."""
    from hashlib import sha256

    return sha256(data).hexdigest()


def same(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Whether two names lead to one file, through any links. It need not exist yet."""
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)
    except ValueError:
        return False


def descriptor(path: str | os.PathLike[str]) -> int | None:
    """The open file of this process that a name such as /dev/stdout stands for."""
    for _ in range(40):  # links may go round
        folder, name = os.path.split(path)
        if name.isascii() and name.isdigit() and same(folder, "/dev/fd"):
            return int(name) if os.path.lexists(path) else None
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Whatever happens meanwhile, the file has either its old content or the new."""
    try:
        if (number := descriptor(path)) is not None:  # opening it again would empty a log
            with open(number, "wb", closefd=False) as stream:
                stream.write(data)
            return
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            Path(path).write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):  # a move would not ask
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        draft = target.with_name(f".xminesweeper.{os.urandom(4).hex()}.tmp")
        try:
            with open(draft, "xb") as file:
                if target.exists():
                    _copy_permissions(target, draft)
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


def _copy_permissions(old: Path, new: Path) -> None:
    from shutil import copystat

    status = old.stat()
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)) if os.name == "posix" else ():
        with suppress(OSError):  # only a member can give a group, and only root an owner
            os.chown(new, owner, group)
    copystat(old, new)  # with its access control list
    os.utime(new)
    if new.stat().st_gid != status.st_gid:  # that group gets no more than everyone has
        new.chmod(status.st_mode & (~0o070 | status.st_mode << 3))


class MissingFile(FormError):
    def __init__(self, address: str, path: Path) -> None:
        super().__init__(f"cannot read '{address}': there is no such file", event=LINK)
        self.path = path


class Folder:
    """The files that one form may read. A form given as bytes or as a tree has none."""

    def __init__(self, path: Path | None, limits: Limits) -> None:
        self.path = path and Path(os.path.realpath(path))
        self.limits = limits
        self.found: dict[Path, None] = {}  # the files that have been asked for
        self.names: dict[Path, Path] = {}  # the same, by the names used, which may be links
        self.missing: dict[Path, None] = {}  # those that were not there
        self.kept: dict[Path, bytes] = {}  # by `read_once`; the copies of a form share them
        self.versions: dict[Path, str] = {}  # see `DefaultTransport.versions`
        self.fetch: Callable[[str], bytes] = self.read  # or a way to HTTP, where that is allowed

    def find(self, address: str, base: Path | None = None) -> Path:
        """The file at a relative address, taken from `base` or from the form's folder."""
        try:
            parts = urlsplit(address.strip())
            name = unquote(parts.path)
            if parts.netloc or parts.scheme not in ("", "file") or _SHARE.match(name):
                raise ValueError("a form opens no connection")
            if self.path is None:
                raise ValueError("a form that is not loaded from a file has no folder")
            path = Path(os.path.realpath((base or self.path) / name))
            if not path.is_relative_to(self.path):
                raise ValueError("a form reads only files in or below its own folder")
            if not (path in self.kept or path.is_file()):
                self.missing[path] = None
                raise MissingFile(address, path)
        except (ValueError, OSError) as error:
            raise FormError(f"cannot read '{address}': {error}", event=LINK) from None
        self.found[path] = None
        self.names[Path(os.path.normpath((base or self.path) / name))] = path
        return path

    def read(self, address: str) -> bytes:
        return read(self.find(address), self.limits)

    def read_once(self, path: Path) -> bytes:
        """For what a form takes as fixed, such as a schema, whatever becomes of its file."""
        if path not in self.kept:
            self.kept[path] = read(path, self.limits)
            self.versions.setdefault(path, version(self.kept[path]))
        return self.kept[path]

    def read_data(self, address: str) -> bytes:
        if address.strip().lower().startswith(("http:", "https:")):
            return self.fetch(address)
        data = read(path := self.find(address), self.limits)
        self.versions.setdefault(path, version(data))
        return data
