"""Classify sentences without a final stop, which may be cut off or need none."""

import re
import unicodedata
from enum import IntEnum

import numpy

from ....arrays.ragged import Ints
from ....arrays.sentences import Sentences
from ....lang import description_of
from ....lang.description import Frame
from ....lang.scripts import ends_without_stops, split_words
from ....layout import SentenceLayout

# No sentence ends with one of these signs.
_UNFINISHED = ",;-–—(/$£€&，、،"
_ADDRESS = re.compile(r"://|^www\.|\w@\w")
_LONGEST_HEADING, _LONGEST_TITLE = 5, 10


class Ending(IntEnum):
    CLOSED = 0
    """It has a stop, or needs none: an item, heading, greeting or lead-in to code."""
    OPEN = 1
    """Only the encoder can tell whether it is complete."""
    DANGLING = 2
    """Its last word or punctuation mark shows that it is cut off."""
    LEAD_IN = 3
    """It ends with a colon. Its only fault can be that nothing follows."""


def find_endings(
    sentences: Sentences, texts: list[str], layout: SentenceLayout
) -> Ints:
    frame = description_of(sentences.docs[0].lang_).frame
    rows = zip(texts, layout.is_item, layout.precedes_listing, strict=True)
    return numpy.array([_ending(*row, frame) for row in rows])


def _ending(text: str, is_item: bool, leads_to_code: bool, frame: Frame) -> Ending:
    # A word may end in a vowel sign, as in Hindi.
    ends_in_word = text[-1].isalnum() or unicodedata.category(text[-1])[0] == "M"
    lacks_a_stop = ends_in_word or text[-1] in f"{_UNFINISHED}:"
    needs_none = leads_to_code or ends_without_stops(text)
    if not lacks_a_stop or needs_none or _is_courtesy(text, frame):
        return Ending.CLOSED
    if text.endswith(":"):
        return Ending.LEAD_IN
    words = split_words(text)
    if _ADDRESS.search(words[-1]):
        return Ending.CLOSED
    if len(words) > 1 and words[-1] in frame.dangling:
        return Ending.DANGLING
    if is_item:
        return Ending.CLOSED
    if text[-1] in _UNFINISHED:
        # A few words and a comma may be a sign-off of the writer's own.
        is_short = text[-1] == "," and len(words) <= _LONGEST_HEADING
        return Ending.OPEN if is_short else Ending.DANGLING
    return Ending.CLOSED if _is_heading(words, frame) else Ending.OPEN


def _is_courtesy(text: str, frame: Frame) -> bool:
    if not (match := frame.courtesy.match(text)):
        return False
    rest = re.findall(r"\w+", text[match.end() :])
    are_names = all(not w[0].islower() or w in frame.addressed for w in rest)
    return are_names and not (rest and rest[-1] in frame.dangling)


def _is_heading(words: list[str], frame: Frame) -> bool:
    """Check for a heading or a name: title case, or a few words that are no clause."""
    if words[-1] in frame.leading_on:
        return False
    # Title case doesn't capitalise short words, so skip them, unless they come last.
    checked = [word for word in words[1:-1] if len(word) > 3] + words[1:][-1:]
    has_case = any(word.lower() != word.upper() for word in checked)
    is_capitalised = not any(word[0].islower() for word in checked)
    if is_capitalised and len(words) <= (_LONGEST_TITLE if has_case else 3):
        return len(checked) > 1 or len(words) < 4
    lower = [word.lower() for word in words]
    if not frame.of_a_clause or len(words) > _LONGEST_HEADING or "," in "".join(words):
        return False
    opens_a_subject = lower[0] in frame.articles and len(words) > 3
    is_clause = opens_a_subject or not frame.of_a_clause.isdisjoint(lower)
    return lower[0] in frame.asking or not is_clause
