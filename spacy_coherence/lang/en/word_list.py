"""The English words that the package knows, from scripts/screening_table.py."""

import re
from functools import cache

import srsly

from ...pretrained import ENGLISH

TABLE = ENGLISH / "words.msgpack"
INFLECTION = re.compile(r"(?<=...)(?:ies|ied|ing|es|ed|(?<!s)s|e|y)$")


@cache
def word_classes() -> dict[str, int]:
    """Map each lower-case word to a class, shared by words with the same usual tag.

    Each of the commonest words has a number to itself. No word has 0.
    """
    classes = dict(srsly.read_msgpack(TABLE))["classes"]
    return {word: i for i, words in enumerate(classes) for word in words.split()}
