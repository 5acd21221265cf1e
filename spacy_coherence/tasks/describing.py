"""Do the work of the `score`, `explain` and `indices` commands."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc

from ..analysis.cohesion import INDICES, indices
from ..analysis.explained import Explained, describe_sentences
from ..documents.document import Document
from ..errors import InputError
from ..extensions import warning_name
from ..records import ABSENT, DocumentRecord, Fields, with_columns
from ..runner.pipelines import scoring_pipe
from ..runner.scorer import Scorer, or_default
from ..runner.scores import Score, blank_score, describe_score
from ..safe_text import one_line
from ..wording import number

# Each explained sentence takes kilobytes. Prose of the maximum length has far fewer.
MAX_PARTS = 50_000
_TOO_MANY = "It has over {:,} {}, too many to explain. Split it."
_NAME_WIDTH = max(map(len, INDICES))


def score_documents(
    texts: Iterable[object],
    scorer: Scorer | None = None,
    *,
    with_text: bool = False,
    n_process: int = 1,
) -> Iterator[Score]:
    """Score many texts, as the `score` command does.

    Args:
        texts: Strings, or the Documents that `read` yields.
        scorer: The model to use. By default, the default English one.
        with_text: Add the prose, which each sentence's `start` and `end` point into.
        n_process: How many processes to use.

    Returns:
        A record for each text, in order and as it is ready.
    """
    scorer = or_default(scorer)
    blank = blank_score(scorer.rating_type is not None)
    blank.text = None if with_text else ABSENT
    done = scorer.run(texts, partial(_score, with_text), blank, n_process)
    return (record for _, record in done)


def _score(with_text: bool, nlp: Language, doc: Doc, document: Document) -> Score:
    score = describe_score(nlp, doc, document)
    if with_text:
        score.text = doc.text
    return score


def explain_documents(
    texts: Iterable[object], scorer: Scorer | None = None, *, n_process: int = 1
) -> Iterator[Explained]:
    """Explain each sentence: its score, links, finding and position in the file.

    Args:
        texts: Strings, or the Documents that `read` yields.
        scorer: The model to use. By default, the default English one.
        n_process: How many processes to use.

    Returns:
        A record for each text, with the fields of the `explain` command.
    """
    scorer = or_default(scorer).with_topics()
    documents = map(_within_limit, scorer.documents(texts))
    done = scorer.run(documents, _explain, Explained(), n_process)
    return (record.locate(document) for document, record in done)


def _explain(nlp: Language, doc: Doc, document: Document) -> Explained:
    if sum(1 for _ in doc.sents) > MAX_PARTS:
        raise InputError(_TOO_MANY.format(MAX_PARTS, "sentences"))
    return describe_sentences(doc, scoring_pipe(nlp).extension)


def _within_limit(document: Document) -> Document:
    prose = document.prose
    # Finding blocks is slow, and a short plain text can't have too many of them.
    is_short = prose and not prose.marked_blocks and len(prose.text) < MAX_PARTS
    if is_short or len(document.blocks) <= MAX_PARTS:
        return document
    error = _TOO_MANY.format(MAX_PARTS, "paragraphs")
    return replace(document, prose=None, annotated=None, error=error)


@dataclass(kw_only=True)
class Indices(DocumentRecord):
    warning: str | None = None
    values: Fields = field(default_factory=lambda: dict.fromkeys(INDICES))

    def to_json(self) -> Fields:
        leading = {"id": self.id, **self.last_fields, "warning": self.warning}
        return with_columns(leading | self.values, self.columns)

    def to_lines(self) -> Iterator[str]:
        """List one index per line, as no terminal is wide enough for a row."""
        problem = "error" if self.error else self.warning
        yield one_line(f"{self.title}: {problem}" if problem else self.title)
        if not self.error:
            for name, value in self.values.items():
                yield f"  {name:{_NAME_WIDTH}} {number(value, 3):>10}"


def index_documents(
    texts: Iterable[object], scorer: Scorer | None = None, *, n_process: int = 1
) -> Iterator[Indices]:
    """Measure the cohesion of many texts.

    Args:
        texts: Strings, or the Documents that `read` yields.
        scorer: The model to use. By default, the default English one.
        n_process: How many processes to use.

    Returns:
        A record for each text, with `id`, `error`, `warning` and the index `values`.
    """
    scorer = or_default(scorer).with_topics()
    return (record for _, record in scorer.run(texts, _index, Indices(), n_process))


def _index(nlp: Language, doc: Doc, document: Document) -> Indices:
    name = scoring_pipe(nlp).extension
    warning = doc._.get(warning_name(name))
    return Indices(warning=warning, values=indices(doc, extension=name))
