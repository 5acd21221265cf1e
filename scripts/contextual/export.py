"""Fit a trained adapter's text score and judge, and copy it into the package."""

from functools import cache, partial
from pathlib import Path

import numpy
import typer

import spacy_coherence
from spacy_coherence.models.calibration import Calibration, Scale
from spacy_coherence.models.contextual.adapter import Adapter, cast_params
from spacy_coherence.models.contextual.heads import PLANTED, RATING_COLUMN, Linear
from spacy_coherence.models.contextual.weighing import Mix
from spacy_coherence.models.interface import CoherenceModel, settings_of
from spacy_coherence.pretrained import ADAPTERS
from spacy_coherence.runner.pipelines import scoring_pipe
from spacy_coherence.training.calibrate import WEAK

from ..marks.judges import fit_english
from ..marks.rows import labels_checksum
from .common import kept
from .fit_ratings import RATED_BY_PEOPLE, TextHead, fit_ratings
from .readings import Read, read_set

_UNTRAINED = {"@architectures": "spacy_coherence.Contextual.v1", "adapter": None}
_MODEL_RATED = ("judge/answers",)
# The share of a set that the multilingual adapter's head is fitted on, if not 0.4.
_MULTILINGUAL_SHARES = {"summeval_dev": 1.0, "passages_train": 0.55}
# The weight of the "opening" term. The multilingual adapter is weaker at order: on the
# translated dev stories, 0.8 detects 50% more shuffles and costs little agreement.
_OPENING = {"en": 0.0, "xx": 0.8}
# The scale of sentence scores without a judge. A likely fault scores below `WEAK`.
_SENTENCE_SCALE = Scale(1.155, 0.5)


def main(
    data: Path, corpus: Path, run: Path, release: str, without: str | None = None
) -> None:
    """Fit the text score and the judge, and save the adapter.

    corpus: The sound prose.
    run: The folder of the last training run.
    release: Such as "en-3", or "xx-2" for the multilingual adapter.

    --without leaves one set's ratings out. That saves a pipeline under `run`, to
    measure, and leaves the package alone.
    """
    lang = release.partition("-")[0]
    config = {"components.coherence.model": _UNTRAINED}
    nlp = spacy_coherence.load(exclude=["tagger", "topic_comment"], config=config)
    pipe = scoring_pipe(nlp).from_disk(run / "last", exclude=["vocab"])
    model, scorer = pipe.model, pipe.model.get_ref("scorer")
    # Round the weights to the precision that they are shipped in.
    cast_params(scorer, "float16")
    cast_params(scorer, "float32")
    mix = scorer.attrs["mix"] = Mix(opening=_OPENING[lang])
    folder = run / f"readings-{pipe.cfg['checksum']:08x}-{labels_checksum():08x}"

    @cache
    def read(name: str) -> Read:
        share = 1 if lang == "en" else _MULTILINGUAL_SHARES.get(name, 0.4)
        path = folder / f"{name.replace('/', '-')}.pickle"
        return kept(path, partial(read_set, model, data, corpus, name, share))

    names = [*RATED_BY_PEOPLE, *(_MODEL_RATED if lang == "en" else ())]
    rated = {name: read(name) for name in names if name != without}
    drawn = [read(name) for name in ("passages_train", "lengths_train", "lengths_dev")]
    settings = settings_of(model)
    if lang == "en":
        settings.judge = fit_english(
            lambda kind: read(f"judge/{kind}").cases, drawn[0].cases
        )
    set_text_head(model, fit_ratings(mix, rated, *drawn))
    settings.release, settings.lang = release, lang
    if without:
        nlp.to_disk(run / f"without-{without}")
    else:
        cast_params(scorer, "float16")
        pipe.to_disk(ADAPTERS[lang], exclude=["vocab"])


def set_text_head(model: CoherenceModel, head: TextHead) -> None:
    """Store the head as one weight vector, as its features are linear in the views."""
    scorer = model.get_ref("scorer")
    adapter = Adapter(scorer)
    planted = adapter.param("W")
    W = (planted[:, 1 : len(PLANTED) + 1] - planted[:, :1]) @ head.outputs[:-1]
    bias = adapter.param("b")
    b = (bias[1 : len(PLANTED) + 1] - bias[0]) @ head.outputs[:-1]
    if adapter.learned.mark_labels:
        W += head.outputs[-1] * adapter.param("marks.W")[:, RATING_COLUMN]
        b += head.outputs[-1] * adapter.param("marks.b")[RATING_COLUMN]
    column = (W + head.views).astype("float32")[:, None]
    adapter.learned.readers = Linear(column, numpy.array([b]))
    scorer.attrs["mix"] = head.mix
    settings_of(model).calibration = Calibration(head.scale, _SENTENCE_SCALE, WEAK)


if __name__ == "__main__":
    typer.run(main)
