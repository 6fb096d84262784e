"""Mine grids as NumPy arrays. Nothing here uses the forms engine."""

from .counting import clues
from .placing import generate
from .reading import read
from .styles import STYLES, Sheet
from .writing import write

__all__ = ["STYLES", "Sheet", "clues", "generate", "read", "write"]
