"""A game as one HTML file that needs no server: a replay of some steps, or a playable page."""

from .playable import STATES, playable
from .replay import Replay

__all__ = ["STATES", "Replay", "playable"]
