"""An independent copy of a running form, by way of a saved game, which has all its state."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..limits import Limits
from ..xforms.actions.processor import Processor
from .saving import SavedGame, write
from .sources import Source


def snapshot(processor: Processor) -> SavedGame:
    """It has no source: a copy takes its original's, though the file may have changed since."""
    limits: Limits = processor.document.limits
    # A saved game has the data twice, and one level further down.
    roomy = replace(limits, file_bytes=sys.maxsize, nodes=sys.maxsize, depth=limits.depth + 2)
    with TemporaryDirectory() as folder:
        write(processor, Source(b"<form/>", "<form>"), file := Path(folder, "game"))
        return SavedGame(file, roomy)
