"""Texts in, plain records out."""

from collections.abc import Iterable
from os import PathLike, fspath

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from .pipelines import PipelineSpec, coherence_pipe
from .processing import Record, process

_BATCH_SIZE = 256

UNSCORED: Record = {"coherence": None, "n_sentences": 0, "sentences": [], "model": None}


class Scorer:
    """Scores lists of texts. It can be pickled, and loads its pipeline on first use.

    The arguments are those of the command line's --pipeline, --method and
    --line-per-sentence.
    """

    def __init__(
        self,
        pipeline: str | PathLike[str] | None = None,
        *,
        method: str | None = None,
        line_per_sentence: bool = False,
    ) -> None:
        name = None if pipeline is None else fspath(pipeline)
        self._spec = PipelineSpec(name, method, line_per_sentence)

    def __call__(self, texts: Iterable[object]) -> list[Record]:
        """A record per text, whose `id` is its index. A bad text gets an `error`."""
        if isinstance(texts, str):
            raise ValueError("Pass a list of texts, as in scorer([text]).")
        batches = minibatch(texts, _BATCH_SIZE)
        records = (record for batch in batches for record in self._score(batch))
        return [{"id": index, **record} for index, record in enumerate(records)]

    def _score(self, texts: list[object]) -> Iterable[Record]:
        nlp = self._spec.load()
        strings = [str(text) for text in texts if isinstance(text, str)]
        results = iter(process(nlp, strings, lambda _, doc: score_record(nlp, doc)))
        for text in texts:
            not_text = TypeError(f"Expected a string, not {type(text).__name__}.")
            result = next(results) if isinstance(text, str) else not_text
            if isinstance(result, Exception):
                yield {**UNSCORED, "sentences": [], "error": str(result)}
            else:
                yield {**result, "error": None}


def score_record(nlp: Language, doc: Doc) -> Record:
    pipe = coherence_pipe(nlp)
    assert pipe is not None
    sentences = [
        {"start": s.start_char, "end": s.end_char, "coherence": s._.get(pipe.extension)}
        for s in doc.sents
    ]
    return {
        "coherence": doc._.get(pipe.extension),
        "n_sentences": len(sentences),
        "sentences": sentences,
        "model": pipe.model_name,
    }
