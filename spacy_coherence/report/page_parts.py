"""Cut an explained text into the blocks, words and bars that a page draws."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple
from unicodedata import bidirectional

from ..analysis.explained import Explained, Sentence
from ..documents.prose import Block
from ..lang.scripts import ITEM_OPENING
from ..lang.spelling import mend
from ..records import Fields

# More bars would be too thin to see or to click.
MAX_BARS = 80

# The models' names in the editor's menu.
_MODEL_TITLES = {"linked_window": "Quick", "contextual": "Thorough"}


class StyledRun(NamedTuple):
    """A part of a sentence that is drawn in a single style."""

    text: str
    role: str
    """"topic", "verb" or "comment"."""
    links: str
    """The space-separated indices of sentences whose links to earlier text use it."""
    is_repeated: bool
    """Whether the run is part of a phrase that the text overuses."""


class DrawnBlock(NamedTuple):
    """A heading, paragraph or list item, with its sentences and its notes."""

    kind: str
    text: str
    marker: str | None
    """A list item's number, "" if its text has a marker, or None for the default."""
    sentences: list[tuple[Sentence, list[StyledRun]]]
    notes: list[Fields]


class Bar(NamedTuple):
    """A bar of the chart, for one sentence or, in a long text, a run of them."""

    sentence: Sentence
    """The bar's link target: its lowest-scoring sentence, preferring weak ones."""
    label: str
    score: float
    size: int


def drawn_blocks(record: Explained) -> Iterator[DrawnBlock]:
    blocks = record.page.blocks or [Block("paragraph", "", 0, len(record.page.text))]
    prose = [block for block in blocks if block.end > block.start]

    def block_at(offset: int) -> Block:
        return prose[max(0, bisect_right(prose, offset, key=lambda b: b.start) - 1)]

    notes, sentences = defaultdict(list), defaultdict(list)
    for note in record.notes:
        notes[block_at(note["start"])].append(note)
    links: dict[tuple[int, int], set[int]] = defaultdict(set)
    for sentence in record.sentences:
        for link in sentence["links"]:
            for word in (link["earlier"], link["later"]):
                links[word["start"], word["end"]].add(sentence["index"])
    linked = sorted(links)
    for sentence in record.sentences:
        if sentence["text"] and prose:
            start, end = record.page.bounds[sentence["index"]]
            first, stop = (bisect_right(linked, (i,)) for i in (start, end))
            runs = _runs(record, sentence, {w: links[w] for w in linked[first:stop]})
            sentences[block_at(start)].append((sentence, list(runs)))
    for block in blocks:
        if drawn := sentences[block]:
            text = " ".join(sentence["text"] for sentence, _ in drawn)
            is_typed = block.kind == "list_item" and ITEM_OPENING.match(text)
            marker = "" if is_typed else None
            if block.start in record.page.numbers:
                marker = f"{record.page.numbers[block.start]}."
            yield DrawnBlock(block.kind, text, marker, drawn, notes[block])
        elif block.kind in ("heading", "other"):
            yield DrawnBlock(block.kind, block.text, None, [], [])


def _runs(
    record: Explained, sentence: Sentence, links: dict[tuple[int, int], set[int]]
) -> Iterator[StyledRun]:
    text, verb = record.page.text, record.page.verbs[sentence["index"]]
    start, end = record.page.bounds[sentence["index"]]
    verb_chars = (verb["start"], verb["end"]) if verb else (start, start)
    repeated = [
        (start + first, start + stop)
        for priority in record.priorities
        for phrase in priority.phrases
        for first, stop in phrase.places_in(text[start:end])
    ]
    edges = (at for stretch in (verb_chars, *links, *repeated) for at in stretch)
    for chars in pairwise(sorted({start, end, *edges})):
        role = "topic" if chars[0] < verb_chars[0] else "comment"
        yield StyledRun(
            mend(text[slice(*chars)], record.page.lang).replace("\r", " "),
            "verb" if chars == verb_chars else role,
            " ".join(map(str, sorted(links.get(chars, ())))),
            any(first <= chars[0] < stop for first, stop in repeated),
        )


def gap_before(record: Explained, sentence: Sentence) -> str:
    """Return the space before a sentence, or "" if the text has none there."""
    around = record.page.text[max(0, sentence["start"] - 1) : sentence["start"] + 1]
    return " " * any(map(str.isspace, around))


def direction(text: str) -> str:
    """Return "rtl" or "ltr" by a majority of words, as browsers use only the first."""
    firsts = re.findall(r"(?<!\w)[^\W\d_]", text)
    kinds = Counter(map(bidirectional, firsts))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def split_at_quotes(message: str) -> list[str]:
    """Split out a message's quotations, whose writing direction may differ."""
    return re.split("(?<=“)([^“”]*)(?=”)", message)


def name_models(names: Iterable[str | None]) -> str:
    titled = []
    for name in filter(None, dict.fromkeys(names)):
        title = _MODEL_TITLES.get(name.partition("/")[0])
        titled.append(f"{title} ({name})" if title else name)
    return ", ".join(titled)


def folded_findings(record: Explained) -> set[int]:
    """Find the weak sentences that come after the first two of their kind."""
    by_fault = defaultdict(list)
    for sentence in filter(lambda sentence: sentence["weak"], record.sentences):
        by_fault[sentence["fault"]].append(sentence["index"])
    return {index for indices in by_fault.values() for index in indices[2:]}


def bars(record: Explained) -> list[Bar]:
    scored = [s for s in record.sentences if s["coherence"] is not None]
    size = ceil(len(scored) / MAX_BARS) or 1
    result = []
    for stretch in (scored[i : i + size] for i in range(0, len(scored), size)):
        lowest = min(stretch, key=lambda s: (not s["weak"], s["coherence"]))
        label = f"Sentence {lowest['index'] + 1}: {lowest['coherence']:.2f}"
        label += ", marked" * lowest["weak"]
        if size > 1:
            first, last = stretch[0]["index"] + 1, stretch[-1]["index"] + 1
            n_weak = sum(sentence["weak"] for sentence in stretch)
            label += f" (the lowest of {first} to {last}, with {n_weak} marked)"
        mean = sum(s["coherence"] or 0 for s in stretch) / len(stretch)
        result.append(Bar(lowest, label, mean, len(stretch)))
    return result
