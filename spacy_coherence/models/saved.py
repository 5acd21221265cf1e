"""Typed settings that thinc saves with a model's weights, as one of its attrs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import srsly
from spacy.util import logger
from thinc.api import Model, deserialize_attr, serialize_attr

from .calibration import Calibration
from .judge import Judge

TUNED = "+tuned"


@dataclass(slots=True)
class Saved:
    """The base class of saved settings.

    A field missing from the saved data gets its default, not the built model's value.
    """


@serialize_attr.register(Saved)
def _save(_: object, value: Saved, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps(asdict(value))


@deserialize_attr.register(Saved)
def _load(built: Saved, data: bytes, name: str, model: Model) -> Saved:
    return type(built)(**srsly.msgpack_loads(data))


@dataclass(slots=True)
class Settings(Saved):
    """The settings that every model saves beside its weights."""

    is_trained: bool
    faults: Sequence[str]
    """The labels of the faults that the model can report without a judge."""
    calibration: Calibration
    judge: Judge | None = None
    """The judge. Without one, a sentence keeps the method's own score and fault."""
    sure_below: float = 1.0
    """Without a judge, a finding is reported as sure if it scores below this."""
    release: str = ""
    """The version of shipped weights."""
    lang: str = ""
    """The language of the weights, if they serve only one."""
    notes: str = ""
    """The judges that find notes, serialized by `pack_judges`."""

    def __post_init__(self) -> None:
        self.calibration = Calibration.from_saved(self.calibration)
        self.judge = self.judge and Judge(*self.judge)

    @property
    def thresholds(self) -> tuple[float | None, float]:
        """The score thresholds for reporting a finding, and for calling it sure."""
        if self.judge:
            return self.judge.weak_below, self.judge.sure_below
        return self.calibration.weak_below, self.sure_below

    @property
    def named_faults(self) -> Sequence[str]:
        return self.judge.labels if self.judge else self.faults

    @property
    def is_as_shipped(self) -> bool:
        return bool(self.release) and not self.release.endswith(TUNED)

    def mark_trained(self, lang: str) -> None:
        """Record that the model has been trained on texts in this language."""
        self.is_trained = True
        if self.lang and lang:
            self.lang = lang

    def mark_tuned(self, model_name: str) -> None:
        """Record that the weights changed: drop the judges, and tag the release."""
        if self.judge:
            logger.warning(
                "Training drops the judge of '%s'. Until a new one is fitted, a "
                "sentence is a finding by its score alone, which is less reliable.",
                model_name,
            )
        self.judge, self.notes = None, ""
        if self.is_as_shipped:
            self.release += TUNED
