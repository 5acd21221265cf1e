"""Store a text's labels on a reference Doc, and read them back for training."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc

from ..arrays.ragged import Ints
from ..documents.prose import Prose
from ..errors import InputError
from ..faults import FAULTS, Fault
from ..settings import check_choice
from .passages.passage import Passage

_KEY = "spacy_coherence.labels"
TEACHING = "spacy_coherence.teacher"
"""The `user_data` key of a teacher model's score, fault labels and probabilities."""
_FAULTS_OF_THE_WHOLE = "off_prompt no_focus circles no_ending unparagraphed".split()
# The fields that list sentences, each as [start, end].
_SPAN_LISTS = ("breaks", "key_sentences", "stray_paragraphs")
FIELDS = ("marks", "label", "whole", "main_point", *_SPAN_LISTS)
# So many characters of markup, such as a link's address, may follow the last word.
_CLOSING_MARKUP = 300
RULED_OUT, DOUBTFUL, PLAIN = SEVERITIES = 0, 1, 2
# The middle of the scale of texts' ratings, which runs from 1 to 5.
FAIR = 3


class Target(NamedTuple):
    """The label of one sentence."""

    fault: Fault = Fault.NONE
    severity: int = PLAIN
    """`RULED_OUT` says only that the sentence does not have this fault."""
    related: int | None = None
    """The index of the earlier sentence that it repeats or contradicts."""

    @property
    def probability(self) -> float:
        """The target probability: below 1 for a fault that editors might dispute."""
        return 0.8 if self.severity == DOUBTFUL else 1


def add_labels(doc: Doc, labels: Mapping[str, Any]) -> None:
    """Store a text's labels on its Doc, which can then be an Example's reference.

    Args:
        doc: The text, with its sentence boundaries.
        labels: Any of `marks`, `label`, `whole`, `main_point`, `key_sentences`,
            `breaks` and `stray_paragraphs`. Offsets count the characters of `doc.text`.
    """
    doc.user_data[_KEY] = _checked(labels, len(doc.text), lambda offset: offset)


def labels_in_prose(labels: Mapping[str, Any], prose: Prose) -> dict[str, Any]:
    """Convert labels' offsets from a marked-up text to the prose extracted from it."""
    anchors = sorted(prose.anchors, key=lambda anchor: anchor[1])
    inner = [*(start for start, _ in anchors), len(prose.text)]

    # What follows the last anchor is known only if the text ends in prose.
    ends_in_prose = anchors and prose.blocks[-1].end > prose.blocks[-1].start
    limit = anchors[-1][1] + inner[-1] - inner[-2] if ends_in_prose else inf

    def move(offset: int) -> int:
        if offset > limit + _CLOSING_MARKUP:
            raise InputError(f"A label reaches to {offset}, past the end of the text.")
        index = bisect_right(anchors, offset, key=lambda anchor: anchor[1]) - 1
        if index < 0:
            return offset if prose.marked_blocks is None else 0
        return min(inner[index] + offset - anchors[index][1], inner[index + 1])

    return _checked(labels, len(prose.text), move)


def read_labels(doc: Doc) -> dict[str, Any] | None:
    """Return the labels that `add_labels` stored, if any."""
    return doc.user_data.get(_KEY)


def known_faults(doc: Doc, numbers: Iterable[int], chars: Ints) -> list[Target]:
    """Return the planted or labelled fault of each given sentence of a Doc."""
    unknown = Target(severity=RULED_OUT)
    if passage := Passage.from_doc(doc):
        faults = (passage.lines[number].fault for number in numbers)
        return [unknown if fault is None else Target(fault) for fault in faults]
    return sentence_targets(read_labels(doc) or {}, chars) or [unknown] * len(chars)


def sentence_targets(labels: Mapping[str, Any], chars: Ints) -> list[Target] | None:
    """Return a target per sentence, given its offsets, or None without `marks`."""
    if "marks" not in labels:
        return None
    targets = [Target()] * len(chars)
    for mark in sorted(labels["marks"], key=lambda mark: mark["severity"]):
        earlier = [i for span in mark["related"] for i in _covered(chars, *span)]
        for index in _covered(chars, mark["start"], mark["end"]):
            related = max((i for i in earlier if i < index), default=None)
            targets[index] = Target(FAULTS[mark["kind"]], mark["severity"], related)
    return targets


def _covered(chars: Ints, start: int, end: int) -> list[int]:
    """Find the sentences that overlap a span by at least half the shorter's length."""
    shared = numpy.minimum(chars[:, 1], end) - numpy.maximum(chars[:, 0], start)
    shorter = numpy.minimum(chars[:, 1] - chars[:, 0], end - start).clip(min=1)
    return numpy.flatnonzero(2 * shared >= shorter).tolist()


def _checked(
    labels: Mapping[str, Any], length: int, move: Callable[[int], int]
) -> dict[str, Any]:
    def span(start: int, end: int) -> list[int]:
        are_whole = type(start) is int and type(end) is int
        if not (are_whole and 0 <= start <= end and move(end) <= length):
            raise InputError(
                f"A label runs from {start!r} to {end!r}, and the text has {length} "
                "characters. Give its first character and its end, counted from 0."
            )
        return [move(start), move(end)]

    def mark(given: Mapping[str, Any]) -> dict[str, Any]:
        start, end = span(given["start"], given["end"])
        severity = given.get("severity", PLAIN)
        return {
            "start": start,
            "end": end,
            "kind": check_choice("kind", given["kind"], list(filter(None, FAULTS))),
            "severity": check_choice("severity", severity, SEVERITIES),
            "related": [span(*bounds) for bounds in given.get("related") or ()],
        }

    checked = {name: labels[name] for name in FIELDS if labels.get(name) is not None}
    try:
        if "marks" in checked:
            checked["marks"] = list(map(mark, checked["marks"]))
        if "main_point" in checked:
            checked["main_point"] = span(*checked["main_point"])
        for name in checked.keys() & _SPAN_LISTS:
            checked[name] = [span(*bounds) for bounds in checked[name]]
        for fault in checked.get("whole", ()):
            check_choice("whole", fault, _FAULTS_OF_THE_WHOLE)
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            "The labels are not in the expected form. `marks` is a list such as "
            '[{"start": 0, "end": 12, "kind": "stray"}], and a sentence is given as '
            "[start, end]."
        ) from None
    rating = checked.get("label", 3)
    if type(rating) not in (int, float) or not 1 <= rating <= 5:
        raise InputError(f"`label` must be a rating from 1 to 5, not {rating!r}.")
    return checked
