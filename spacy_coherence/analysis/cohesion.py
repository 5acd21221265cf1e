"""The cohesion indices, which docs/indices.md defines.

An index takes a text that has a word, and returns a number, or None if it is not
defined. Fitted pipelines look indices up by name, so a changed one needs a new name.
"""

from collections.abc import Callable
from functools import partial
from itertools import compress

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Ints, find, run_starts
from ..arrays.terms import LINKS, is_acronym
from ..extensions import NO_VERB
from ..faults import LABELS
from .explanations import progression
from .text import AnalysedText

_RELATIONS = ("addition", "contrast", "cause", "condition", "time", "elaboration")
_MTLD_MIN_WORDS = 50
# MTLD (the measure of textual lexical diversity) cuts a text into stretches, called
# factors. A factor ends when its type-token ratio falls to this value.
_MTLD_FLOOR = 0.72


def indices(doc: Doc, *, extension: str = "coherence") -> dict[str, float | None]:
    """Measure a text's cohesion.

    Args:
        doc: A Doc with sentence boundaries.
        extension: The `extension` of the `coherence` component.

    Returns:
        A dict with the same keys for every text. A value is None if the text is too
        short for it, or the pipeline lacks what it needs.
    """
    if (text := AnalysedText.of(doc, extension)) is None:
        return dict.fromkeys(INDICES)
    values = ((name, index(text)) for name, index in INDICES.items())
    return {name: None if value is None else float(value) for name, value in values}


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _overlap(unit: str, word_class: str, text: AnalysedText) -> float | None:
    """Return the share of lemmas also found in the previous sentence or paragraph."""
    ids = text.sentence_ids
    units = ids if unit == "sentence" else text.paragraph_of_sentence[ids]
    # A key encodes (unit, lemma), so subtracting `n_words` gives the previous unit's.
    keys = numpy.unique((units * text.n_words + text.lemmas)[text.classes[word_class]])
    later = keys[keys >= text.n_words]
    return _share((find(keys, later - text.n_words) >= 0).sum(), len(later))


def _similarity(unit: str, text: AnalysedText) -> float | None:
    """Average the cosine of each unit's vector with that of the unit before.

    The unit "context" compares each sentence with all the text before it.
    """
    if (vectors := text.content_sums) is None:
        return None
    if unit == "paragraph":
        starts = run_starts(numpy.bincount(text.paragraph_of_sentence))
        vectors = numpy.add.reduceat(vectors, starts)
    earlier = (vectors.cumsum(axis=0) if unit == "context" else vectors)[:-1]
    norms = numpy.linalg.norm(earlier, axis=1) * numpy.linalg.norm(vectors[1:], axis=1)
    dots = numpy.einsum("ij,ij->i", earlier, vectors[1:])
    cosines = (dots[norms > 0] / norms[norms > 0]).clip(-1, 1)
    return _share(cosines.sum(), len(cosines))


def _given_words(text: AnalysedText) -> float | None:
    is_content = text.classes["content"]
    lemmas, ids = text.lemmas[is_content], text.sentence_ids[is_content]
    _, firsts, which = numpy.unique(lemmas, return_index=True, return_inverse=True)
    return _share((ids > ids[firsts][which]).sum(), (ids > 0).sum())


def _rate(text: AnalysedText, count: int, per: int) -> float | None:
    """Return `count / per`, or None if the language has no word lists to count."""
    return _share(count, per) if text.language.connectives.anywhere else None


def _connectives(relation: str, text: AnalysedText) -> float | None:
    count = list(text.connectives.values()).count(relation)
    return _rate(text, 1000 * count, text.n_words)


def _opening_connectives(text: AnalysedText) -> float | None:
    ids = text.sentence_ids.tolist()
    n_opened = sum(ids[start] > ids[start - 1] for start in text.connectives)
    return _rate(text, n_opened, len(text.sentences) - 1)


def _count_pronouns(text: AnalysedText) -> int:
    forms = compress(text.forms, ~is_acronym(text.sentences)[text.sentences.is_word])
    pronouns = text.language.pronouns.third_person
    return sum(form in pronouns for form in forms)


def _pronoun_noun_ratio(text: AnalysedText) -> float | None:
    return _rate(text, _count_pronouns(text), text.classes["noun"].sum())


def _demonstratives(text: AnalysedText) -> float | None:
    """Count demonstratives per 1,000 words. Some are ambiguous, so this needs tags."""
    if not text.doc.has_annotation("TAG"):
        return None
    words, tag = text.language.pronouns, text.language.tags.determiner
    is_determiner = text.sentences.strings("TAG").matches(tag.__eq__)
    determiners = compress(text.forms, is_determiner[text.sentences.is_word])
    count = sum(form in words.determiners for form in determiners)
    count += sum(map(text.forms.count, words.demonstratives))
    return _rate(text, 1000 * count, text.n_words)


