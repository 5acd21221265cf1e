"""Train the baselines on the Wikipedia part of prose/train, as a user would."""

import random
import subprocess
import sys
from pathlib import Path

import spacy
import srsly

from .common import read_rows
from .runs import CONFIGS

WORK = Path("work/baselines")
# Parsing is slow, and the models that need it stop learning long before the end.
N_PARSED = 3000

_WINDOW = {
    "paths.vectors": "en_core_web_md",
    "training.eval_frequency": 2000,
    "training.patience": 6000,
}
# Each config, whether it needs a parser, and its overrides.
_RECIPES: dict[str, tuple[bool, dict[str, object]]] = {
    "word_transitions": (False, {}),
    "entity_grid": (True, {}),
    "recurrent": (False, _WINDOW),
    "recursive": (True, _WINDOW),
}


def trained(config: str, data: Path, work: Path = WORK) -> Path:
    """Train a config and return the pipeline's folder, reusing one found in `work`."""
    output = work / config
    if not output.exists():
        needs_parser, overrides = _RECIPES[config]
        annotator = parser(work) if needs_parser else ""
        corpus = _corpus(data, work, annotator)
        settings = {
            "paths.train": corpus / "train.spacy",
            "paths.dev": corpus / "dev.spacy",
            "paths.annotator": annotator,
            "corpora.dev.limit": 300,
            **overrides,
        }
        flags = [f"--{name}={value}" for name, value in settings.items()]
        draft = work / "training"
        _run("spacy", "train", CONFIGS / f"{config}.cfg", "--output", draft, *flags)
        (draft / "model-best").rename(output)
    return output


def parser(work: Path = WORK) -> Path:
    """Save en_core_web_sm without the unused components, and return its folder."""
    if not (folder := work / "parser").exists():
        work.mkdir(parents=True, exist_ok=True)
        spacy.load("en_core_web_sm", exclude=["ner", "senter"]).to_disk(folder)
    return folder


def _corpus(data: Path, work: Path, annotator: Path | str) -> Path:
    folder = work / ("parsed" if annotator else "tagged")
    if not (folder / "dev.spacy").exists():
        rows = [r for r in read_rows(data, "prose/train") if r["source"] == "wikipedia"]
        random.Random(0).shuffle(rows)
        folder.mkdir(parents=True, exist_ok=True)
        texts = folder / "texts.jsonl"
        srsly.write_jsonl(texts, rows[:N_PARSED] if annotator else rows)
        flags = ["--output", folder, f"--pipeline={annotator}"]
        _run("spacy_coherence", "prepare", texts, *flags)
    return folder


def _run(module: str, *arguments: object) -> None:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    subprocess.run(command, stdout=sys.stderr, check=True)
