"""Draw the texts that the contextual model labels to train the default model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from random import Random
from zlib import crc32

from spacy.language import Language
from spacy.tokens import Doc

from spacy_coherence.faults import Fault
from spacy_coherence.lang import description_of
from spacy_coherence.training.labels import add_labels
from spacy_coherence.training.passages.drawing import draw_passages
from spacy_coherence.training.passages.grammar import slip_in
from spacy_coherence.training.passages.library import Library, SourceText
from spacy_coherence.training.passages.passage import Line, Passage
from spacy_coherence.training.passages.reader import read_text

from ..contextual.common import read_library
from ..contextual.people import read_people
from ..marks.rows import Row, read_labelled, to_docs

_LABELLED = (
    "answers written_answers written_essays written_learners short docs prose "
    "brief fluent answers_slips docs_slips prose_slips booookscore finegrained"
).split()
_ESSAYS = ("written_essays", "written_learners")
_SHORT = ("short", "brief")
_RATED = ("summeval_dev", "hanna_train")
# The rated set that a source's texts come from.
RATED_SET_OF = {name: name for name in _RATED} | {"mixed_summaries": "summeval_dev"}
# The sampling weights of pupil and chat texts, and of the damage planted in them.
_TYPED = {"written_essays": 2, "written_learners": 2, "answers": 1.5}
_SLIPS = {"run_on": 25, "add_slips": 40, "split_off_fragment": 6, "shuffle": 8}
_LONGEST_EXCERPT = 16
# The share of the short everyday texts that are cut down to two sentences.
_PAIRS = 0.12


def draw_texts(
    nlp: Language, data: Path, corpus: Path
) -> Iterator[tuple[str, Iterator[Doc]]]:
    """Yield the name and the Docs of each source."""
    labelled = partial(_labelled, nlp, data)
    for kind in _LABELLED:
        yield kind, labelled(kind)
    for name in _RATED:
        yield name, _rated(nlp, read_people(data, name))
    yield "mixed_summaries", _as_docs(nlp, _mix_summaries(nlp, data), 5000)
    typed = Library(list(_weighted_texts(nlp, data)), "en")
    yield "typed_passages", _as_docs(nlp, draw_passages(typed, 1, _SLIPS), 7000)
    yield "hurried_essays", _as_docs(nlp, _hurried(nlp, data), 2000)
    yield "strays", islice(_plain_strays(nlp, data), 12000)
    library = read_library(corpus)
    yield "excerpts", _as_docs(nlp, _excerpts(library), 2000)
    yield "passages", _as_docs(nlp, draw_passages(library, 2), 6000)


def is_for_subjects(row: Row) -> bool:
    """Check whether a brief text trains the subject vectors instead of the network.

    The vectors memorise such a text. If the network saw it too, it would expect the
    sentences of every sound text to be equally similar.
    """
    is_brief = row.get("source", "").startswith("written/brief")
    return is_brief and not row["marks"] and crc32(row["group"].encode()) % 2 == 1


def _rows(data: Path, kind: str) -> Iterator[Row]:
    return filterfalse(is_for_subjects, read_labelled(data, "train")[kind])


def _labelled(nlp: Language, data: Path, kind: str) -> Iterator[Doc]:
    return to_docs(nlp, _rows(data, kind))


def _rated(nlp: Language, rows: list[Row]) -> Iterator[Doc]:
    for row, doc in zip(rows, to_docs(nlp, rows), strict=True):
        add_labels(doc, {"label": row["label"]})
        yield doc


def _as_docs(nlp: Language, passages: Iterator[Passage], count: int) -> Iterator[Doc]:
    return (passage.to_doc(nlp) for passage in islice(passages, count))


def _weighted_texts(nlp: Language, data: Path) -> Iterator[SourceText]:
    for kind, weight in _TYPED.items():
        texts = list(map(read_text, _labelled(nlp, data, kind)))
        texts = [text for text in texts if len(text.sentences) > 2]
        yield from (text._replace(weight=weight / len(texts)) for text in texts)


def _mix_summaries(nlp: Language, data: Path) -> Iterator[Passage]:
    """Make new summaries from the sentences of several on the same article."""
    groups = defaultdict(list)
    rows = read_people(data, "summeval_dev")
    for row, doc in zip(rows, nlp.pipe(row["text"] for row in rows), strict=True):
        if sentences := read_text(doc).sentences:
            groups[row["group"]].append(sentences)
    random = Random(0)
    while True:
        first, second = random.sample(random.choice(list(groups.values())), 2)
        kept = first[: random.randint(0, 2)] + second[random.randint(0, 2) :]
        if random.random() < 0.25:
            random.shuffle(kept)
        if len(kept) > 1:
            yield Passage([Line(text, None, None) for text in kept])


def _excerpts(library: Library) -> Iterator[Passage]:
    """Yield sound passages that are longer than the damaged ones."""
    random = Random(0)
    while True:
        text = library.texts[library.draw_text(random)]
        first = random.choice([0, *text.paragraphs[:-1]])
        kept = text.sentences[first : first + random.randint(6, _LONGEST_EXCERPT)]
        if len(kept) > 1:
            yield Passage([Line(line, first + i) for i, line in enumerate(kept)])


def _hurried(nlp: Language, data: Path) -> Iterator[Passage]:
    """Retype parts of essays as real learners do: with slips, and with few stops."""
    docs = (doc for kind in _ESSAYS for doc in _labelled(nlp, data, kind))
    essays = [read_text(doc).sentences for doc in docs]
    random, slips = Random(0), description_of("en").slips
    while True:
        sentences = random.choice(essays)
        first = random.randint(0, max(0, len(sentences) - _LONGEST_EXCERPT))
        slip_share, joined_share = random.uniform(-0.05, 0.2), random.uniform(-0.1, 0.6)
        lines: list[str] = []
        for sentence in sentences[first : first + random.randint(6, _LONGEST_EXCERPT)]:
            *words, last = sentence.split()
            words = [
                slip_in(slips, w, random) if random.random() < slip_share else w
                for w in words
            ]
            text = " ".join(filter(None, [*words, last]))
            if lines and random.random() < joined_share:
                joint = random.choice([*slips.run_on_joints, ", ", ", and ", " but "])
                opening = text[0] if text.startswith("I ") else text[0].lower()
                text = lines.pop().rstrip(".!?") + joint + opening + text[1:]
            lines.append(text)
        if len(lines) > 1:
            yield Passage([Line(text, None, None) for text in lines])


def _plain_strays(nlp: Language, data: Path) -> Iterator[Doc]:
    """Mix the sentences of short everyday texts, which share only their style.

    Each text is kept as it is, given a stray, or replaced by unrelated sentences. The
    replacement has as many sentences, so that length gives nothing away.
    """
    short, essays = (_sound_texts(nlp, data, kinds) for kinds in (_SHORT, _ESSAYS))
    random = Random(0)

    def stranger(fault: Fault | None) -> Line:
        sentences = random.choice(short)
        return Line(random.choice([sentences[0], *sentences]), None, fault)

    while True:
        text = random.choice(essays if random.random() < 0.12 else short)
        first = random.randint(0, max(0, len(text) - _LONGEST_EXCERPT // 2))
        size = 2 if random.random() < _PAIRS else _LONGEST_EXCERPT // 2
        kept = text[first : first + size]
        lines = [Line(line, first + i) for i, line in enumerate(kept)]
        if (draw := random.random()) < 0.25:
            salad = Passage([stranger(None) for _ in lines]).to_doc(nlp)
            # Readers can often link two sentences that share no subject.
            add_labels(salad, {"label": 1 if len(lines) > 2 else 2})
            yield salad
            continue
        if draw < 0.8 and len(lines) > 2:
            lines.insert(random.randint(0, len(lines)), stranger(Fault.STRAY))
        yield Passage(lines).to_doc(nlp)


def _sound_texts(nlp: Language, data: Path, kinds: Sequence[str]) -> list[list[str]]:
    rows = [row for kind in kinds for row in _rows(data, kind)]
    docs = to_docs(nlp, (row for row in rows if not row["marks"]))
    return [found for doc in docs if len(found := read_text(doc).sentences) > 1]
