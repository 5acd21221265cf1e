"""Read the training and test texts for notes, and plant faults in them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from zlib import crc32

import srsly

from spacy_coherence.arrays.texts import sentence_texts
from spacy_coherence.splitting.prose import read_prose
from spacy_coherence.training.labels import read_labels, sentence_targets

from ..marks.rows import CORPUS, Row, read_labelled, to_docs
from ..splitter import load_splitter

ESSAYS = ("essays", "written_essays", "written_learners")
_KINDS = (*ESSAYS, "answers", "written_answers", "written_parallels", "docs", "prose")
_BRIEF_KINDS = ("written_essays", "written_learners", "docs", "prose")
_ASSIGNMENTS = srsly.read_json(CORPUS / "assignments.json")
# A page of documentation is cut at the first paragraph after so many words.
_PAGE_WORDS, _OPENING_WORDS = 2500, 800
_MIN_WORDS = 25
# The share of a manual's strays that are from the same manual.
_SAME_MANUAL = 0.7
# The share of sound sentences that are joined to the next, and what ends the first.
_JOINED, _JOINTS = 0.45, ("", "", ",")
_BLANK_LINE = re.compile(r"\n\s*\n")
_PROSE = re.compile(r"[A-Za-z\"“][^{}<>|\t]*[.!?\"”]", re.DOTALL)
_ANNOUNCEMENT = re.compile(
    r"((in|for|to|as a) (con[cs]l\w+|sum\w*( it)?( all)?( up)?|the end)"
    r"|all in all|overall|finally|so),? ",
    re.IGNORECASE,
)
_SHORT_RUN = re.compile(r"(?<=[.!?] )[A-Z][^.,!?\n]{5,90}[.,!?]")
_STOP = re.compile(r"(?<=[a-z][.!?])\s+")
# The fields that stay true when a fault is planted.
_KEPT = ("id", "group", "markup", "prompt", "text", "manual")


def read_texts(data: Path, part: str, kind: str, fault: str = "") -> list[Row]:
    """Return a kind's texts in a fixed random order, or plant a fault in sound ones.

    part: "train", "dev" or "test".
    kind: A kind of labelled text, "brief" for abridged ones, "pages" of manuals, or
        their "openings".
    fault: A kind of note, or "bare_ending" or "odd_breaks", which should get no note.
    """
    rows = _read_part(data, part).get(kind, [])
    if not fault:
        return rows
    sound = [{k: row[k] for k in _KEPT if k in row} for row in rows if is_sound(row)]
    return [
        planted | {"marks": []}
        for row in sound
        for planted in _PLANTERS[fault](row, sound, Random(fault + row["id"]))
    ]


def join_sentences(rows: Sequence[Row]) -> Iterator[list[tuple[str, str]]]:
    """Yield each text's sound sentences as pairs: a run-on's halves, or (text, "")."""
    random = Random(0)
    for doc in to_docs(load_splitter(), rows):
        sentences = read_prose([doc])
        targets = sentence_targets(read_labels(doc) or {}, sentences.chars) or []
        texts = zip(sentence_texts(sentences), targets, strict=True)
        sound = [text for text, target in texts if not target.fault]
        lowered = {token.text for token in doc if token.is_lower}
        pairs = []
        while sound:
            text, joined = sound.pop(0), ""
            if sound and text.endswith(".") and random.random() < _JOINED:
                text, joined = text[:-1] + random.choice(_JOINTS), sound.pop(0)
                word = joined.split()[0].rstrip(",").lower()
                is_common = word in lowered or doc.vocab[word].is_stop
                if is_common and word != "i" and random.random() < 0.9:
                    joined = joined[0].lower() + joined[1:]
            pairs.append((text, joined))
        yield pairs


def is_sound(row: Row) -> bool:
    """Check that a text has no paragraph or whole-text fault, nor a rating below 3."""
    has_fault = row.get("whole") or row.get("stray_paragraphs")
    return not has_fault and row.get("label", 5) >= 3


@cache
def _read_part(data: Path, part: str) -> dict[str, list[Row]]:
    parts = [
        read_labelled(data, name) for name in [part, "judge"][: 1 + (part == "train")]
    ]
    found = {k: [row for rows in parts for row in rows.get(k, [])] for k in _KINDS}
    for kind in ESSAYS:
        found[kind] = list(map(_with_assignment, found[kind]))
    rows = (row for kind in _BRIEF_KINDS for row in found[kind] if is_sound(row))
    found["brief"] = [brief for row in rows for brief in _abridge(row)]
    found["openings"] = list(_pages(data, part, _OPENING_WORDS))
    found = {kind: sorted(rows, key=_hash) for kind, rows in found.items()}
    # Reverse the pages, so that the first few differ from the first few openings.
    return found | {"pages": sorted(_pages(data, part, _PAGE_WORDS), key=_hash)[::-1]}


def _hash(row: Row) -> int:
    return crc32(row["id"].encode())


def _with_assignment(row: Row) -> Row:
    """Give half the essays a prompt. Real essays' prompts were written from titles."""
    prompt = row["prompt"] or _ASSIGNMENTS[row["group"]]
    return row | {"prompt": prompt if _hash(row) % 2 else None}


