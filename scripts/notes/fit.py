"""Fit a shipped model's notes, and write them into its file.

The features, weights and thresholds here were chosen on the real dev texts.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy
import typer

import spacy_coherence
from spacy_coherence.arrays.ragged import Bools, Floats
from spacy_coherence.models.contextual.adapter import Adapter, cast_params
from spacy_coherence.models.interface import CoherenceModel, settings_of
from spacy_coherence.models.judge import Judge
from spacy_coherence.models.notes.judging import (
    BREAK,
    KEY,
    MAIN,
    OF_TEXTS,
    can_have,
)
from spacy_coherence.models.pretrained import FOLDERS
from spacy_coherence.pretrained import ADAPTERS
from spacy_coherence.runner.pipelines import scoring_pipe
from spacy_coherence.training.fit_judge import fit_network

from ..contextual.common import kept
from ..marks.rows import labels_checksum
from .examples import Example, Set, knows_prompt, read_examples
from .packing import pack_judges
from .texts import read_texts


class Rows(NamedTuple):
    """One text's training rows for one judge. Only those with `is_known` are used."""

    features: Mapping[str, Floats]
    targets: Bools
    is_known: Bools | bool


def rows_of(name: str, example: Example) -> Rows:
    """Return the features and targets of one text, for the judge of this name."""
    shape, fault = example.shape, example.source.fault
    sentences, paragraphs, text = example.features
    # Skip copies with another planted fault, which may make this label wrong. The
    # original text is among the examples too.
    is_apt = fault in ("", name)
    if name == "off_prompt":
        is_apt = knows_prompt(example)
    if name == "no_ending":
        is_apt = (
            fault not in ("off_prompt", "odd_breaks")
            and "stray_paragraphs" not in example.labels
        )
        is_apt |= example.source.kind in ("pages", "openings")
    if name in OF_TEXTS:
        return Rows(
            text, numpy.array([example.has(name)]), is_apt & can_have(name, shape)
        )
    if name == "stray_paragraph":
        is_stray = example.marked("stray_paragraphs")[shape.starts]
        # In a text with no focus, no single paragraph is the stray one.
        is_apt = (is_apt or fault == "odd_breaks") and not example.has("no_focus")
        return Rows(paragraphs, is_stray, is_apt & can_have(name, shape))
    if name == KEY:
        is_key = example.marked("key_sentences")
        has_key = numpy.logical_or.reduceat(is_key, shape.starts) & (shape.sizes > 1)
        return Rows(sentences, is_key, has_key[shape.owners])
    if name == MAIN:
        is_labelled = not fault and bool(
            {"main_point", "key_sentences"} & set(example.labels)
        )
        return Rows(sentences, example.marked("main_point"), is_labelled)
    is_inner = ~shape.layout.opens_block
    is_break = example.marked("breaks") & is_inner
    has_break = numpy.logical_or.reduceat(is_break, shape.starts)
    if name == BREAK:
        return Rows(sentences, is_break, has_break[shape.owners] & is_inner)
    return Rows(paragraphs, has_break, is_apt & can_have(name, shape))


class Recipe(NamedTuple):
    """How one judge is fitted."""

    features: str
    """The names of the features, separated by commas."""
    shift: float = 0.0
    """Added to the log-odds, since planted faults are more common than real ones."""
    penalty: float = 2.0
    width: int = 0


_STRAY = """words in text, words closest, words nearby, meaning in text, meaning nearby,
    matched, words in text of others, meaning in text of others, seen of others,
    meaning bridged, length, rest, count, is first, follows heading, beside listing"""
_PROMPT = """prompt matched, prompt seen, prompt matches, prompt length, length,
    words in prompt, words best in prompt, words first in prompt, meaning in prompt,
    meaning best in prompt, prompt keyword, prompt keywords"""
_KEY = """length, asks, length above paragraph, length after, words in paragraph,
    words in text, words in text above paragraph, words in paragraph above paragraph,
    words in prompt above paragraph, words backward, words forward, position,
    opens block, closes block, is item, in first, in last, closes first, opens first,
    paragraph size"""
_UNPROMPTED_KEY = _KEY.replace("words in prompt above paragraph,", "")
_MAIN = "from start, from end, words in text below best"
_BREAK = """length, length before, asks before, words across, words backward,
    words forward, words across before, words across after, from start, from end,
    words in prompt above paragraph"""
_OPENING = ", ".join(f"opening {i}" for i in range(96))
_READ_KEY = """key, key above paragraph, key before, key after, main, main below best,
    main above paragraph, marked fault above paragraph"""
