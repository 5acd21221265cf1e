"""The embedded pipeline's sentence boundaries: layout, punctuation and a model."""

from collections.abc import Callable, Iterable
from enum import IntFlag, auto
from typing import Any

import numpy
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language
from spacy.pipeline.senter import senter_score
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..arrays.ragged import Bools, Floats, Ints, run_lengths, run_starts, shifted
from ..arrays.sentences import Sentences, Tokens, small_batches
from ..arrays.words import WordTable, plain
from ..settings import check_bool, check_int
from .abbreviations import BEFORE_NUMBERS, LEADING
from .layout import read_layout
from .versioned import VersionedPipe

DEFAULT_MODEL = {
    "@architectures": "spacy_coherence.SentenceStarts.v1",
    "width": 32,
    "depth": 3,
    "rows": 4000,
}

# Added to the model's logit, and chosen on EWT dev. In edited prose a stop before a
# capital nearly always ends a sentence, and little else does; EWT is less tidy.
_STOP_AND_CAPITAL = 4.0
_NO_STOP = -4.0
# Far below any logit, so that a ruled-out gap is only ever a last resort.
_RULED_OUT = -1000.0
_MIN_PIECE = 10


@Language.factory(
    "coherence_senter",
    assigns=["token.is_sent_start"],
    default_config={
        "model": DEFAULT_MODEL,
        "line_per_sentence": False,
        "max_tokens": 120,
    },
    default_score_weights={"sents_f": 1.0, "sents_p": 0.0, "sents_r": 0.0},
)
def make_layout_senter(
    nlp: Language, name: str, model: Model, line_per_sentence: bool, max_tokens: int
) -> "LayoutSenter":
    return LayoutSenter(
        nlp.vocab,
        model,
        name,
        line_per_sentence=line_per_sentence,
        max_tokens=max_tokens,
    )


class LayoutSenter(VersionedPipe):
    """Finds English sentences in text as people type it. Keeps boundaries it finds set.

    line_per_sentence: Each line is one sentence, and nothing else ends one.
    max_tokens: A sentence of more tokens is cut at its likeliest gaps.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "senter",
        *,
        line_per_sentence: bool = False,
        max_tokens: int = 120,
    ) -> None:
        super().__init__(vocab, model, name)
        self.line_per_sentence = check_bool("line_per_sentence", line_per_sentence)
        self.max_tokens = check_int("max_tokens", max_tokens, minimum=2 * _MIN_PIECE)
        self.scorer = senter_score

    def predict(self, docs: Iterable[Doc]) -> list[Ints]:
        """The SENT_START column of each Doc."""
        columns = []
        for batch in small_batches(docs):
            tokens = Sentences.from_docs(batch)
            marks = tokens.columns.read("SENT_START")[0].astype("int64")
            if len(tokens.rows) and not marks.all():
                # A run's first token is a start already, or follows whitespace that is.
                starts = tokens.rows[self._find_starts(tokens) & ~tokens.is_first]
                marks[starts[marks[starts] == 0]] = 1
            marks[marks == 0] = -1
            columns.extend(
                numpy.split(marks, numpy.cumsum([len(d) for d in batch])[:-1])
            )
        return columns

    def set_annotations(self, docs: Iterable[Doc], columns: list[Ints]) -> None:
        for doc, marks in zip(docs, columns, strict=True):
            doc.from_array(["SENT_START"], marks.astype("uint64"))

    def _find_starts(self, tokens: Tokens) -> Bools:
        layout = read_layout(tokens, line_per_sentence=self.line_per_sentence)
        if self.line_per_sentence:
            return layout.starts
        ruled_out, prior = _read_punctuation(tokens)
        blocks = tokens.split_before(layout.starts)
        logits = self.model.ops.to_numpy(self.model.predict(blocks))[:, 0]
        logits += prior
        logits[ruled_out | layout.continues] = _RULED_OUT
        return _cut_long(layout.starts | (logits > 0), logits, self.max_tokens)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
    ) -> None:
        """Draw random weights, unless trained ones are loaded."""
        if not self.has_weights:
            self.model.initialize()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the gaps that neither layout nor punctuation decides."""
        examples = list(examples)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        tokens = Sentences.from_docs([example.predicted for example in examples])
        if not len(tokens.rows):
            return losses
        layout = read_layout(tokens, line_per_sentence=False)
        decided = layout.starts | layout.continues | _read_punctuation(tokens)[0]
        gold = numpy.concatenate([_gold_starts(example) for example in examples])
        ops: Any = self.model.ops
        set_dropout_rate(self.model, drop)
        logits, backprop = self.model.begin_update(tokens.split_before(layout.starts))
        d_logits = ops.sigmoid(logits) - ops.asarray2f(gold[tokens.rows, None])
        d_logits[decided] = 0
        backprop(d_logits)
        losses[self.name] += float((d_logits**2).sum())
        if sgd:
            self.finish_update(sgd)
        return losses