def _abridge(row: Row) -> Iterator[Row]:
    """Keep the opening of the first paragraph, of the last, and of a few others."""
    text, spans, random = row["text"], _paragraphs(row["text"]), Random(row["id"])
    if len(spans) > 2:
        inner = random.sample(spans[1:-1], min(len(spans) - 2, random.randint(1, 2)))
        paragraphs = (
            _STOP.split(text[start:end].strip())[: random.randint(1, 3)]
            for start, end in [spans[0], *sorted(inner), spans[-1]]
        )
        kept = {name: row[name] for name in _KEPT if name in row}
        yield kept | {"text": "\n\n".join(map(" ".join, paragraphs)), "marks": []}


def _pages(data: Path, part: str, n_words: int) -> Iterator[Row]:
    for row in srsly.read_gzip_jsonl(data / "prose" / f"techdocs_{part}.jsonl.gz"):
        text = row["text"]
        for blank in _BLANK_LINE.finditer(text):
            start = text[: blank.start()]
            if len(start.split()) > n_words and start.count("```") % 2 == 0:
                text = start
                break
        fields = {"markup": "markdown", "manual": row["source"], "marks": []}
        yield row | fields | {"text": text}


def _paragraphs(text: str) -> list[tuple[int, int]]:
    """Find the start and end of each paragraph of plain prose that is not tiny."""
    blanks = [found.span() for found in _BLANK_LINE.finditer(text.rstrip())]
    starts = [0, *(end for _, end in blanks)]
    ends = [*(start for start, _ in blanks), len(text.rstrip())]
    return [
        (start, end)
        for start, end in zip(starts, ends, strict=True)
        if len(text[start:end].split()) >= _MIN_WORDS
        and _PROSE.fullmatch(text[start:end].strip())
        and text.count("```", 0, start) % 2 == 0
    ]


def _others(row: Row, rows: Sequence[Row]) -> list[Row]:
    return [other for other in rows if other["group"] != row["group"]]


def _add_stray(row: Row, rows: Sequence[Row], random: Random) -> Iterator[Row]:
    """Insert a paragraph from a text on another subject, after an existing one."""
    text, donors = row["text"], _others(row, rows)
    if random.random() < _SAME_MANUAL:
        donors = [d for d in donors if d.get("manual") == row.get("manual")]
    if len(paragraphs := _paragraphs(text)) < 2:
        return
    for donor in random.sample(donors, len(donors)):
        if spans := _paragraphs(donor["text"]):
            stray = donor["text"][slice(*random.choice(spans))].strip()
            _, at = random.choice(
                paragraphs if random.random() < 0.4 else paragraphs[:-1]
            )
            yield row | {
                "text": f"{text[:at]}\n\n{stray}{text[at:]}",
                "stray_paragraphs": [[at + 2, at + 2 + len(stray)]],
            }
            return


def _drop_ending(row: Row, rows: Sequence[Row], random: Random) -> Iterator[Row]:
    spans = _paragraphs(row["text"])
    if len(spans) > 2 and len(row["text"][spans[-1][1] :].split()) < 8:
        yield row | {
            "text": row["text"][: spans[-1][0]].rstrip(),
            "whole": ["no_ending"],
        }


def _bare_ending(row: Row, rows: Sequence[Row], random: Random) -> Iterator[Row]:
    """Remove an opener like "In conclusion", and sometimes the break before it."""
    body, _, last = row["text"].rstrip().rpartition("\n\n")
    if found := _ANNOUNCEMENT.match(last):
        rest, gap = last[found.end() :], random.choice([" ", "\n\n", "\n\n"])
        yield row | {"text": body + gap + rest[0].upper() + rest[1:]}


def _add_odd_breaks(row: Row, rows: Sequence[Row], random: Random) -> Iterator[Row]:
    """Leave a few short sentences or clauses on their own, as some learners do."""
    text = row["text"]
    short = [found.span() for found in _SHORT_RUN.finditer(text)]
    for start, end in sorted(random.sample(short, min(3, len(short))), reverse=True):
        text = f"{text[:start]}\n\n{text[start:end]}\n\n{text[end:]}"
    yield row | {"text": text}


def _remove_breaks(row: Row, rows: Sequence[Row], random: Random) -> Iterator[Row]:
    text, spans = row["text"], _paragraphs(row["text"])
    if len(spans) > 2:
        # A title or a greeting keeps its own line.
        start, end = spans[0][0], spans[-1][1]
        blanks = _BLANK_LINE.finditer(text, start, end)
        yield row | {
            "text": text[:start] + text[start:end].replace("\n", " ") + text[end:],
            "whole": ["unparagraphed"],
            "breaks": [[blank.end(), blank.end() + 1] for blank in blanks],
        }


def _exchange_prompt(row: Row, rows: Sequence[Row], random: Random) -> Iterator[Row]:
    if row["prompt"]:
        prompts = [other["prompt"] for other in _others(row, rows) if other["prompt"]]
        yield row | {"prompt": random.choice(prompts), "whole": ["off_prompt"]}


_PLANTERS: dict[str, Callable[[Row, Sequence[Row], Random], Iterator[Row]]] = {
    "stray_paragraph": _add_stray,
    "unparagraphed": _remove_breaks,
    "bare_ending": _bare_ending,
    "odd_breaks": _add_odd_breaks,
    "no_ending": _drop_ending,
    "off_prompt": _exchange_prompt,
}
