"""Find English sentences by their layout, their punctuation and a model."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy
from spacy.pipeline.senter import senter_score
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..arrays.ragged import Floats, Ints, run_lengths, run_starts
from ..arrays.sentences import Sentences, Tokens, doc_ends, small_batches
from ..arrays.texts import line_breaks_before
from ..models.sentence_starts import logits_at
from ..settings import check_bool, check_int
from ..splitting import punctuation
from ..splitting.starts import cut_long, fill_starts, find_bounds
from .versioned import VersionedPipe

# Stand-in logits for gaps between tokens that the model doesn't score. They are so low
# that such a gap is chosen only when a sentence is too long and has no better one.
_RULED_OUT, _UNLIKELY = -1000.0, -500.0
_MIN_PIECE = 10
# In a longer stretch without sentence-ending punctuation, the model scores every gap.
_MAX_UNSTOPPED = 60


class LayoutSenter(VersionedPipe):
    """A senter for English, tidy or not. It keeps boundaries that are already set."""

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
        """Predict the SENT_START column of each Doc."""
        columns = []
        for batch in small_batches(docs):
            marks = fill_starts(Sentences.from_docs(batch), self._find_starts)
            columns += numpy.split(marks, doc_ends(batch)[:-1])
        return columns

    def set_annotations(self, docs: Iterable[Doc], columns: list[Ints]) -> None:
        for doc, marks in zip(docs, columns, strict=True):
            doc.from_array(["SENT_START"], marks.astype("uint64"))

    def _find_starts(self, tokens: Tokens) -> Ints:
        """Return the batch indices of the tokens that start a sentence."""
        if self.line_per_sentence:
            return tokens.rows[line_breaks_before(tokens) > 0]
        blocks, gaps = self._read_gaps(tokens)
        asked = ~(gaps.ruled_out | blocks.is_first)
        if self.model.attrs.get("likely_gaps_only"):
            stretches = run_lengths(gaps.is_closed | blocks.is_first)
            asked &= gaps.is_likely | (stretches > _MAX_UNSTOPPED).repeat(stretches)
        logits = numpy.where(gaps.ruled_out, _RULED_OUT, _UNLIKELY)
        logits[asked] = logits_at(self.model, blocks, asked) + gaps.prior[asked]

        def likeliest(first: int, stop: int) -> int:
            earliest = first + _MIN_PIECE
            latest = min(first + self.max_tokens, stop - _MIN_PIECE)
            return earliest + int(logits[earliest : latest + 1].argmax())

        starts = blocks.is_first | (logits > 0)
        return blocks.rows[cut_long(starts, self.max_tokens, likeliest)]

    def _read_gaps(self, tokens: Tokens) -> tuple[Tokens, punctuation.Punctuation]:
        """Split into blocks, drop citation marks, and apply the punctuation rules."""
        starts, continues = find_bounds(tokens)
        lengths = run_lengths(starts | tokens.is_first)
        blocks = Tokens(tokens.columns, tokens.rows, lengths)
        strict = self.model.attrs["strict_punctuation"]
        # Removing citation marks makes "It failed.[4]" end like any other sentence.
        if not strict and len(suspects := punctuation.suspect_citations(blocks)):
            is_mark = punctuation.find_citations(blocks, suspects)
            blocks, continues = blocks.without(is_mark), continues[~is_mark]
        gaps = punctuation.read_punctuation(blocks, strict=strict)
        return blocks, gaps._replace(ruled_out=gaps.ruled_out | continues)

    def initialize(self, get_examples: Callable, *, nlp: Any = None) -> None:
        """Initialize the weights randomly, unless trained weights are loaded."""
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
        """Train on the tokens where layout and punctuation leave the boundary open."""
        examples = list(examples)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        tokens = Sentences.from_docs([example.predicted for example in examples])
        if not len(tokens.rows):
            return losses
        blocks, gaps = self._read_gaps(tokens)
        gold = numpy.concatenate([_aligned_starts(e) for e in examples])[blocks.rows]
        ops: Any = self.model.ops
        set_dropout_rate(self.model, drop)
        logits, backprop = self.model.begin_update(blocks)
        d_logits = ops.sigmoid(logits) - ops.asarray2f(gold[:, None])
        d_logits[blocks.is_first | gaps.ruled_out | numpy.isnan(gold)] = 0
        backprop(d_logits)
        losses[self.name] += float((d_logits**2).sum())
        if sgd:
            self.finish_update(sgd)
        return losses


def _aligned_starts(example: Example) -> Floats:
    """Label each predicted token 1 if it opens a sentence, 0 if not, NaN if unknown."""
    reference = example.reference
    marks = reference.to_array("SENT_START").astype("int64")
    is_word = reference.to_array("IS_SPACE") == 0
    # The model skips whitespace tokens, so mark each sentence's first other token.
    sentence_ids = (marks == 1).cumsum()[is_word]
    marks[numpy.flatnonzero(is_word)[numpy.diff(sentence_ids, prepend=0) > 0]] = 1
    x2y = example.alignment.x2y
    lengths, matches = numpy.asarray(x2y.lengths), numpy.asarray(x2y.data).ravel()
    is_aligned = lengths > 0
    firsts = matches[run_starts(lengths)[is_aligned]]
    labels = numpy.array([numpy.nan, 1, 0])[marks[firsts]]
    # If several tokens align to one reference token, only the first can be a start.
    labels[1:][firsts[1:] == matches[lengths.cumsum()[is_aligned][:-1] - 1]] = 0
    targets = numpy.full(len(lengths), numpy.nan)
    targets[is_aligned] = labels
    return targets
