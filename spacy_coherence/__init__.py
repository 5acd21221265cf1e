"""Score how well a text's sentences hang together, with spaCy."""

from .about import __version__
from .batch.scorer import Scorer
from .extensions import register_extensions
from .pipeline.from_sentences import from_sentences
from .pretrained.pipeline import load

__all__ = ["Scorer", "__version__", "from_sentences", "load", "register_extensions"]
