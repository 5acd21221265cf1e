"""Train the shipped adapter, resuming from the last checkpoint if there is one.

`spacy train` takes the same kind of steps, but keeps no optimiser state to resume from.
"""

import pickle
import time
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy
import typer
from spacy.training.corpus import walk_corpus
from spacy.util import load_config, load_model_from_config, registry
from thinc.api import Model, Optimizer, fix_random_seed

from spacy_coherence.models.contextual.adapter import cast_params
from spacy_coherence.pipeline.coherence import Coherence

from .translations import OVERRIDES, Mixed

# How often each source is drawn from. News is scarce, but most like users' text.
WEIGHTS = {
    "news": 2.6,
    "wikipedia": 2.0,
    "science": 1.3,
    "oanc": 1.3,
    "openstax": 0.9,
    "techdocs": 0.8,
    "litbank": 0.8,
    "fairytales": 0.6,
}
# For each round of labels, how often an epoch reads each kind of text (by default,
# once). Stories are far more broken than users' texts, and the pairs have only 29
# subjects. Real answers count for more in round 2, as their faults are hardest to see.
MARK_WEIGHTS = {
    1: {
        "answers": 1.3,
        "stories": 0.4,
        "docs": 0.4,
        "prose": 0.4,
        "booookscore": 0.7,
        "finegrained": 0.5,
        "clashing_pairs": 0.2,
        "agreeing_pairs": 0.06,
    },
    2: {
        "answers": 1.3,
        "answers_slips": 0.5,
        "written_answers": 0.7,
        "docs": 0.5,
        "prose": 0.5,
        "docs_slips": 0.6,
        "prose_slips": 0.6,
        "short": 1.5,
        "stories": 0.4,
        "booookscore": 0.5,
        "finegrained": 0.5,
        "clashing_pairs": 0.3,
        "agreeing_pairs": 0.08,
    },
    3: {
        "answers": 0.8,
        "written_learners": 2.5,
        "written_essays": 0.25,
        "short": 1.3,
        **dict.fromkeys(["answers_slips", "docs_slips", "prose_slips"], 0.2),
        **dict.fromkeys(["written_answers", "docs", "prose", "stories"], 0.15),
        **dict.fromkeys(["booookscore", "finegrained", "clashing_pairs"], 0.15),
        "agreeing_pairs": 0.04,
    },
}
_MOMENTS = ("mom1", "mom2", "nr_update")


def main(
    config: Path,
    corpus: Path,
    output: Path,
    every: int = 50,
    translations: Path | None = None,
    marks: Path | None = None,
    start: Path | None = None,
    steps: int = 0,
    round: int = 1,
) -> None:
    """Train an adapter. Run again, it goes on where it stopped.

    corpus: The sound prose that faults are planted in.
    translations: The translated articles, to train the multilingual adapter.
    marks: The labelled texts, for a config that reads those too.
    start: A folder that a pipe or an earlier run saved its weights in.
    round: The round of labelling, which decides the weights of the labelled texts.
    """
    seed = round - 1
    overrides: dict[str, Any] = {"system.seed": seed}
    if marks:
        overrides |= {
            "paths.train": str(marks),
            "corpora.train.weights": MARK_WEIGHTS[round],
        }
        overrides |= {
            "paths.sound": str(corpus),
            "corpora.train.planted.weights": WEIGHTS,
        }
    else:
        overrides |= {"paths.train": str(corpus), "corpora.train.weights": WEIGHTS}
    if translations:
        overrides |= OVERRIDES
    if steps:
        overrides["training.max_steps"] = steps
    settings = load_config(config, overrides, interpolate=True)
    training = settings["training"]
    parts = {key: training[key] for key in ("optimizer", "batcher")}
    made = registry.resolve(parts | {"corpus": settings["corpora"]["train"]})
    if translations:
        made["corpus"] = Mixed(corpus, WEIGHTS, translations, seed)
    fix_random_seed(training["seed"])
    nlp = load_model_from_config(settings, auto_fill=True)
    pipe = nlp.get_pipe("coherence")
    assert isinstance(pipe, Coherence)
    optimizer, state = made["optimizer"], output / "state.pickle"
    start_or_match(output, settings.to_str(), marks or corpus)
    if start:
        pipe.from_disk(start, exclude=["vocab"])
        cast_params(pipe.model.get_ref("scorer"), "float32")
    steps = training["max_steps"]
    done = restore(state, pipe.model, optimizer) if state.exists() else 0
    pipe.initialize(lambda: made["corpus"](nlp))
    losses: dict[str, float] = {}
    batches = islice(made["batcher"](made["corpus"](nlp)), done, steps)
    for step, batch in enumerate(batches, done + 1):
        # Seed each step, so that a resumed run matches an uninterrupted one.
        numpy.random.seed([seed, step])
        pipe.update(batch, sgd=optimizer, losses=losses)
        optimizer.step_schedules()
        if step % every == 0 or step == steps:
            pipe.to_disk(output / "last", exclude=["vocab"])
            save(state, step, pipe.model, optimizer)
            loss = losses.pop(pipe.name) / (step - done)
            print(f"{time.strftime('%X')} step {step}, loss {loss:.3f}", flush=True)
            done = step


def start_or_match(output: Path, config: str, corpus: Path) -> None:
    """Record the config and corpus of a new run, or check those of a resumed run."""
    files = sorted(walk_corpus(corpus, ".spacy"))
    recipe = f"# Corpus: {[crc32(file.read_bytes()) for file in files]}\n{config}"
    path = output / "recipe.cfg"
    if path.exists() and path.read_text("utf-8") != recipe:
        raise SystemExit(
            f"The config or the corpus differs from {path}. "
            f"Delete {output} to start afresh."
        )
    output.mkdir(parents=True, exist_ok=True)
    path.write_text(recipe, "utf-8")


def save(path: Path, step: int, model: Model, optimizer: Optimizer) -> None:
    # The optimiser's keys hold the ids of layers, which differ from run to run.
    moments = {
        kind: {name: value for (_, name), value in getattr(optimizer, kind).items()}
        for kind in _MOMENTS
    }
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(pickle.dumps((step, model.to_bytes(), moments)))
    unfinished.replace(path)


def restore(path: Path, model: Model, optimizer: Optimizer) -> int:
    """Load a checkpoint, and return the number of steps taken so far."""
    moments: dict[str, dict[str, Any]]
    step, weights, moments = pickle.loads(path.read_bytes())
    model.from_bytes(weights)
    layer = model.get_ref("scorer").id
    for kind, values in moments.items():
        getattr(optimizer, kind).update({(layer, n): v for n, v in values.items()})
    for _ in range(step):
        optimizer.step_schedules()
    return step


if __name__ == "__main__":
    typer.run(main)
