"""Split a text in any language into words and sentences."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise

import numpy
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from ..arrays.ragged import Ints, shifted
from ..arrays.sentences import Sentences, Tokens
from ..lang.lexicon import icu, lexicon_of
from ..lang.scripts import ends_without_stops
from ..lang.spelling import mend
from ..lang.stops import Splitter
from ..splitting.starts import cut_long, fill_starts, find_bounds

_MAX_TOKENS, _MIN_LAST_PIECE = 120, 12
# Thai has spaces between clauses too, so a space ends only a sentence this long.
_MIN_TOKENS_WITHOUT_STOP = 22


@registry.tokenizers("spacy_coherence.DictionaryTokenizer.v1")
def create_dictionary_tokenizer_v1() -> Callable[[Language], "DictionaryTokenizer"]:
    """Create a tokenizer for scripts without spaces, such as Chinese and Thai."""
    return lambda nlp: DictionaryTokenizer(nlp.vocab)


class DictionaryTokenizer(DummyTokenizer):
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        words: list[str] = []
        spaces: list[bool] = []
        for word in icu("breakers").WordBreaker(text, self.vocab.lang):
            is_open = bool(words) and not spaces[-1]
            if is_open and word.isspace() and words[-1].isspace():
                words[-1] += word
            elif is_open and word == " ":
                spaces[-1] = True
            else:
                words.append(word)
                spaces.append(False)
        return Doc(self.vocab, words=words, spaces=spaces)


class UnicodeSenter(Pipe):
    """A senter for any language. Blank lines and list items always start a sentence."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        tokens = Sentences.from_docs([doc])
        offsets: list[int] = []
        if len(tokens.rows) and not tokens.columns.read("SENT_START")[0].all():
            offsets = list(_find_offsets(tokens))
            doc = _split_tokens(doc, offsets)
        marks = fill_starts(Sentences.from_docs([doc]), partial(_find_starts, offsets))
        return doc.from_array(["SENT_START"], marks.astype("uint64"))


def _find_offsets(tokens: Tokens) -> Iterator[int]:
    """Yield the character offsets at which a sentence starts after a stop."""
    lang, typed = tokens.docs[0].lang_, tokens.words.texts
    encodable = (mend(word, lang).encode("utf-8", "replace").decode() for word in typed)
    spellings = [unicodedata.normalize("NFC", word) for word in encodable]
    ids, offsets = tokens.words.ids.tolist(), tokens.attrs("IDX")[0].tolist()
    is_glued = tokens.is_glued.tolist()
    firsts = numpy.flatnonzero(find_bounds(tokens)[0]).tolist()
    for first, stop in pairwise([*firsts, len(ids)]):
        # Rebuild the text without line breaks, so that wrapping can't end a sentence.
        pieces = [
            " " * (token > first and not is_glued[token]) + spellings[ids[token]]
            for token in range(first, stop)
        ]
        ends = list(accumulate(map(len, pieces)))
        for start in Splitter("".join(pieces), lexicon_of(lang)).starts():
            piece = bisect_right(ends, start)
            word = ids[first + piece]
            head = spellings[word][: start - ends[piece]]
            yield offsets[first + piece] + _length_as_typed(head, typed[word])


def _length_as_typed(head: str, word: str) -> int:
    """Return the length in `word` of `head`, a normalised prefix ending in a mark."""
    if not head:
        return 0
    return len(word) - len(word.split(head[-1], head.count(head[-1]))[-1])


def _split_tokens(doc: Doc, offsets: list[int]) -> Doc:
    """Split tokens at the sentence start offsets, unless the Doc has annotations."""
    firsts, lengths = doc.to_array(["IDX", "LENGTH"]).astype("int64").T
    starts = numpy.union1d(firsts, offsets).astype("int64")
    owners = firsts.searchsorted(starts, "right") - 1
    ends = (firsts + lengths)[owners]
    starts, owners, ends = (array[starts < ends] for array in (starts, owners, ends))
    if len(starts) == len(doc) or _is_annotated(doc):
        return doc
    text, nexts = doc.text, numpy.append(starts[1:], len(doc.text))
    bounds = zip(starts.tolist(), numpy.minimum(ends, nexts).tolist(), strict=True)
    words = [text[start:end] for start, end in bounds]
    # Build a new Doc, because spaCy's retokenizer moves every token for each split.
    cut = Doc(doc.vocab, words, (ends < nexts).tolist(), user_data=doc.user_data)
    cut.cats, cut._context = doc.cats, doc._context
    marks = doc.to_array("SENT_START")[owners] * (starts == firsts[owners])
    return cut.from_array(["SENT_START"], marks)


def _is_annotated(doc: Doc) -> bool:
    names = ("TAG", "POS", "MORPH", "LEMMA", "DEP", "ENT_IOB")
    return bool(doc.spans or doc.tensor.size or any(map(doc.has_annotation, names)))


def _find_starts(offsets: list[int], tokens: Tokens) -> Ints:
    opens_block, continues = find_bounds(tokens)
    starts = numpy.isin(tokens.attrs("IDX")[0], offsets)
    starts = (starts & ~continues) | opens_block
    is_stopless = tokens.words.matches(ends_without_stops)
    is_space_a_stop = shifted(is_stopless) & is_stopless & ~tokens.is_glued

    def first_space(first: int, stop: int) -> int:
        earliest, limit = first + _MIN_TOKENS_WITHOUT_STOP, first + _MAX_TOKENS
        latest = min(limit, stop - _MIN_LAST_PIECE)
        if len(spaces := is_space_a_stop[earliest : latest + 1].nonzero()[0]):
            return earliest + int(spaces[0])
        return limit if limit == latest else stop

    return tokens.rows[cut_long(starts, _MIN_TOKENS_WITHOUT_STOP, first_space)]
