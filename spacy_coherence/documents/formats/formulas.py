"""Choose the text that replaces a formula inside a sentence."""

import re

from ..prose import FILLER, STAND_IN

TEX = re.compile(r"[\\{}^_<>`]")
# Single dollars follow Pandoc's rule, which leaves prices alone.
INLINE_TEX = re.compile(
    r"\\\((.{1,1000}?)\\\)|(?<![\w$\\])\$(?![\s{(])([^$`\n]{1,1000})(?<!\s)\$(?![\w${(])",
    re.DOTALL,
)
_DISPLAY_TEX = re.compile(
    r"\$\$[^$]{1,2000}\$\$|\\\[.{1,2000}?\\\]|\\begin\{(\w+\*?)\}.{1,2000}?\\end\{\1\}",
    re.DOTALL,
)
_LONGEST_SHOWN = 30


def formula_text(formula: str) -> str:
    formula = formula.strip()
    return STAND_IN if len(formula) > _LONGEST_SHOWN or TEX.search(formula) else formula


def hide_tex(text: str) -> str:
    """Mask the TeX that was left for MathJax to render, keeping the text's length."""
    text = _DISPLAY_TEX.sub(lambda match: FILLER * len(match[0]), text)
    return INLINE_TEX.sub(
        lambda match: formula_text(match[1] or match[2]).ljust(len(match[0]), FILLER),
        text,
    )
