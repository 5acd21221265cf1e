"""Search for the best order of a text's sentences, with any method's scores."""

from .climbing import best_order
from .guided import guided_order

__all__ = ["best_order", "guided_order"]
