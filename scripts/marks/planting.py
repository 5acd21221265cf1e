"""Plant an obvious fault in a whole text, keeping its layout."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from spacy.language import Language

from spacy_coherence.faults import Fault
from spacy_coherence.lang.scripts import split_words
from spacy_coherence.training import planting
from spacy_coherence.training.planting import Edit

from .rows import Row, read_labelled

# The share of texts that are first cut down to a few sentences.
_SHORTENED = 0.35
# The share of strays that open their text, in any text and in a brief one.
_AT_THE_START, _AT_A_BRIEF_START = 0.12, 0.35
# The share of brief texts that are turned into a list of unrelated sentences.
_SALADS = 0.2
_MIN_WORDS = 6
_SOUND_KINDS = "answers written_answers written_essays docs prose short".split()
_FAULT_WEIGHTS = {"stray": 15, "copy": 3, "loop": 0.5, "cut_off": 2}


class SoundText(NamedTuple):
    """A row without marks, and the start and end of each of its longer sentences."""

    row: Row
    spans: list[tuple[int, int]]

    @property
    def sentences(self) -> list[str]:
        return [self.row["text"][start:end] for start, end in self.spans]

    def with_text(self, text: str, marks: list[Row]) -> Row:
        kept = {k: v for k, v in self.row.items() if k in ("id", "group", "markup")}
        return kept | {"text": text, "marks": marks}

    def apply(self, edit: Edit) -> Row:
        """Return the edited text as a row, with each new sentence marked as a fault."""
        whole, marks = self.row["text"], []
        if edit.stop > edit.start:
            # Of the edits used here, only a cut-off replaces text. It drops the rest.
            text, rest = whole[: self.spans[edit.start][0]], ""
        else:
            offset = self.spans[edit.start - 1][1] if edit.start else self.spans[0][0]
            text, rest = whole[:offset], whole[offset:]
        for sentence in edit.new:
            if text.strip() and not text[-1].isspace():
                text += " "
            end = len(text) + len(sentence)
            marks.append({"start": len(text), "end": end, "kind": edit.fault.label})
            text += sentence
        return self.with_text(text + " " * rest[:1].isalnum() + rest, marks)


def read_kind(nlp: Language, data: Path, parts: Sequence[str], kind: str) -> list[Row]:
    """Read the labelled rows of one kind, or make those of a kind in `_MADE_KINDS`."""
    if kind not in _MADE_KINDS:
        return [row for part in parts for row in read_labelled(data, part)[kind]]
    make, sources = _MADE_KINDS[kind]
    rows = (row for name in sources for row in read_kind(nlp, data, parts, name))
    return list(make(nlp, [row for row in rows if not row["marks"]]))


def plant_faults(nlp: Language, rows: Sequence[Row], seed: int = 0) -> Iterator[Row]:
    """Yield damaged copies of sound texts, and the undamaged form of shortened ones."""
    random = Random(seed)
    texts = [text for text in _find_sentences(nlp, rows) if len(text.spans) > 2]
    for text in texts:
        if random.random() < _SHORTENED:
            spans = text.spans[: random.randint(3, 5)]
            row = text.with_text(text.row["text"][: spans[-1][1]], [])
            text = SoundText(row, spans)
            yield row
        donor = random.choice(texts)
        edit = _draw_edit(text.sentences, random.choice(donor.sentences), random)
        if edit and donor.row["group"] != text.row["group"]:
            yield text.apply(edit)


def plant_strays(nlp: Language, rows: Sequence[Row]) -> Iterator[Row]:
    """Give each brief text a stray, or follow its first sentence with only strays."""
    random, texts = Random(0), list(_find_sentences(nlp, rows, min_words=1))
    for text in texts:
        strays = [random.choice(donor.sentences) for donor in random.sample(texts, 5)]
        if random.random() < _SALADS:
            opening = SoundText(text.with_text(text.sentences[0], []), text.spans[:1])
            yield opening.apply(Edit(1, 1, strays[random.randint(0, 2) :], Fault.STRAY))
        elif edit := planting.add_stray(
            text.sentences, strays[0], _AT_A_BRIEF_START, random
        ):
            yield text.apply(edit)


def _find_sentences(
    nlp: Language, rows: Sequence[Row], min_words: int = _MIN_WORDS
) -> Iterator[SoundText]:
    for row, doc in zip(rows, nlp.pipe(row["text"] for row in rows), strict=True):
        spans = [
            (sent.start_char, sent.start_char + len(sent.text.rstrip()))
            for sent in doc.sents
            if len(split_words(sent.text)) >= min_words
            and "\n" not in sent.text.strip()
        ]
        yield SoundText(row, spans)


def _draw_edit(sentences: list[str], stray: str, random: Random) -> Edit | None:
    match random.choices(list(_FAULT_WEIGHTS), list(_FAULT_WEIGHTS.values()))[0]:
        case "stray":
            return planting.add_stray(sentences, stray, _AT_THE_START, random)
        case "copy":
            return planting.copy_sentence(sentences, random)
        case "loop":
            return _loop_ending(sentences, random)
    return planting.cut_off(sentences, random.randrange(1, len(sentences)), random)


def _loop_ending(sentences: Sequence[str], random: Random) -> Edit:
    """Repeat the last few sentences up to three times."""
    copies = list(sentences[-random.randint(1, 5) :]) * random.randint(1, 3)
    return Edit(len(sentences), len(sentences), copies, Fault.REPEAT)


# Each generated kind's function, and the labelled kinds whose sound texts it uses.
_MADE_KINDS: dict[str, tuple[Callable, Sequence[str]]] = {
    "planted": (plant_faults, _SOUND_KINDS),
    "brief_strays": (plant_strays, ["brief"]),
}
