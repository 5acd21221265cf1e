"""Extract from Docs the prose that all scoring, calibration and explanation use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy
from spacy.tokens import Doc

from ..arrays.columns import Columns
from ..arrays.ragged import Bools, Ints, run_counts, run_lengths, run_starts, shifted
from ..arrays.sentences import Sentences, Tokens
from ..arrays.texts import line_breaks_before
from ..arrays.words import word_test
from ..lang import description_of
from ..layout import find_parts, stored_blocks
from ..layout.lines import find_opening_markers
from .punctuation import find_citations, suspect_citations

_COUNT_TOKENS, _COUNT_CHARS = 12, 80
_has_digit = word_test(lambda text: any(map(str.isdigit, text)))


def read_prose(docs: Sequence[Doc], *, keep_citations: bool = False) -> Sentences:
    """Return the running text's sentences, without list markers and citation marks."""

    def read(columns: Columns) -> Sentences:
        sentences = _running_text(Sentences.from_columns(columns))
        return sentences if keep_citations else _without_citations(sentences)

    key = keep_citations, stored_blocks(docs)
    return Sentences.shared(Columns(docs), "prose", key, read)


def count_words(doc: Doc) -> int:
    return int(read_prose([doc]).is_word.sum())


def _running_text(sentences: Sentences) -> Sentences:
    """Return the sentences that have a word of prose, without markers or titles."""
    parts = find_parts(sentences.columns)
    if len(parts.markers) or numpy.count_nonzero(parts.roles):
        bounds = numpy.concatenate([parts.starts, [len(sentences.rows)]])
        is_out = (parts.roles != 0).repeat(bounds[1:] - bounds[:-1])
        is_out[parts.markers] = True
        sentences = sentences.without(is_out)
    # These checks look only at the sentence, so its place in a line doesn't matter.
    if unwanted := [*find_opening_markers(sentences), *_find_word_counts(sentences)]:
        is_out = numpy.zeros(len(sentences.rows), dtype=bool)
        is_out[unwanted] = True
        sentences = sentences.without(is_out)
    return sentences.having_words()


def _find_word_counts(sentences: Sentences) -> Iterator[int]:
    lengths = sentences.lengths
    counts = run_counts(_has_digit(sentences.words), lengths)
    (suspects,) = (counts * (lengths <= _COUNT_TOKENS)).nonzero()
    for index in suspects.tolist():
        first = sentences.starts.item(index)
        text = sentences.spell(first, stop := first + lengths.item(index))
        pattern = description_of(sentences.docs[0].lang_).frame.word_count
        if len(text) <= _COUNT_CHARS and pattern.fullmatch(text):
            yield from range(first, stop)


def _without_citations(sentences: Sentences) -> Sentences:
    """Remove citation marks, which would make any text look scholarly."""
    if not len(candidates := suspect_citations(sentences, anywhere=True)):
        return sentences
    is_cut = _is_cut_at_a_mark(sentences, candidates)
    runs = run_lengths(sentences.is_first & ~is_cut)
    uncut = Tokens(sentences.columns, sentences.rows, runs)
    is_mark = find_citations(uncut, candidates)
    if not is_mark.any():
        return sentences
    # A sentence keeps its marks if it has no other word.
    n_words = run_counts(sentences.is_word & ~is_mark, runs)
    is_mark &= (n_words > 0).repeat(runs)
    # If a parser split at a citation, move its punctuation to the previous sentence.
    ids = sentences.sentence_ids.copy()
    may_move = is_mark | (sentences.is_glued & ~sentences.is_word)
    for first in numpy.flatnonzero(is_cut & is_mark).tolist():
        stop = first
        while stop < len(ids) and ids[stop] == ids[first] and may_move[stop]:
            stop += 1
        ids[first:stop] = ids[first - 1]
    rows = sentences.rows[~is_mark]
    lengths = numpy.bincount(ids[~is_mark], minlength=len(sentences))
    return replace(sentences, rows=rows, lengths=lengths).having_words()


def _is_cut_at_a_mark(sentences: Sentences, candidates: Ints) -> Bools:
    """Find the tokens at which a parser began a sentence, in or just before "[12]"."""
    is_cut = numpy.zeros(len(sentences.rows), dtype=bool)
    is_cut[[token for token in candidates.tolist() if sentences.word(token) == "["]] = 1
    is_cut = (is_cut | shifted(is_cut)) & sentences.is_first
    if is_cut.any():
        is_cut &= line_breaks_before(sentences) == 0
        firsts = run_starts(sentences.counts)[sentences.counts > 0]
        is_cut[sentences.starts[firsts]] = False
    return is_cut
