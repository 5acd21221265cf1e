"""The fitted model that gives a scored Doc a rating on the user's scale."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ...arrays.ragged import Floats
from ...errors import InputError
from ...extensions import read_features
from ...models.layers import plain_layer
from ...models.lexicon import Lexicon
from ..cohesion import INDICES
from ..text import AnalysedText
from .predictors import Profile
from .ridge import Ridge
from .scale import Rating, RatingScale

UNLIKE = {
    "unlike_length": "it is far shorter or longer than any of the rated texts",
    "unlike_wording": "its words and grammar are unlike those of the rated texts",
    "unlike_order": "its sentences read as if shuffled, unlike the rated texts'",
}
"""Why a text that has a score may get no rating."""

# Z-scores are clipped here, so that one rare tag can't make a text an outlier.
_MAX_Z = 6.0


def wording_distance(
    wording: list[Floats], centres: list[Floats], spreads: list[Floats]
) -> float:
    """Compute the root mean square of z-scores, with each block counting the same."""
    squares = [
        numpy.mean((abs(block - centre) / spread).clip(max=_MAX_Z) ** 2)
        for block, centre, spread in zip(wording, centres, spreads, strict=True)
    ]
    return float(numpy.mean(squares) ** 0.5)


@dataclass(frozen=True)
class Likeness:
    """The range of the training texts' features, for detecting outliers."""

    min_words: float
    max_words: float
    centres: list[Floats]
    spreads: list[Floats]
    max_distance: float
    disorder: Ridge
    """A model that gives about 0 to a text as written, and 1 to a shuffled one."""
    middle: float
    max_disorder: list[float]
    """The limits on `disorder`'s output for ratings below `middle`, and for others."""

    def doubt(self, profile: Profile, rating: float) -> str | None:
        """Return a key of `UNLIKE`, or None for a text like the rated ones."""
        distance = wording_distance(profile.wording, self.centres, self.spreads)
        if distance > self.max_distance:
            return "unlike_wording"
        if not self.min_words <= profile.n_words <= self.max_words:
            return "unlike_length"
        limit = self.max_disorder[rating >= self.middle]
        return "unlike_order" if self.disorder.predict(profile.order) > limit else None


@dataclass(frozen=True)
class Rater:
    scale: RatingScale
    ridge: Ridge
    margin: float
    """Half the width of an interval."""
    model: str
    """The name of the coherence model whose features it reads."""
    index_names: list[str]
    """The cohesion indices that it was fitted with. A later release may have more."""
    widths: dict[str, int]
    """The width of each block of predictors, in order."""
    lexicon: Lexicon | None
    """Its own copy of the shipped word vectors, which an upgrade may replace."""
    likeness: Likeness | None = None
    """The outlier check. Raters saved without one rate every text."""

    def rate(self, doc: Doc, extension: str) -> Rating:
        """Rate a Doc. One without a score gets neither a rating nor a warning."""
        model, features = read_features(doc, extension)
        if model != self.model:
            raise _changed(f"the model {self.model!r}, not {model!r}")
        text = AnalysedText.of(doc, extension, self.lexicon)
        if features is None or text is None:
            return Rating()
        profile = Profile.of(text, self.index_names)
        for name, width in self.widths.items():
            if len(profile.blocks.get(name, ())) != width:
                raise _changed(f"other {name} than this pipeline gives")
        row = numpy.concatenate([profile.blocks[name] for name in self.widths])
        value = float(self.ridge.predict(row))
        doubt = self.likeness and self.likeness.doubt(profile, value)
        return Rating(warning=doubt) if doubt else self.scale.rating(value, self.margin)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"lexicon": self.lexicon and self.lexicon._asdict()}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Rater":
        if unknown := [name for name in saved["index_names"] if name not in INDICES]:
            raise InputError(
                f"These ratings were fitted with the index {unknown[0]!r}, which this "
                "release lacks. Upgrade spacy-coherence."
            )
        scale, ridge = RatingScale(**saved["scale"]), Ridge(**saved["ridge"])
        parts: dict[str, Any] = {"scale": scale, "ridge": ridge}
        if saved["lexicon"]:
            parts["lexicon"] = Lexicon(**saved["lexicon"])
        if bounds := saved.get("likeness"):
            disorder = Ridge(**bounds["disorder"])
            parts["likeness"] = Likeness(**bounds | {"disorder": disorder})
        return cls(**saved | parts)


@registry.architectures("spacy_coherence.Rater.v1")
def build_rater_v1() -> Model:
    """Build the model of the `coherence_rating` component. It takes no arguments.

    Returns:
        A model whose attrs["rater"] is None until `fit` stores a `Rater.to_dict()`.
    """
    return plain_layer("rating", _rate, attrs={"rater": None})


def _rate(fitted: dict[str, Any], docs: Iterable[Doc], extension: str) -> list[Rating]:
    rater = Rater.from_dict(fitted)
    return [rater.rate(doc, extension) for doc in docs]


def _changed(what: str) -> InputError:
    return InputError(
        f"The ratings were fitted with {what}. Use the pipeline as it was saved, with "
        "no other `method`, or fit them again."
    )
