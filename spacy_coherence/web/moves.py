"""Work out the edit that moves a sentence from one place in the prose to another."""

import re
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..documents.prose import ends_a_sentence
from ..layout import find_layout, read_blocks
from ..splitting.prose import read_prose

_UNSPACED_END = re.compile(r"[。！？][”」』]*$")


class Stretch(NamedTuple):
    start: int
    end: int


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str
    moved_to: int
    """Where the moved sentence then starts."""


def prose_sentences(doc: Doc) -> list[Span]:
    """Find the sentences of running text that are outside lists and quotations."""
    sentences, spans = read_prose([doc]), list(doc.sents)
    quoted = [
        range(block.start, block.end)
        for block in read_blocks(doc)
        if block.kind == "quotation" or block.text.startswith(">")
    ]
    unlisted = (spans[i] for i in sentences.numbers[~find_layout(sentences).is_item])
    return [s for s in unlisted if not any(s.start_char in place for place in quoted)]


def is_whole(sentence: Span) -> bool:
    return ends_a_sentence(sentence.text.rstrip().rstrip("*_"))


def _is_alone(text: str, sentence: Stretch) -> bool:
    before = text[: sentence.start].rpartition("\n")[2]
    return not (before + text[sentence.end :].partition("\n")[0]).strip()


def move_sentence(text: str, source: Stretch, target: Stretch) -> Edit:
    """Put the sentence at `source` after the one at `target`.

    Of the gaps on its two sides, the larger stays, so that no paragraphs are joined.
    """
    before = len(text[: source.start].rstrip())
    after = len(text) - len(text[source.end :].lstrip())
    gaps = text[before : source.start], text[source.end : after]
    gap = max(gaps, key=lambda space: space.count("\n"))
    if not before or after == len(text):
        gap = gaps[1] if before else gaps[0]
    joint = " " * (not _UNSPACED_END.search(text[slice(*target)]))
    # Some writers give each sentence a line.
    if _is_alone(text, source) and _is_alone(text, target) and "\n\n" not in gaps:
        joint = "\r\n" if "\r\n" in text else "\n"
    sentence = joint + text[slice(*source)]
    if target.end <= before:
        stays = text[target.end : before] + gap
        return Edit(target.end, after, sentence + stays, target.end + len(joint))
    stays = gap + text[after : target.end]
    return Edit(before, target.end, stays + sentence, before + len(stays + joint))
