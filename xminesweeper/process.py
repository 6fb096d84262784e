"""Settings of the Python process that a form borrows while it works, and gives back as found."""

from __future__ import annotations

import gc
import signal
import sys
import threading
from types import FrameType

_FRAMES_PER_LEVEL = 20
_lock = threading.RLock()
_recursion_limits: list[int] = []  # as each open `Workspace` found it


class Workspace:
    """Room to work in: no garbage collection, and enough frames for `depth` levels of nesting.

    Building a graph makes many objects and no garbage, so collecting meanwhile is wasted.
    """

    def __init__(self, depth: int) -> None:
        self.frames = min(1000 + int(depth) * _FRAMES_PER_LEVEL, 2**30)

    def __enter__(self) -> None:
        with _lock:
            self.collecting = gc.isenabled()
            gc.disable()
            _recursion_limits.append(sys.getrecursionlimit())
            sys.setrecursionlimit(max(self.frames, _recursion_limits[-1]))

    def __exit__(self, *_: object) -> None:
        with _lock:
            found = _recursion_limits.pop()
            if not _recursion_limits:  # or another thread may still be deep in a form
                sys.setrecursionlimit(found)
            if self.collecting:
                gc.enable()


class HeldInterrupt:
    """Keeps Ctrl-C back until `deliver` is called, so that it never lands in the middle of an edit.

    Only the main thread is ever interrupted.
    """

    pending = False

    def __enter__(self) -> None:
        self.handler = None
        if callable(handler := signal.getsignal(signal.SIGINT)):
            try:
                signal.signal(signal.SIGINT, self.hold)
            except ValueError:  # this is not the main thread
                return
            self.handler = handler

    def hold(self, number: int, frame: FrameType | None) -> None:
        self.pending = True

    def deliver(self) -> None:
        if self.pending and self.handler is not None:
            self.pending = False
            self.handler(signal.SIGINT, sys._getframe())

    def __exit__(self, *_: object) -> None:
        if self.handler is not None:
            signal.signal(signal.SIGINT, self.handler)
            self.deliver()
