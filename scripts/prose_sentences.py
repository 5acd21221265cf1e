"""Collect sentences of edited prose with unambiguous ends, to train the senter.

The treebank is web text, with few initials and few of the names that prose is full of.
"""

import random
import re
from pathlib import Path

import srsly

from spacy_coherence.lang.en.word_list import ABBREVIATIONS, SENTENCE_OPENERS

from .sentence_ends import LABELS

_N_ORDINARY = 12_000
_SURE_END = re.compile(r"(?<=[a-z]{4}[.?!]) (?=[A-Z])|\n+")
_TIDY = re.compile(r"[A-Z][^.!?:\"“”]{20,200}[a-z]{3}[.?]")
# "Louis A. Frothingham", "J.K. Rowling", "U.S. Navy", "St. Paul" and "Roe v. Wade".
_BEFORE_NAME = re.compile(r"(\S*) ((?:[A-Z]\. ?)*[A-Z]\.|St\.|v\.) (?=([A-Z][a-z]+))")


def read_prose_sentences(path: Path) -> list[str]:
    """Sample sentences with no inner period, and add all with one before a name."""
    texts = [row["text"] for row in srsly.read_gzip_jsonl(path)]
    lower_words = {word for text in texts for word in text.split() if word.islower()}

    def hide_period(match: re.Match[str]) -> str:
        before, short, word = match[1], match[2], match[3].lower()
        is_name = word not in lower_words or before.istitle() or short == "U.S."
        is_sure = is_name and before.lower() not in LABELS
        return " " if is_sure and word not in SENTENCE_OPENERS else match[0]

    ordinary, with_names = [], []
    for sentence in (s for text in texts for s in _SURE_END.split(text)):
        if sentence.rpartition(" ")[2] in ABBREVIATIONS:
            continue
        if _TIDY.fullmatch(sentence):
            ordinary.append(sentence)
        elif _TIDY.fullmatch(_BEFORE_NAME.sub(hide_period, sentence)):
            with_names.append(sentence)
    return random.sample(ordinary, min(_N_ORDINARY, len(ordinary))) + with_names * 2
