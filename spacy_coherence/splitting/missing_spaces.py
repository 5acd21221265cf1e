"""Find spaces missing after a stop, as in "2015.The", "why?Then" or "failed.1".

The tokenizer cuts there. Whether a sentence ends there is left to the senter.
"""

import re

from spacy.lang.en.stop_words import STOP_WORDS

from ..lang.en import word_list as en
from ..lang.scripts import ADDRESS, match_end
from ..lang.spelling import Repair
from .punctuation import NUMBERS, SIGNS, SUPERSCRIPTS

_TOUCHING_STOP = re.compile(
    rf"""[.!?](?:
        (?<=[{SUPERSCRIPTS}]\.) (?P<after_mark>) (?!\S)
        | ["')]{{0,3}} (?:
            (?P<mark> {SIGNS} | (?:\[[^][\n]{{1,30}}\])+ | \({NUMBERS}\) )
            | (?P<number> {NUMBERS} ) (?= \s*\Z | \s+[^\sa-z] | [A-Z][a-z] )
            | (?P<word> \(? [^\W\d_]+ )
        )
    )""",
    re.VERBOSE,
)
# As in "it[8]".
_TOUCHING_MARK = re.compile(rf"\[(?<=[^\W_]\[){NUMBERS}\]")
# What stands between the last space and a stop, or between that and the next space.
_BEFORE = re.compile(r"\S{0,200}")
_LAST_WORD = re.compile(r"(?:[^\W\d_]|\b'\b)*")
_DOTTED = re.compile(r"[^\W\d]\.\w|^\.\w")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_INITIALS = re.compile(r"(?:[A-Z]\.)+[A-Z]")
_NEXT_WORD = re.compile(r"\s*([A-Z][a-z]*)")
# Ends of file names and addresses, which some people write with a capital.
_EXTENSIONS = frozenset(
    """com csv doc docx edu exe gif gov htm html jpeg jpg js json md mp net org pdf png
    ppt pptx py r txt xls xlsx xml zip""".split()
)


def find_missing_spaces(text: str) -> list[Repair]:
    """Return a repair for each missing space, from left to right."""
    cuts = [match.start() for match in _TOUCHING_MARK.finditer(text)]
    for match in _TOUCHING_STOP.finditer(text):
        kind, stop = str(match.lastgroup), match.start()
        before = match_end(_BEFORE, text[max(0, stop - 200) : stop])
        if kind == "after_mark":
            cuts.append(stop)
        elif kind == "word":
            cuts += [match.start(kind)] if _is_new_word(before, match) else []
        elif before and (kind == "mark" or _is_citation(before, match)):
            cuts += match.span(kind)
    return [Repair(at, at, " ") for at in sorted(cuts) if text[at : at + 1].strip()]


def _is_citation(before: str, match: re.Match[str]) -> bool:
    """Check that a number is a citation, not a decimal, version, page or address."""
    if "://" in before:
        return False
    word = _NEXT_WORD.match(match.string, match.end())
    if _YEAR.fullmatch(before) or _INITIALS.fullmatch(before):
        return word is not None
    # "vitamin C.3 They", but not "Appendix A.3 Results".
    if len(before) == 1 and before.isupper():
        return word is not None and word[1].lower() in en.SENTENCE_OPENERS
    return len(match_end(_LAST_WORD, before)) > 1 or before.endswith(tuple("%)]\"'"))


def _is_new_word(before: str, match: re.Match[str]) -> bool:
    """Check that a word is not the rest of an abbreviation, file name or address."""
    stop = match.string[match.start() : match.start("word")]
    word = match["word"].lstrip("(")
    form, last = word.lower(), match_end(_LAST_WORD, before)
    after = match.string[match.end() : match.end() + 2]
    goes_on = after[:1] in tuple("@/=_(") or (after[:1] == "." and after[1:].isalnum())
    if ADDRESS.search(before) or goes_on or (stop[-1] == "'" and word.islower()):
        return False
    if stop != ".":
        return bool(before) or word[0].isupper() or stop in "!?"
    is_after_name = last[:1].isupper() and len(last) > 2 and not last.isupper()
    if is_after_name and word[0].isupper():
        opens = form in STOP_WORDS or form in en.SENTENCE_OPENERS
        is_new = opens or en.OPENS_AFTER_A_NAME.match(match.string, match.start("word"))
        return bool(is_new) and form not in _EXTENSIONS
    # "ended.NASA" and "ended.O'Neill", but not "Ph.D" or "photo.JPEG".
    is_capital_after_word = word[0].isupper() and len(last) > 2 and last[-1].islower()
    if is_capital_after_word and form not in _EXTENSIONS and not _DOTTED.search(before):
        return True
    if len(word) == 1:
        # "it.I think", but not "Ph.D" or "U.S.A".
        is_apart = after[:1] in (" ", "'", "\n")
        return form in en.ONE_LETTER_WORDS and len(last) != 1 and is_apart
    known = en.word_classes()
    if word.islower():
        is_prose = not _DOTTED.search(before) and (not last or last.lower() in known)
        return form in en.SENTENCE_OPENERS and len(last) != 1 and is_prose
    if form in en.SENTENCE_OPENERS:
        return True
    if form in _EXTENSIONS or _DOTTED.search(before) or not word[0].isupper():
        return False
    # "C.Sailors" and "END.NEXT", but not "M.Sc." or "PHOTO.HEIC".
    if len(last) == 1 or word.isupper():
        return form in known and len(word) > 2
    return True
