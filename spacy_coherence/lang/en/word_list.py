"""English words, by their usual tag and by whether a sentence can end beside them."""

import re
from functools import cache

import srsly

from ...pretrained import ENGLISH

# scripts/screening_table.py writes this.
TABLE = ENGLISH / "words.msgpack"
INFLECTION = re.compile(r"(?<=...)(?:ies|ied|ing|es|ed|(?<!s)s|e|y)$")


@cache
def word_classes() -> dict[str, int]:
    """Map each lower-case word to a class, shared by words with the same usual tag.

    Each of the commonest words has a number to itself. No word has 0.
    """
    classes = dict(srsly.read_msgpack(TABLE))["classes"]
    return {word: i for i, words in enumerate(classes) for word in words.split()}


def _dotted(words: str) -> frozenset[str]:
    return frozenset(f"{word}." for word in words.split())


# Abbreviations that never end a sentence, because a name or an example follows.
NEVER_FINAL = _dotted("mr mrs messrs mme mlle e.g i.e cf viz vs")
# Those, plus titles that rarely end a sentence, as "Elm Dr." or "20 ms." can.
LEADING = NEVER_FINAL | _dotted(
    "ms dr drs prof rev fr hon pres gov sen rep gen lt col maj capt cmdr sgt cpl pvt "
    "adm brig supt insp det mt"
)

# After a period, these words far more often start a sentence than continue a name, an
# abbreviation or a file name.
SENTENCE_OPENERS = frozenset(
    """also although and another because but finally for he her his however i if it its
    many most my next now our people she since so some sometimes that the their then
    there therefore these they this those we what when while why you your""".split()
)
ONE_LETTER_WORDS = ("i", "a")
# This word is capitalised anywhere in a sentence.
ALWAYS_CAPITALISED = "I"

# No sentence ends between one of these and a number.
BEFORE_NUMBERS = _dotted(
    "no nos fig figs eq eqs vol vols ch chap sec art p pp para ref refs tab approx "
    "ca c est tel ext jan feb mar apr jun jul aug sep sept oct nov dec al"
)

# A letter after one of these words is a label ("Appendix A."), not an initial.
LETTERED = frozenset(
    """annex appendix block building case category chapter class column exhibit figure
    grade group hepatitis item level model option panel part phase plan point room row
    schedule section series stage step table team type unit version vitamin""".split()
)
# Capitalised words that can continue a sentence after a time, as in "5 p.m. Monday".
AFTER_A_TIME = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march
    april may june july august september october november december jan. feb. aug. sept.
    oct. nov. dec. eastern western central pacific mountain atlantic greenwich local
    christmas easter new""".split()
)
# In "London.Tourists come" a sentence begins, and in "System.Console to" none does.
OPENS_AFTER_A_NAME = re.compile(r"[A-Z][a-z]+(?:s [a-z]|ly\b|ing [a-z]|n't)")

_OTHERS = _dotted("etc al approx dept univ assn ave blvd rd st ft jr sr eds ibid incl")

# These are kept as one token. Ordinary words that can end a sentence are not listed.
ABBREVIATIONS = frozenset(
    spelling for word in LEADING | _OTHERS for spelling in (word, word.capitalize())
)
