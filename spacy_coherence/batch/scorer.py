"""Texts in, plain records out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike, fspath
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..about import __version__
from ..extensions import warning_name
from .pipelines import PipelineSpec, coherence_pipe
from .processing import Content, Record, bounded_batches, process
from .schema import COLUMNS, column_schema, record_schema


class Scorer:
    """Scores lists of texts. It can be pickled, and loads its pipeline on first use.

    The first three arguments are the command line's --pipeline, --method and
    --line-per-sentence. `with_topics` runs `topic_comment` under any method.
    """

    schema = staticmethod(record_schema)
    column_schema = staticmethod(column_schema)

    def __init__(
        self,
        pipeline: str | PathLike[str] | None = None,
        *,
        method: str | None = None,
        line_per_sentence: bool = False,
        with_topics: bool = False,
    ) -> None:
        if not isinstance(pipeline, str | PathLike | None):
            raise ValueError(
                "Scorer takes a pipeline's name or folder, so that each process can "
                "load it. Save yours with nlp.to_disk(folder), and pass that."
            )
        name = None if pipeline is None else fspath(pipeline)
        self._spec = PipelineSpec(name, method, line_per_sentence, with_topics)
        # `datasets` keys its cache by the pickle, and an upgrade may change the scores.
        self._version = __version__

    def __repr__(self) -> str:
        return f"Scorer({self._spec.pipeline!r}, method={self._spec.method!r})"

    def load(self) -> Language:
        """The pipeline, which each process loads once."""
        return self._spec.load()

    def __call__(self, texts: Iterable[object]) -> list[Record]:
        """A record per text, whose `id` is its index. A bad text gets an `error`."""
        return list(self._records(texts))

    def columns(self, texts: Iterable[object]) -> dict[str, list[Any]]:
        """The results as flat columns, named so that they can join a table's own."""
        columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
        for record in self._records(texts):
            for name, field in COLUMNS.items():
                columns[name].append(record[field])
        return columns

    def _records(self, texts: Iterable[object]) -> Iterable[Record]:
        # Looping over a table would give the names of its columns.
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
            raise ValueError(
                "Pass a list or one column of texts, as in scorer([text]), "
                "scorer(frame['text']) or data.map(..., input_columns='text')."
            )
        if hasattr(texts, "to_pylist"):
            texts = texts.to_pylist()
        contents = (
            str(text)
            if isinstance(text, str)
            else TypeError(f"Expected a string, not {type(text).__name__}.")
            for text in texts
        )
        results = (
            result
            for batch in bounded_batches(contents, lambda content: content)
            for result in self.apply(lambda nlp, doc, _: score_record(nlp, doc), batch)
        )
        for index, result in enumerate(results):
            if isinstance(result, Exception):
                yield {"id": index, **unscored(), "error": str(result)}
            else:
                yield {"id": index, **result, "error": None}

    def apply(
        self,
        describe: Callable[[Language, Doc, int], Record],
        batch: Sequence[Content | Exception],
    ) -> list[Record | Exception]:
        """What `describe` says of each text's Doc, given its index; or the error."""
        nlp = self.load()
        return process(nlp, batch, lambda index, doc: describe(nlp, doc, index))


def unscored() -> Record:
    return {
        "coherence": None,
        "n_sentences": None,
        "sentences": [],
        "model": None,
        "warning": None,
    }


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
        "warning": doc._.get(warning_name(pipe.extension)),
    }
