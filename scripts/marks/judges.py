"""Fit the judges of the two shipped adapters.

The weights and thresholds here were chosen on the dev labels.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random

import numpy
import srsly
import typer
from spacy.tokens import Doc

import spacy_coherence
from spacy_coherence.faults import LABELS, Fault
from spacy_coherence.models.contextual.adapter import cast_params
from spacy_coherence.models.interface import settings_of
from spacy_coherence.models.judge import Judge
from spacy_coherence.pretrained import ADAPTERS
from spacy_coherence.runner.pipelines import scoring_pipe
from spacy_coherence.training.fit_judge import Cases, fit_judge, gather_cases

from ..splitter import load_splitter
from .planting import plant_faults, read_kind
from .rows import to_docs

# How much a sentence of each kind of text counts. The faults of model-written texts are
# easier to see than real ones, and a judge that is fitted mostly to them is too sure.
WEIGHTS = {
    "answers": 3.0,
    "written_answers": 0.2,
    "written_parallels": 0.5,
    "written_essays": 0.5,
    "written_learners": 3.0,
    "docs": 0.5,
    "prose": 0.5,
    "docs_slips": 0.3,
    "prose_slips": 0.3,
    "short": 2.5,
    "stories": 0.2,
    "summaries": 1.0,
    "booookscore": 0.7,
    "planted": 0.6,
}
# A model-written essay is plainly sound or plainly at fault, and a real one is often in
# between. With their marks at full weight, the judge flags far too much of real essays.
_ESSAYS, _ESSAY_MARKS = ("written_essays", "written_learners"), 0.12
# The encoder's own logits need little correction, and there are few real texts.
_PENALTY = 4
# The sample weight of a stray from the text's own field, in the damaged passages.
_PASSAGE_STRAYS = 0.5
# The weights for the multilingual adapter, which was not trained on the labels and
# detects few real faults.
_UNTAUGHT_WEIGHTS = {
    "answers": 1.5,
    "written_answers": 0.3,
    "written_essays": 0.2,
    "written_learners": 0.6,
    "docs": 1.0,
    "prose": 1.0,
    "docs_slips": 0.5,
    "prose_slips": 0.5,
    "short": 0.5,
    "stories": 0.05,
    "summaries": 0.1,
    "booookscore": 0.4,
    "planted": 0.7,
    "translations": 1.0,
}
_UNTAUGHT_WEAK, _UNTAUGHT_SURE = 0.35, 0.25
_N_STORIES, _N_SENTENCES = 8, 9
# The multilingual adapter was not trained to detect the other three faults.
_MULTILINGUAL_FAULTS = ("gap", "stray", "repeat", "garbled", "cut_off")


def fit_english(cases_of: Callable[[str], Cases], passages: Cases) -> Judge:
    """Fit the judge of the English adapter.

    cases_of: Returns the cases of one kind of text, held out from the encoder.
    passages: Cases with planted damage. Only the strays are sure to be faults.
    """
    parts = [passages.weighted(_PASSAGE_STRAYS * (passages.faults == Fault.STRAY))]
    for kind, weight in WEIGHTS.items():
        cases = cases_of(kind)
        is_lighter = (cases.faults != Fault.NONE) & (kind in _ESSAYS)
        parts.append(cases.weighted(weight * numpy.where(is_lighter, _ESSAY_MARKS, 1)))
    return fit_judge(Cases.join(parts), list(filter(None, LABELS)), _PENALTY)


def main(data: Path, release: str) -> None:
    """Give the multilingual adapter a judge."""
    nlp = spacy_coherence.load(
        method="contextual",
        exclude=["tagger", "topic_comment"],
        config={"components.coherence.model.adapter": "xx"},
    )
    pipe = scoring_pipe(nlp)
    parts = [
        gather_cases(pipe, docs).weighted(_UNTAUGHT_WEIGHTS[name])
        for name, docs in _sources(data)
    ]
    settings, scorer = settings_of(pipe.model), pipe.model.get_ref("scorer")
    judge = fit_judge(Cases.join(parts), _MULTILINGUAL_FAULTS)
    settings.judge = judge._replace(
        weak_below=_UNTAUGHT_WEAK, sure_below=_UNTAUGHT_SURE
    )
    settings.release = release
    scorer.attrs["adapter"].earlier, settings.lang = None, "xx"
    cast_params(scorer, "float16")
    pipe.to_disk(ADAPTERS["xx"], exclude=["vocab"])


def _sources(data: Path) -> Iterator[tuple[str, Iterable[Doc]]]:
    splitter = load_splitter()
    for kind in [name for name in _UNTAUGHT_WEIGHTS if name != "translations"]:
        yield kind, to_docs(splitter, read_kind(splitter, data, ["judge"], kind))
    yield "translations", _translations(data)


def _translations(data: Path) -> Iterator[Doc]:
    """Yield the openings of news stories in each language, sound and damaged."""
    stories = defaultdict(list)
    for row in srsly.read_gzip_jsonl(data / "prose" / "multilingual.jsonl.gz"):
        if (row["source"], row["split"]) == ("ntrex", "train") and row["lang"] != "en":
            text = " ".join(row["sentences"][1 : _N_SENTENCES + 1])
            stories[row["lang"]].append(row | {"text": text, "marks": []})
    for lang, rows in sorted(stories.items()):
        splitter, chosen = load_splitter(lang), Random(lang).sample(rows, _N_STORIES)
        yield from to_docs(splitter, [*chosen, *plant_faults(splitter, chosen)])


if __name__ == "__main__":
    typer.run(main)
