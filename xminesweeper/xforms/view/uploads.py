"""What is known of uploaded files beside their bytes, which are in the data."""

from __future__ import annotations

from typing import NamedTuple

from ...data.nodes import Node


class FileInfo(NamedTuple):
    digest: str  # of the text that was written, so that a removed file is in no saved game
    name: str
    mediatype: str


def digest(text: str) -> str:
    from hashlib import sha256

    return sha256(text.encode()).hexdigest()


class Uploads(dict[Node, FileInfo]):
    """By the node that each was uploaded to."""

    def held(self, node: Node) -> FileInfo | None:
        """None unless the node has the uploaded file now."""
        file = self.get(node)
        return file if file and file.digest == digest(node.value or "") else None
