"""Plant an obvious, synthetic fault in a list of sentences.

Each function returns an `Edit`, or None if the sentence that it drew is too short.
The caller applies the edit to its own kind of text, such as a passage or a lesson.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ..faults import Fault
from ..lang.scripts import STOPS, join_words, split_words

_FEW_WORDS = 4


class Edit(NamedTuple):
    """Faulty sentences that take the place of `sentences[start:stop]`."""

    start: int
    stop: int
    new: list[str]
    fault: Fault
    source: int | None = None
    """The index of the sentence that was copied."""


def add_stray(
    sentences: Sequence[str], stray: str, opening_share: float, random: Random
) -> Edit | None:
    """Insert a sentence of another text, at the start in `opening_share` of cases."""
    # With too few sentences around it, the stray can't be told from the original text.
    if len(sentences) < 3 or len(split_words(stray)) < _FEW_WORDS:
        return None
    place = random.randint(1, len(sentences)) * (random.random() > opening_share)
    return Edit(place, place, [stray], Fault.STRAY)


def copy_sentence(sentences: Sequence[str], random: Random) -> Edit | None:
    """Insert an exact copy of one sentence at a later position."""
    source, place = sorted(random.sample(range(len(sentences) + 1), 2))
    if len(split_words(sentences[source])) < 2 * _FEW_WORDS:
        return None
    return Edit(place, place, [sentences[source]], Fault.REPEAT, source)


def loop_words(sentences: Sequence[str], random: Random) -> Edit | None:
    """Repeat a few words within one sentence, many times in a row."""
    place = random.randrange(len(sentences))
    if len(words := split_words(sentences[place])) < _FEW_WORDS:
        return None
    start = random.randrange(1, len(words) - 1)
    loop = words[start:-1][: random.randint(1, 5)] * random.randint(4, 12)
    looped = join_words([*words[:start], *loop, *words[start:]])
    return Edit(place, place + 1, [looped], Fault.REPEAT)


def cut_off(sentences: Sequence[str], place: int, random: Random) -> Edit | None:
    """End the text within the sentence at `place`, and sometimes within a word."""
    if len(words := split_words(sentences[place])) < _FEW_WORDS:
        return None
    *kept, last = words[: random.randint(2, len(words) - 2)]
    if len(last) > 5 and random.random() < 0.2:
        last = last[: random.randint(2, len(last) - 3)]
    text = without_stop(join_words([*kept, last]))
    return Edit(place, len(sentences), [text], Fault.CUT_OFF)


def without_stop(text: str) -> str:
    return text.rstrip(STOPS) or text
