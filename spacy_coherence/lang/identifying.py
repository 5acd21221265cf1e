"""Identify the language of a text."""

import re
import warnings
from functools import cache

import srsly

from ..errors import InputError, require_extra
from ..pretrained import CALIBRATIONS

AUTO = "auto"
# spaCy's code for a text that may be in any language.
ANY = "xx"

_SAMPLE_CHARS = 2000
# Maps py3langid's language codes to the ones that spaCy and the model use.
_KNOWN_AS = {"yue": "zh", "wuu": "zh", "ary": "ar", "arz": "ar", "no": "nb"}
# A language with no calibration must beat calibrated ones by this log-likelihood.
_LEAD = 10
_CODE = re.compile(r"auto|([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")


def check_lang(lang: str) -> str:
    """Validate a language code, and reduce it to the language: "pt" for "PT-BR"."""
    code = str(lang).strip().lower()
    if not (match := _CODE.fullmatch(code)):
        raise InputError(
            f"`lang` must be a language's code, such as 'es', or 'auto'; not {lang!r}."
        )
    return match[1] or AUTO


def warn_of_unmeasured(lang: str) -> None:
    warnings.warn(
        f"The model was not measured in the language {lang!r}. Its texts are scored, "
        "but the scores may not compare with those of other languages.",
        stacklevel=1,
    )


def identify(text: str) -> str | None:
    """Identify a text's language. Return None for a text without a letter."""
    # Sample the middle, as a page may open with another language's menu or motto.
    start = max(0, (len(text) - _SAMPLE_CHARS) // 2)
    sample = text[start : start + _SAMPLE_CHARS]
    if not any(map(str.isalpha, sample)):
        return None
    require_extra("py3langid", "contextual", "`lang='auto'`")
    from py3langid import rank

    ranked = rank(sample.lower().encode("utf-8", "ignore").decode())
    close = [
        _KNOWN_AS.get(code, code)
        for code, likelihood in ranked
        if likelihood >= ranked[0][1] - _LEAD
    ]
    best = next((code for code in close if code in _measured()), close[0])
    # That code stands for "no language".
    return None if best == "zxx" else best


@cache
def _measured() -> set[str]:
    return {"en", *dict(srsly.read_json(CALIBRATIONS))}
