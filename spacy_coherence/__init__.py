"""Score how well a text's sentences hang together, with spaCy."""

from .about import __version__
from .batch.scorer import Scorer
from .extensions import register_extensions
from .pipeline.from_sentences import from_sentences
from .pretrained.pipeline import load
from .report.document import render
from .report.explanations import explain, paragraphs
from .training.calibrate import calibrate

__all__ = [
    "Scorer",
    "__version__",
    "calibrate",
    "explain",
    "from_sentences",
    "load",
    "paragraphs",
    "register_extensions",
    "render",
]
