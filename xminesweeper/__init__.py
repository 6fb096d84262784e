"""XForms without a browser."""

from .controls import Control
from .errors import FormError
from .form import Form, load
from .limits import Limits
from .sources import bundled_forms

__all__ = ["Control", "Form", "FormError", "Limits", "bundled_forms", "load"]
