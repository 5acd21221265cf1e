"""A word's plain spelling, and its stem."""

import re
import unicodedata

from .en.word_list import INFLECTION
from .pasted import mend

# People type an accent for an apostrophe. Outside a word, ` is a quote or marks code.
_FALSE_APOSTROPHE = re.compile(r"[´ʼ＇`](?:(?<!`)|(?<!\W`)(?=\w))")
_CURLY_QUOTES = dict.fromkeys("‘’‚‛", "'") | dict.fromkeys("“”„‟", '"')


def plain(text: str) -> str:
    """Return the text mended, with composed accents and straight quotes."""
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
