"""Data and rules for languages and scripts. A language is a folder, as in spaCy."""

import re

from .description import Description, Spelling
from .en import ENGLISH

_GERMAN = Description(spelling=Spelling(after_open_hyphen=re.compile(r"(und|oder)\s")))
_DESCRIPTIONS = {"en": ENGLISH, "de": _GERMAN}
_UNKNOWN = Description()


def description_of(lang: str | None) -> Description:
    return _DESCRIPTIONS.get(lang or "", _UNKNOWN)
