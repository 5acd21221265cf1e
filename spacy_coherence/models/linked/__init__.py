"""The linked window model: Li & Hovy's sentence vectors with Ermakova's word links."""

from spacy.util import registry

from ...settings import check_int
from ..calibration import Calibration, Scale
from ..interface import CoherenceModel, Traits, build_method
from .encoder import build_encoder
from .scorer import UNLABELLED_FAULTS, build_scorer
from .trunk import build_trunk

# The trainer reads labels, so it lives in `training` and is looked up by name.
_TRAINER = "spacy_coherence.linked_trainer.v1"


@registry.architectures("spacy_coherence.LinkedWindow.v1")
def build_linked_window_v1(
    width: int = 96,
    depth: int = 2,
    hidden_width: int = 128,
    n_words: int = 36000,
    n_learned_words: int = 1000,
) -> CoherenceModel:
    """Build the default model's architecture, untrained, for any language.

    Args:
        width: The width of token states.
        depth: The number of convolutions, each of which sees one token further.
        hidden_width: The width of sentence states.
        n_words: The size of the vocabulary, taken from the training corpus.
        n_learned_words: How many of those learn a vector. The rest keep the pipeline's.

    Returns:
        A model for the `coherence` component.
    """
    sizes = {"width": width, "depth": depth, "hidden_width": hidden_width}
    counts = {"n_words": n_words, "n_learned_words": n_learned_words}
    for name, value in (sizes | counts).items():
        check_int(name, value, minimum=1)
    return build_method(
        "linked_window",
        build_encoder(build_trunk(width, depth, n_learned_words), width, hidden_width),
        build_scorer(hidden_width),
        trainer=registry.get("misc", _TRAINER)(n_words),
        faults=UNLABELLED_FAULTS,
        traits=Traits(has_evidence=True),
        calibration=Calibration(Scale(0.0, 1.0), Scale(0.0, 1.0)),
    )
