"""Normalise text, undoing the damage from PDFs, mail programs and keyboards."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import description_of
from .description import Spelling
from .en.word_list import INFLECTION
from .scripts import match_end

HYPHENS = "-\u2010"
# These mark only optional hyphenation points. PDFium writes the last two.
SOFT_HYPHENS = "\xad\x02\ufffe"

# Ranges for character classes.
_LIGATURES = "\ufb00-\ufb06"
_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
_INVISIBLE = "\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffe"
# Emoji and some scripts need these, but ASCII letters don't.
_JOINERS = "\u200c\u200d"
_ACCENTS = "\u0300-\u036f"

# A break onto the next line or the next page.
_WRAP = r"[ \t\xa0]*(?:[\r\n]*\f[\r\n]*|\r*\n|[\r\v\x85\u2028])[ \t\xa0]*"
# The pattern starts with a single character class, which `re` scans for quickly.
_DAMAGE = re.compile(
    rf"""[{HYPHENS}{_LIGATURES}{_CONTROLS}{_INVISIBLE}{_JOINERS}](?:
        (?<=[\w.{_ACCENTS}][{HYPHENS}{SOFT_HYPHENS}]) (?P<wrap>{_WRAP}) (?=[^\W_])
        | (?<=[{_LIGATURES}]) (?P<ligature>)
        | (?<=[{_CONTROLS}{_INVISIBLE}]) [{_CONTROLS}{_INVISIBLE}{_JOINERS}]*
        | (?<=[\x00-\x7f][{_JOINERS}])
    )""",
    re.VERBOSE,
)
_CONTROL = re.compile(f"[{_CONTROLS}](?<![{SOFT_HYPHENS}])")
_LETTERS = re.compile(rf"(?:[^\W\d_]|[{_ACCENTS}\xad])*")
_LONGEST_WORD = 40
# Names begin with these in any language.
_NAME_PREFIXES = ("Mc", "Mac")
# People type an accent for an apostrophe. Outside a word, ` is a quote or marks code.
_FALSE_APOSTROPHE = re.compile(r"[´ʼ＇`](?:(?<!`)|(?<!\W`)(?=\w))")
_CURLY_QUOTES = dict.fromkeys("‘’‚‛", "'") | dict.fromkeys("“”„‟", '"')


class Repair(NamedTuple):
    """An edit that replaces `text[start:end]` with `replacement`."""

    start: int
    end: int
    replacement: str


def plain(text: str) -> str:
    """Return the text repaired by `mend`, in NFC form and with straight quotes."""
    if text.isascii() and text.isalnum():
        return text
    return straighten_quotes(unicodedata.normalize("NFC", mend(text)))


def straighten_quotes(text: str) -> str:
    """Replace every kind of quote and apostrophe with ' or ", keeping the length."""
    if not text.isascii():
        for curly, straight in _CURLY_QUOTES.items():
            text = text.replace(curly, straight)
    return mend_apostrophes(text)


def mend_apostrophes(text: str) -> str:
    """Replace each accent that was typed for an apostrophe, such as ´, with '."""
    if text.isascii() and "`" not in text:
        return text
    return _FALSE_APOSTROPHE.sub("'", text)


def stem(form: str) -> str:
    """Cut any English ending, and keep six letters. Saved weights depend on this."""
    return INFLECTION.sub("", form[:12])[:6] if form.isalpha() else form


def mend(text: str, lang: str = "en") -> str:
    """Repair the damage that copying and pasting does to a text.

    Join words hyphenated at a line end, expand ligatures, and remove control and
    invisible characters. A control character that separates two words becomes a space.
    Quotes, case and other whitespace stay as they are.
    """
    return repaired(text, find_repairs(text, lang))


def repaired(text: str, repairs: Iterable[Repair]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, replacement in repairs:
        parts += (text[done:start], replacement)
        done = end
    return "".join(parts) + text[done:]


def find_repairs(text: str, lang: str) -> Iterator[Repair]:
    """Yield the edits that `mend` makes, from left to right."""
    known = description_of(lang).spelling
    for match in _DAMAGE.finditer(text):
        start, end = match.span()
        if match.lastgroup == "ligature":
            yield Repair(start, end, unicodedata.normalize("NFKC", match[0]))
        elif match.lastgroup != "wrap":
            is_space = _parts_words(text, start, end, known)
            yield Repair(start, end, " " if is_space else "")
        elif text[start] in SOFT_HYPHENS or _is_one_word(text, start, end, known):
            yield Repair(start, end, "")
        elif not known.after_open_hyphen.match(text, end):
            yield Repair(start + 1, end, "")
        elif _CONTROL.search(match["wrap"]):
            yield Repair(start + 1, end, " ")


def _parts_words(text: str, start: int, end: int, known: Spelling) -> bool:
    """Whether these unprintable characters stand where a space would."""
    before, after = text[start - 1 : start], text[end : end + 1]
    if not (before.strip() and after.strip() and _CONTROL.search(text, start, end)):
        return False
    if any(map(str.isspace, text[start:end])):
        return True
    if before.isalpha() and after.isalpha():
        return not _is_one_word(text, start, end, known)
    opens_word = after.isalnum() or after in "([“‘"
    return opens_word and (before.isalnum() or before in ".,;:!?)]”")


def _is_one_word(text: str, start: int, end: int, known: Spelling) -> bool:
    """Whether the letters on either side of `text[start:end]` belong together."""
    left = match_end(_LETTERS, text[max(0, start - _LONGEST_WORD) : start])
    right = _LETTERS.findall(text, end, end + _LONGEST_WORD)[0]
    if not (left and right):
        return False
    if left in _NAME_PREFIXES:
        return True
    # A change of case marks a compound: "anti-American", "DNA-based".
    if (len(left) > 1 or right[0].isupper()) and left.isupper() != right[0].isupper():
        return False
    left, right, words = _form(left), _form(right), known.words()
    if left + right in words or right in known.suffixes:
        return True
    is_compound = left in words and right in words
    return not (is_compound or known.after_open_hyphen.match(text, end))


def _form(letters: str) -> str:
    return unicodedata.normalize("NFKC", letters).replace("\xad", "").lower()