def _gold_starts(example: Example) -> Bools:
    offsets = [sentence.start_char for sentence in example.reference.sents]
    return numpy.isin(example.predicted.to_array("IDX"), offsets)


class _Kind(IntFlag):
    STOP = auto()
    PERIOD = auto()
    QUOTE = auto()
    CLOSER = auto()
    NEVER_FIRST = auto()
    NEVER_LAST = auto()
    HYPHEN = auto()
    CAPITALISED = auto()
    LOWER = auto()
    NUMBER = auto()
    BEFORE_NUMBERS = auto()
    INITIAL = auto()
    NAME = auto()


def _classify(text: str) -> list[int]:
    text = plain(text)
    lower = text.lower()
    is_quote = text in ('"', "'", "''", "»")
    tests = {
        _Kind.STOP: text.endswith(tuple(".!?…")),
        _Kind.PERIOD: text == ".",
        _Kind.QUOTE: is_quote,
        _Kind.CLOSER: is_quote or text in (")", "]"),
        _Kind.NEVER_FIRST: text in (".", ",", ";", "!", "?", ")", "]", "%", "''"),
        _Kind.NEVER_LAST: lower in LEADING or text in ("(", "[", "``"),
        _Kind.HYPHEN: text == "-",
        _Kind.CAPITALISED: text[:1].isupper(),
        _Kind.LOWER: text[:1].islower(),
        _Kind.NUMBER: text[:1].isdigit(),
        _Kind.BEFORE_NUMBERS: f"{lower.rstrip('.')}." in BEFORE_NUMBERS,
        _Kind.INITIAL: len(text) == 2 and text[0].isupper() and text[1] == ".",
        _Kind.NAME: text[:1].isupper() and lower not in STOP_WORDS,
    }
    return [sum(kind for kind, passed in tests.items() if passed)]


_KINDS = WordTable(_classify, 1)


def _read_punctuation(tokens: Tokens) -> tuple[Bools, Floats]:
    """The tokens that can't open a sentence, and the odds that punctuation gives."""
    kinds = _KINDS(tokens.words)[tokens.words.ids, 0].astype(int)

    def has(kind: _Kind) -> Bools:
        return (kinds & int(kind)) != 0

    glued = tokens.is_glued
    after_stop = shifted(has(_Kind.STOP))
    after_closer = shifted(has(_Kind.CLOSER))
    after_period = shifted(has(_Kind.PERIOD))
    numbered = shifted(has(_Kind.BEFORE_NUMBERS))
    ruled_out = (
        (glued & ~(after_period & has(_Kind.CAPITALISED)))
        | has(_Kind.NEVER_FIRST)
        | shifted(has(_Kind.NEVER_LAST) | (has(_Kind.HYPHEN) & glued))
        # John F. Kennedy
        | (has(_Kind.NAME) & shifted(has(_Kind.INITIAL)))
        # No. 5
        | (has(_Kind.NUMBER) & (numbered | (after_period & shifted(numbered))))
        # "Why?" he asked.
        | (has(_Kind.LOWER) & after_closer & shifted(after_stop & ~after_period))
    )
    closed = after_stop | (after_closer & shifted(after_stop))
    closed |= after_closer & shifted(closed)
    # An abbreviation's period, or a quote's end, may well come before a name.
    after_bare_stop = after_stop & ~shifted(tokens.is_word) & ~glued
    is_plain_end = after_bare_stop & has(_Kind.CAPITALISED)
    return ruled_out, _STOP_AND_CAPITAL * is_plain_end + _NO_STOP * ~closed


def _cut_long(starts: Bools, logits: Floats, max_tokens: int) -> Bools:
    lengths = run_lengths(starts)
    too_long = lengths > max_tokens
    for first, length in zip(
        run_starts(lengths)[too_long], lengths[too_long], strict=True
    ):
        stop = first + length
        while stop - first > max_tokens:
            earliest = first + _MIN_PIECE
            latest = min(first + max_tokens, stop - _MIN_PIECE)
            first = earliest + logits[earliest : latest + 1].argmax()
            starts[first] = True
    return starts
