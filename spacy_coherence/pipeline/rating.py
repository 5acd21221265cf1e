"""Define `coherence_rating`, which predicts a rating on the user's own scale."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import InputError
from ..extensions import rating_names, register_rating
from .versioned import VersionedPipe


class RatingPipe(VersionedPipe):
    """A component that sets `doc._.rating` and its interval, or a warning."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, extension: str, scores: str
    ) -> None:
        super().__init__(vocab, model, name)
        register_rating(extension)
        self.extension = extension
        self.scores = scores

    @property
    def grades(self) -> list[str] | None:
        """The scale's grades, lowest first, or None if the scale is numeric."""
        return self._fitted["scale"]["grades"]

    @property
    def _fitted(self) -> dict[str, Any]:
        if (saved := self.model.attrs["rater"]) is None:
            raise InputError(
                f"'{self.name}' has not been fitted to any ratings. Make a pipeline "
                "with `spacy-coherence fit` or spacy_coherence.fit, and load that."
            )
        return saved

    def predict(self, docs: Iterable[Doc]) -> list[Sequence]:
        """Return each Doc's rating, lower bound, upper bound and warning."""
        return self.model.predict((self._fitted, docs, self.scores))

    def set_annotations(self, docs: Iterable[Doc], ratings: Iterable[Sequence]) -> None:
        # Register again, since an unpickled pipe has not run __init__.
        register_rating(self.extension)
        for doc, rating in zip(docs, ratings, strict=True):
            for name, value in zip(rating_names(self.extension), rating, strict=True):
                doc._.set(name, value)

    @property
    def is_trainable(self) -> bool:
        return False

    def initialize(self, get_examples: Callable, *, nlp: Any = None) -> None:
        """Do nothing. The rater learns only from `fit`, not from spaCy's training."""

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        losses = options.get("losses")
        return {} if losses is None else losses
