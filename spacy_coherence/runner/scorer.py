"""The Scorer, which turns texts into plain records."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from os import PathLike, fspath
from typing import Any, TypeAlias, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits

from ..about import __version__
from ..documents.document import Document, with_contexts
from ..documents.markup import MarkupReader
from ..errors import InputError
from ..faults import LABELS
from ..lang.identifying import ANY, AUTO, check_lang, identify
from ..models.interface import traits_of
from ..models.notes.judging import uses_context
from ..pipeline.coherence import Coherence
from ..records import DocumentRecord, Fields
from ..settings import check_int
from .pipelines import PipelineSpec, lacks_topics, rating_pipe, scoring_pipe
from .processing import Result, bounded_batches, make_records, process
from .scores import Score, arrow_schema, blank_score, column_fields, describe_score

R = TypeVar("R", bound=DocumentRecord)
Describe: TypeAlias = Callable[[Language, Doc, Document], Result]
"""A callback that turns a Doc into a result. It must not keep the Doc or edit `nlp`."""


class _Loaded:
    """A loaded pipeline, with the lock that is held while it runs."""

    def __init__(self, spec: PipelineSpec, fingerprint: str) -> None:
        self.nlp, self.lock = spec.load(), threading.RLock()
        self.lang, self.fingerprint = spec.lang, fingerprint

    def apply(
        self, describe: Describe[Result], batch: Sequence[Document]
    ) -> list[Result | Exception]:
        with self.lock:
            nlp = self.nlp
            results = process(nlp, batch, lambda i, doc: describe(nlp, doc, batch[i]))
        for result in results:
            if self.lang and isinstance(result, DocumentRecord):
                result.lang = None if self.lang == ANY else self.lang
        return results


# Equal Scorers share a pipeline, since a cluster worker unpickles a Scorer per task.
# `Scorer.load` never returns the shared pipeline, so no caller can change it.
_load_shared = lru_cache(maxsize=4)(_Loaded)


class Scorer:
    """Scores lists of texts. It can be pickled, and called from several threads.

    Args:
        pipeline: The name or folder of a spaCy pipeline. By default, the embedded one.
        method: The model, by its short name. By default, the pipeline's own.
        lang: The texts' language, such as "es", or "auto" to detect it for each text.
            Records then have a `lang`.
        line_per_sentence: Take each line as one sentence.
        with_topics: Run `topic_comment` even if the model doesn't need it.
        markup: What the strings hold: "plain", "markdown" or "html".
    """

    _pickled: tuple[str, ...] = ("lang", "_spec", "_markup")

    def __init__(
        self,
        pipeline: str | PathLike[str] | None = None,
        *,
        method: str | None = None,
        lang: str | None = None,
        line_per_sentence: bool = False,
        with_topics: bool = False,
        markup: str | None = None,
    ) -> None:
        if not isinstance(pipeline, str | PathLike | None):
            raise InputError(
                "Scorer takes a pipeline's name or folder, so that each process can "
                "load it. Save yours with nlp.to_disk(folder), and pass that."
            )
        name = None if pipeline is None else fspath(pipeline)
        self.lang = lang = None if lang is None else check_lang(lang)
        self._spec = PipelineSpec(name, method, lang, line_per_sentence, with_topics)
        self._markup = markup
        self._start()

    def _start(self) -> None:
        self._read_markup = MarkupReader(self._markup)
        self._loaded: dict[PipelineSpec, _Loaded] = {}
        self._loading, self._owns_nlp = threading.Lock(), False

    def __repr__(self) -> str:
        return f"Scorer({self._spec.pipeline!r}, method={self._spec.method!r})"

    def __getstate__(self) -> dict[str, Any]:
        # `datasets` keys its cache by the pickle, so include all that affects a score.
        key = __version__, self._loaded.get(self._spec, self._spec).fingerprint
        return {name: getattr(self, name) for name in self._pickled} | {"_key": key}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    def load(self) -> Language:
        """Return this Scorer's own pipeline. Changing it affects no other Scorer."""
        if self.lang == AUTO:
            raise InputError("This needs one pipeline, so name one language in `lang`.")
        with self._loading:
            if not self._owns_nlp:
                self._loaded[self._spec] = _Loaded(self._spec, self._spec.fingerprint)
                self._owns_nlp = True
        return self._ready().nlp

    def _ready(self, spec: PipelineSpec | None = None) -> _Loaded:
        """Return the pipeline for `spec`, or the main one, loading it on first use."""
        spec = spec or (self._for_language(ANY) if self.lang == AUTO else self._spec)
        with self._loading:
            if spec not in self._loaded:
                self._loaded[spec] = _load_shared(spec, spec.fingerprint)
            return self._loaded[spec]

    def _for_language(self, lang: str) -> PipelineSpec:
        # Use one model for all languages, even English, so that scores are comparable.
        return replace(self._spec, lang=lang, method=self._spec.method or "contextual")

    def _changed(self, **changes: Any) -> "Scorer":
        # `copy` uses `__getstate__`, so the copy has no loaded pipeline.
        other = copy(self)
        other._spec = replace(self._spec, **changes)
        return other

    @property
    def pipe(self) -> Coherence:
        """The `coherence` component. Accessing it loads the pipeline."""
        return scoring_pipe(self._ready().nlp)

    @property
    def uses_context(self) -> bool:
        return uses_context(self.pipe.model)

    @property
    def faults(self) -> list[str]:
        """The kinds of fault that the model can name."""
        return list(filter(None, LABELS)) if self.lang == AUTO else self.pipe.faults

    @property
    def rating_type(self) -> type | None:
        """The type of ratings (float or str), or None if the pipeline isn't fitted."""
        if self._spec.pipeline is None or not (pipe := rating_pipe(self._ready().nlp)):
            return None
        return float if pipe.grades is None else str

    def schema(self: "Scorer | None" = None) -> Any:
        """Return the records' `pyarrow.Schema`. `Scorer.schema()` omits ratings."""
        scorer = self or Scorer()
        return arrow_schema(scorer.rating_type, scorer.lang)

    def column_schema(self: "Scorer | None" = None) -> Any:
        """Return the Arrow schema of `columns`. A call on the class omits ratings."""
        scorer = self or Scorer()
        return arrow_schema(scorer.rating_type, scorer.lang, as_columns=True)

    def for_fitting(self) -> "Scorer":
        """Return a copy whose Docs keep the features that ratings are fitted to."""
        if self._owns_nlp:
            raise InputError(
                "A fit is built on a saved pipeline, and this Scorer's may have been "
                "changed since. Pass a new Scorer, of a folder if you did change it."
            )
        return self._changed(needs_topics=True, for_fitting=True)

    def for_editing(self) -> "Scorer":
        """Return a Scorer that caches what it has read, to rescore a draft quickly."""
        return self if self._owns_nlp else self._changed(remembers=True)

    def with_topics(self) -> "Scorer":
        """Return this Scorer if it runs `topic_comment`, or else a copy that does."""
        if self._owns_nlp and lacks_topics(self._ready().nlp):
            raise InputError(
                "This needs `topic_comment`, which the pipeline that you loaded lacks. "
                "Make the Scorer with with_topics=True."
            )
        is_ready = self._spec.needs_topics or self._owns_nlp
        return self if is_ready else self._changed(needs_topics=True)

    def is_junk(self, model: str | None) -> bool:
        """Check whether a result's `model` shows that a Cascade rejected the text."""
        return False

    def __call__(
        self, texts: Iterable[object], contexts: Iterable[object] | None = None
    ) -> list[Fields]:
        """Score some texts.

        Args:
            texts: Strings, or the Documents that `read` yields.
            contexts: For each text, None or a preceding text such as its prompt, which
                is read but not scored. Models that can't use a context ignore it.

        Returns:
            A dict for each text, with the fields of the `score` command. A string's
            `id` is its index. A bad text gets an `error`, and the rest are scored.
        """
        return [score.to_json() for score in self._scores(texts, contexts)]

    def columns(
        self, texts: Iterable[object], contexts: Iterable[object] | None = None
    ) -> dict[str, list[Any]]:
        """Score texts as `__call__` does, and return flat columns to add to a table.

        They are `coherence`, `coherence_n_sentences`, `coherence_model`,
        `coherence_warning` and `coherence_error`.
        """
        fields = column_fields(self.rating_type, self.lang)
        columns: dict[str, list[Any]] = {name: [] for name in fields}
        for score in self._scores(texts, contexts):
            for name, field in fields.items():
                columns[name].append(getattr(score, field))
        return columns

    def _scores(
        self, texts: Iterable[object], contexts: Iterable[object] | None
    ) -> Iterator[Score]:
        documents = self.documents(texts)
        if contexts is not None:
            documents = with_contexts(documents, contexts, self._read_markup)
        for batch in bounded_batches(documents):
            blank = blank_score(self.rating_type is not None)
            yield from self._records(describe_score, blank, batch)

    def documents(self, texts: Iterable[object]) -> Iterator[Document]:
        """Wrap strings as Documents in this Scorer's markup. Documents pass through."""
        # Looping over a table would give the names of its columns.
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
            raise InputError(
                "Pass a list or one column of texts, as in scorer([text]), "
                "scorer(frame['text']) or data.map(..., input_columns='text'). For "
                "files, pass spacy_coherence.read(path)."
            )
        if hasattr(texts, "to_pylist"):
            texts = texts.to_pylist()
        return (self._document(index, text) for index, text in enumerate(texts))

    def _document(self, index: int, text: object) -> Document:
        if isinstance(text, Document):
            return text
        try:
            if not isinstance(text, str):
                raise InputError(f"Expected a string, not {type(text).__name__}.")
            return Document(index, f"text {index}", self._read_markup(str(text)))
        except InputError as error:
            return Document(index, f"text {index}", error=str(error))

    def run(
        self, texts: Iterable[object], describe: Describe[R], blank: R, n_process: int
    ) -> Iterator[tuple[Document, R]]:
        """Yield each Document with its `describe` record, or `blank` plus an error.

        describe: Must be picklable if `n_process` is above 1.
        """
        check_int("n_process", n_process, minimum=1)
        documents = self.documents(texts)
        # `self.pipe` loads the pipeline, so a broken one fails before any output. With
        # workers, load it on one thread, since torch's threads don't survive a fork.
        with threadpool_limits(1) if n_process > 1 else nullcontext():
            # Give a slow model small batches, so that the work spreads over workers.
            size = 2_000 if traits_of(self.pipe.model).is_slow else 70_000
        batches = bounded_batches(documents, max_size=size)
        return make_records(partial(self._records, describe, blank), batches, n_process)

    def _records(
        self, describe: Describe[R], blank: R, batch: Sequence[Document]
    ) -> Iterator[R]:
        for document, record in zip(batch, self.apply(describe, batch), strict=True):
            if isinstance(record, Exception):
                lang = None if self.lang else blank.lang
                record = replace(blank, error=str(record), lang=lang)
            record.id = document.id
            yield record

    def apply(
        self, describe: Describe[Result], batch: Sequence[Document]
    ) -> list[Result | Exception]:
        """Run the pipeline, and return each text's `describe` result or its error."""
        if self.lang != AUTO:
            return self._ready().apply(describe, batch)
        langs = [identify(document.text or "") or ANY for document in batch]
        results = {}
        for lang in dict.fromkeys(langs):
            group = [batch[i] for i, code in enumerate(langs) if code == lang]
            pipeline = self._ready(self._for_language(lang))
            results[lang] = iter(pipeline.apply(describe, group))
        return [next(results[lang]) for lang in langs]


def or_default(scorer: Scorer | None) -> Scorer:
    """Check a task's `scorer` argument, and replace None with the default Scorer."""
    if not isinstance(scorer, Scorer | None):
        raise InputError(
            "`scorer` must be a Scorer, such as Scorer(method='contextual') or "
            "Scorer(folder_of_your_pipeline)."
        )
    return scorer or Scorer()
