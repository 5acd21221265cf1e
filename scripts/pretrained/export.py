"""Give the trained default model a judge, and copy it and its tagger into the package.

The weights and thresholds here were chosen on the dev labels.
"""

from pathlib import Path

import numpy
import spacy
import typer
from spacy.language import Language

from spacy_coherence.faults import Fault
from spacy_coherence.models.calibration import Calibration, Scale
from spacy_coherence.models.interface import settings_of
from spacy_coherence.models.judge import Judge
from spacy_coherence.models.linked.scorer import FAULTS
from spacy_coherence.pipeline.coherence import Coherence
from spacy_coherence.pipeline.tagger import VersionedTagger
from spacy_coherence.pretrained import ENGLISH
from spacy_coherence.runner.pipelines import scoring_pipe
from spacy_coherence.training.calibrate import WEAK
from spacy_coherence.training.fit_judge import Cases, fit_judge, gather_cases

from ..marks.planting import read_kind
from ..marks.rows import to_docs
from ..splitter import load_splitter

# How much a sentence of each kind of text counts. Real faults are the hardest to see.
WEIGHTS = {
    "answers": 4.0,
    "written_learners": 3.0,
    "planted": 1.3,
    "docs": 1.0,
    "prose": 1.0,
    "brief": 1.0,
    "brief_strays": 0.2,
    "fluent": 1.0,
    "written_parallels": 0.5,
    "short": 0.2,
    "written_essays": 0.15,
    "written_answers": 0.1,
    "docs_slips": 0.1,
    "prose_slips": 0.1,
}
_PENALTY = 4
_WEAK_BELOW, _SURE_BELOW = 0.5, 0.2


def main(data: Path, trained: Path, release: str) -> None:
    nlp = spacy.load(trained)
    pipe = scoring_pipe(nlp)
    settings = settings_of(pipe.model)
    settings.judge = _fit_judge(pipe, data)
    # Training has put the score on the teacher's scale.
    settings.calibration = Calibration(Scale(0.0, 1.0), Scale(0.0, 1.0), WEAK)
    settings.release, settings.lang = release, "en"
    pipe.to_disk(ENGLISH / "coherence", exclude=["vocab"])
    _copy_tagger(nlp, pipe).to_disk(ENGLISH / "tagger", exclude=["vocab"])


def _fit_judge(pipe: Coherence, data: Path) -> Judge:
    """Fit the judge on the labelled texts that the network was not trained on."""
    splitter = load_splitter()
    parts = []
    for kind, weight in WEIGHTS.items():
        docs = to_docs(splitter, read_kind(splitter, data, ["judge"], kind))
        cases = gather_cases(pipe, docs)
        # Skip the faults that this model can't detect, which would teach it to guess.
        parts.append(
            cases.weighted(weight * numpy.isin(cases.faults, [Fault.NONE, *FAULTS]))
        )
    labels = [str(fault.label) for fault in FAULTS]
    judge = fit_judge(Cases.join(parts), labels, _PENALTY)
    return judge._replace(weak_below=_WEAK_BELOW, sure_below=_SURE_BELOW)


def _copy_tagger(nlp: Language, pipe: Coherence) -> VersionedTagger:
    encoder = pipe.model.get_ref("encoder")
    head, tagger = encoder.get_ref("tags").copy(), nlp.add_pipe("coherence_tagger")
    assert isinstance(tagger, VersionedTagger)
    tagger.cfg["labels"] = labels = head.attrs.pop("labels")
    for name in head.param_names:
        head.set_param(name, head.get_param(name)[..., : len(labels)].copy())
    tagger.model.layers[:] = [encoder.get_ref("trunk"), head]
    tagger.model.set_dim("nO", len(labels))
    return tagger


if __name__ == "__main__":
    typer.run(main)