_UNPARAGRAPHED = Recipe(
    "length, size, share, rest, is first, is last, follows heading", -1.75, 0.3, 4
)
RECIPES = {
    "pretrained": {
        "stray_paragraph": Recipe(_STRAY, -1, 0.3, 4),
        KEY: Recipe(f"{_UNPROMPTED_KEY}, {_OPENING}", penalty=10),
        MAIN: Recipe(f"{_UNPROMPTED_KEY}, {_MAIN}, {_OPENING}", -0.6, 10),
    },
    "contextual": {
        "stray_paragraph": Recipe(
            f"""{_STRAY}, foreign, foreign first, foreign of others, marked stray first,
            planted stray first, marked gap first, marked fault next,
            marked fault of others, words in prompt""",
            -1,
            0.6,
            6,
        ),
        "unparagraphed": _UNPARAGRAPHED,
        "off_prompt": Recipe(f"{_PROMPT}, unasked first", -0.5),
        "no_focus": Recipe("mean marked stray, mean words in text", 1, 1),
        "circles": Recipe(
            """mean shared phrases, words echoes, mean marked repeat, variety, length,
            items""",
            1.1,
        ),
        "no_ending": Recipe(
            """last unfinished, last unfinished last, last argues on, last essay last,
            last argues on first, last argues on last, last words in first, length,
            paragraphs, has headings, mean marked fault""",
            -0.4,
        ),
        KEY: Recipe(f"{_KEY}, {_READ_KEY}"),
        MAIN: Recipe(f"{_KEY}, {_MAIN}, {_READ_KEY}", 0.75),
        BREAK: Recipe(
            f"""{_BREAK}, opens, opens before, opens after, opens above paragraph,
            closes, closes before, key, key before, main before, argues on,
            argues on before""",
            -0.3,
        ),
    },
}
# How many texts the contextual model reads of each kind, by their planted fault. The
# default model is quick, and reads them all.
SETS = {
    "": {
        "answers": 824,
        "written_answers": 280,
        "written_essays": 520,
        "written_learners": 205,
        "docs": 220,
        "prose": 250,
        "brief": 120,
    },
    "stray_paragraph": {
        "written_essays": 150,
        "written_learners": 100,
        "answers": 100,
        "written_answers": 50,
        "openings": 140,
        "pages": 90,
        "prose": 60,
        "brief": 260,
    },
    "unparagraphed": {"written_essays": 200, "written_learners": 140, "prose": 50},
    "off_prompt": {"answers": 250, "written_essays": 50, "written_learners": 40},
    "no_ending": {"written_essays": 170, "written_learners": 150},
    "odd_breaks": {"written_essays": 40, "written_learners": 100},
    "bare_ending": {"written_essays": 110, "written_learners": 130},
}
_JOINED = {"written_learners": 205, "written_essays": 150, "answers": 40}
# The logit above which the place to split a run-on sentence is shown.
_SURE_SPLIT = 2.0
# How much a text of each kind counts. A model-written one is easier than a real one.
_WEIGHTS = {"written_essays": 0.5, "written_answers": 0.3}


def main(data: Path, model: str, work: Path = Path("work/notes")) -> None:
    """Fit the notes of "pretrained" or "contextual". `work` caches the features."""
    nlp = spacy_coherence.load(method=model, exclude=["tagger", "topic_comment"])
    pipe = scoring_pipe(nlp)
    sets = [Set(kind, fault, n) for fault in SETS for kind, n in SETS[fault].items()]
    if model == "contextual":
        examples = _fit_heads(pipe.model, data, sets, work)
    else:
        whole = (
            source._replace(size=None)
            for source in sets
            if "ending" not in source.fault
        )
        examples = [
            e for source in whole for e in read_examples(data, "train", source, None)
        ]
    settings_of(pipe.model).notes = pack_judges(
        {
            name: fit_recipe(name, recipe, examples)
            for name, recipe in RECIPES[model].items()
        }
    )
    folders = ADAPTERS if model == "contextual" else FOLDERS
    pipe.to_disk(folders["en"], exclude=["vocab"])


def _fit_heads(
    model: CoherenceModel, data: Path, sets: Sequence[Set], work: Path
) -> list[Example]:
    """Fit the adapter's probes and run-on splitter, and return the encoded examples."""
    from .probes import PROBES, fit_probe, fit_splitter, read_joints

    scorer = model.get_ref("scorer")
    adapter, examples = Adapter(scorer), []
    folder = work / f"{adapter.weights.digest}-{labels_checksum():08x}"
    for source in sets:
        path = folder / "{}-{}-{}.pickle".format(*source)
        examples += kept(path, partial(read_examples, data, "train", source, model))
    rows = [
        row
        for kind, n in _JOINED.items()
        for row in read_texts(data, "train", kind)[:n]
    ]
    joints = kept(folder / "joints.pickle", partial(read_joints, adapter, rows))
    adapter.learned.splitter = fit_splitter(*joints, _SURE_SPLIT)
    adapter.learned.probes = {name: fit_probe(examples, name) for name in PROBES}
    cast_params(scorer, "float16")
    return examples


def fit_recipe(name: str, recipe: Recipe, examples: Sequence[Example]) -> Judge:
    names = [feature.strip() for feature in recipe.features.split(",")]
    tables, targets, weights = [], [], []
    for example in examples:
        rows = rows_of(name, example)
        is_known = numpy.broadcast_to(rows.is_known, len(rows.targets))
        tables.append(numpy.array([rows.features[n] for n in names]).T[is_known])
        targets.append(rows.targets[is_known])
        weights += [_WEIGHTS.get(example.source.kind, 1.0)] * is_known.sum()
    table, is_positive = numpy.vstack(tables), numpy.concatenate(targets)
    # `fit_network` would not enlarge a feature with a small spread, such as a cosine.
    scales = 1 / table.std(axis=0).clip(min=0.02)
    judge = fit_network(
        dict(zip(names, (table * scales).T, strict=True)),
        [name],
        numpy.column_stack([~is_positive, is_positive]),
        numpy.array(weights),
        recipe.penalty,
        width=recipe.width,
    )
    judge.output[-1, 1] += recipe.shift
    return judge._replace(centre=judge.centre / scales, scale=judge.scale * scales)


if __name__ == "__main__":
    typer.run(main)