def _mattr(lemmas: Ints, window: int) -> float | None:
    """Compute the moving-average type-token ratio (MATTR) of the lemmas."""
    n_windows = len(lemmas) - window + 1
    if n_windows < 1:
        return None
    places = lemmas.argsort(kind="stable")
    is_again = numpy.diff(lemmas[places], prepend=-1) == 0
    previous = numpy.where(is_again, numpy.roll(places, 1), -1)
    # A word is new in the windows that hold it and start after its previous use.
    first = numpy.maximum(previous, places - window) + 1
    last = numpy.minimum(places, n_windows - 1)
    return (last - first + 1).clip(min=0).sum() / (n_windows * window)


def _mtld(text: AnalysedText) -> float | None:
    """Compute MTLD: the mean length of a factor, read forwards and backwards."""
    lemmas = text.lemmas.tolist()
    counts = [_count_factors(lemmas), _count_factors(lemmas[::-1])]
    if len(lemmas) < _MTLD_MIN_WORDS or not all(counts):
        return None
    return sum(len(lemmas) / count for count in counts) / 2


def _count_factors(lemmas: list[int]) -> float:
    """Count MTLD's factors. The last, unfinished one counts as a fraction."""
    n_factors = size = 0
    seen: set[int] = set()
    for lemma in lemmas:
        seen.add(lemma)
        size += 1
        if len(seen) / size <= _MTLD_FLOOR:
            n_factors, size, seen = n_factors + 1, 0, set()
    return n_factors + ((1 - len(seen) / size) / (1 - _MTLD_FLOOR) if size else 0)


def _link_share(kind: str, text: AnalysedText) -> float | None:
    kinds = [link.kind for links in text.links for link in links]
    return _share(kinds.count(kind), len(kinds))


def _progression_share(name: str, text: AnalysedText) -> float | None:
    names = [progression(links) for links in text.links]
    return _share(names.count(name), len(names))


def _topic_length(text: AnalysedText) -> float | None:
    if text.verb_offsets is None:
        return None
    verb_chars = text.sentences.chars[:, 0] + text.verb_offsets
    chars = text.sentences.attrs("IDX")[0][text.sentences.is_word].astype(int)
    n_words = (chars < verb_chars[text.sentence_ids]).sum()
    return _share(n_words, (text.verb_offsets != NO_VERB).sum())


def _coherence_spread(text: AnalysedText) -> float | None:
    scores = list(text.scores.values())
    return float(numpy.std(scores, ddof=1)) if len(scores) > 1 else None


def _weak_share(text: AnalysedText) -> float | None:
    if text.scored is None or text.scored.values.weak_below is None:
        return None
    return _share(len(text.scored.weak.keys() & text.scores), len(text.scores))


def _fault_share(fault: str, text: AnalysedText) -> float | None:
    if text.scored is None or fault not in text.scored.values.named_faults.split():
        return None
    faults = [text.scored.faults[index] for index in text.scores]
    return _share(faults.count(fault), len(faults))


INDICES: dict[str, Callable[[AnalysedText], float | None]] = {
    "n_words": lambda text: text.n_words,
    "n_sentences": lambda text: len(text.sentences),
    "n_paragraphs": lambda text: text.paragraph_of_sentence[-1] + 1,
    "sentence_length": lambda text: text.n_words / len(text.sentences),
    **{
        f"{unit}_{word_class}_overlap": partial(_overlap, unit, word_class)
        for unit in ("sentence", "paragraph")
        for word_class in ("content", "noun", "verb", "function")
    },
    "sentence_similarity": partial(_similarity, "sentence"),
    "paragraph_similarity": partial(_similarity, "paragraph"),
    "context_similarity": partial(_similarity, "context"),
    **{f"{name}_connectives": partial(_connectives, name) for name in _RELATIONS},
    "opening_connectives": _opening_connectives,
    "pronouns": lambda text: _rate(text, 1000 * _count_pronouns(text), text.n_words),
    "pronoun_noun_ratio": _pronoun_noun_ratio,
    "demonstratives": _demonstratives,
    "given_words": _given_words,
    "mattr": lambda text: _mattr(text.lemmas, 50),
    "content_mattr": lambda text: _mattr(text.lemmas[text.classes["content"]], 25),
    "mtld": _mtld,
    **{f"{kind.lower()}_links": partial(_link_share, kind) for kind in LINKS},
    "constant_progression": partial(_progression_share, "constant"),
    "linear_progression": partial(_progression_share, "linear"),
    "other_progression": partial(_progression_share, "other"),
    "no_progression": partial(_progression_share, "none"),
    "topic_length": _topic_length,
    "coherence": lambda text: text.scored.score if text.scored else None,
    "coherence_spread": _coherence_spread,
    "weak_sentences": _weak_share,
    **{f"{label}_faults": partial(_fault_share, label) for label in LABELS if label},
}
