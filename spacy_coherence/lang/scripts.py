"""Find words, stops and list markers in any script, roughly, with no dictionary."""

import re
from collections.abc import Iterable

# Languages whose words only a dictionary can tell apart.
UNSPACED_LANGUAGES = frozenset("zh yue wuu ja th lo km my".split())
# The full stops of various scripts.
STOPS = ".。．।۔"
# A sign of a path, or of a web or mail address.
ADDRESS = re.compile(r"[/\\@=_]|www\.")

# Microsoft Word's symbol fonts put their bullets in Unicode's Private Use Area.
BULLET = re.compile("[•◦‣⁃▪▫■□●○➢➤\ue000-\uf8ff]")
ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv".split()
_LABELS = "|".join([r"\d{1,3}", "[a-zA-Z]", *ROMAN, *map(str.upper, ROMAN)])
# A list marker such as "-" or "1.". Unlike a bullet, it needs a space after it.
MARKER = re.compile(rf"[-*+–·]|\(?(?P<label>{_LABELS})[.)]")
# "J." is more often an initial, unless "I." or "K." is near.
INITIAL = re.compile(r"[A-Z]\.")
ITEM_OPENING = re.compile(
    rf"{BULLET.pattern}[^\S\n]*|(?!{INITIAL.pattern})(?:{MARKER.pattern})[^\S\n]+"
)

_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
# Thai, Lao, Burmese and Khmer.
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WIDE_SIGNS = "\u3001-\u303f\uff01-\uff60"
_UNSPACED = f"{_HAN_AND_KANA}{_SOUTHEAST_ASIAN}"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}{_WIDE_SIGNS}]")
# Scripts without spaces are cut into pieces of their typical word length.
_WORD = re.compile(
    rf"(?:[{_HAN_AND_KANA}]{{1,2}}|[{_SOUTHEAST_ASIAN}]{{1,5}}|[^\s{_UNSPACED}]+)"
    rf"[{_WIDE_SIGNS}]*"
)


def split_words(text: str) -> list[str]:
    """Split like `str.split`, but cut scripts without spaces into word-sized pieces."""
    return _WORD.findall(text)


def join_words(words: Iterable[str]) -> str:
    """Join words with spaces, except beside a script that has none."""
    text = ""
    for word in words:
        is_glued = not text or is_unspaced(text[-1] + word[:1])
        text += word if is_glued else f" {word}"
    return text


def ends_without_stops(text: str) -> bool:
    """Whether the text ends in Thai or Lao, where only a space ends a sentence."""
    return "\u0e00" <= text[-1:] <= "\u0eff"


def is_unspaced(text: str) -> bool:
    """Whether any of the text is in a script that puts no spaces between words."""
    return bool(_IS_UNSPACED.search(text))


def match_end(pattern: re.Pattern[str], text: str) -> str:
    """Match a pattern against the reversed text, and return the suffix it covers."""
    match = pattern.match(text[::-1])
    return match[0][::-1] if match else ""
