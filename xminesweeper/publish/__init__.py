"""A game as one HTML file that needs no server: with the engine, its states, or a replay."""

from .playable import playable
from .replay import Replay

__all__ = ["Replay", "playable"]
