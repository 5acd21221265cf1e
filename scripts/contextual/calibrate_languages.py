"""Put the multilingual adapter's scores in each language on the English model's scale.

The same articles are read in every language, so their translations come to score alike.
"""

from functools import partial
from pathlib import Path
from random import Random

import numpy
import srsly
import typer

import spacy_coherence
from spacy_coherence.arrays.ragged import Floats
from spacy_coherence.models.calibration import Calibration, Scale, squash, unsquash
from spacy_coherence.models.interface import Orders, encode, settings_of
from spacy_coherence.pretrained import ADAPTERS, CALIBRATIONS
from spacy_coherence.runner.pipelines import scoring_pipe
from spacy_coherence.training.calibrate import WEAK

from .common import kept

_N_SENTENCES = 7
# The adapter scores its training split too high, so the small dev split counts twice.
_SPLITS = ("train", "dev", "dev")

Scored = tuple[Floats, Floats, Floats]
"""The scores of the articles, of their sentences, and of the shuffled articles."""


def main(translations: Path, work: Path, n_articles: int = 24) -> None:
    rows = [r for r in srsly.read_gzip_jsonl(translations) if r["split"] != "test"]
    if not CALIBRATIONS.exists():
        srsly.write_json(CALIBRATIONS, {"xx": Calibration()})

    def scored(lang: str, source: str, adapter: str = "xx") -> Scored:
        articles = [r for r in rows if (r["lang"], r["source"]) == (lang, source)]
        articles.sort(key=lambda row: row["group"])
        checksum = dict(srsly.read_json(ADAPTERS[adapter] / "cfg"))["checksum"]
        parts = []
        for split in _SPLITS:
            chosen = [row for row in articles if row["split"] == split][:n_articles]
            path = work / f"{checksum}-{lang}-{source}-{split}-{n_articles}.pickle"
            parts.append(kept(path, partial(score, lang, adapter, chosen)))
        texts, sentences, shuffled = map(numpy.concatenate, zip(*parts, strict=True))
        return texts, sentences, shuffled

    sources = {row["lang"]: "xquad" for row in rows}
    sources |= {row["lang"]: "ntrex" for row in rows if row["source"] == "ntrex"}
    found = {lang: scored(lang, source) for lang, source in sorted(sources.items())}
    drop = numpy.mean([_drop(scores) for scores in found.values()])
    # All languages share a slope, at which a shuffle costs as much as in English.
    slope = _drop(scored("en", "ntrex", "en")) / drop
    # Sentence scores share a slope too, at which the same share is weak as in English.
    # A single language has too few weak sentences to fit its own.
    raws = {lang: unsquash(sentences) for lang, (_, sentences, _) in found.items()}
    below_median = numpy.concatenate([numpy.median(raw) - raw for raw in raws.values()])
    in_english = scored("en", "ntrex", "en")[1]
    usual, weak = unsquash(numpy.array([numpy.median(in_english), WEAK]))
    step = (usual - weak) / numpy.quantile(below_median, (in_english >= WEAK).mean())
    calibrations = {}
    for lang, (texts, _, _) in found.items():
        english = scored("en", sources[lang], "en")[0]
        by_sentence = Scale(float(numpy.median(raws[lang]) - usual / step), float(step))
        by_text = _with_mean(texts, float(slope), float(english.mean()))
        calibrations[lang] = Calibration(by_text, by_sentence, WEAK)
    # Languages that were not measured get the median calibration.
    text, sentence = numpy.median(
        [fitted[:2] for fitted in calibrations.values()], axis=0
    )
    calibrations["xx"] = Calibration(Scale(*text), Scale(*sentence), WEAK)
    srsly.write_json(CALIBRATIONS, calibrations)


def score(lang: str, adapter: str, rows: list[dict]) -> Scored:
    """Score the rows' openings. The multilingual adapter's scores are uncalibrated."""
    config = {"components.coherence.model.adapter": adapter}
    nlp = spacy_coherence.load(method="contextual", lang=lang, config=config)
    pipe = scoring_pipe(nlp)
    if adapter == "xx":
        settings_of(pipe.model).calibration = Calibration()
    texts, sentences, shuffled = [], [], []
    for row in rows:
        prose = pipe.read([nlp(opening(row), disable=[pipe.name])])
        order = list(range(min(len(prose), _N_SENTENCES)))
        if len(order) < 2:
            continue
        orders = [order, Random(row["group"]).sample(order, len(order))]
        scores = encode(pipe.model, prose)(
            Orders.from_lists(list(map(numpy.array, orders)))
        )
        texts.append(scores.orders[0])
        sentences += scores.places[: len(order)].tolist()
        shuffled += scores.orders[1:].tolist()
    return numpy.array(texts), numpy.array(sentences), numpy.array(shuffled)


def opening(row: dict) -> str:
    """Return a story's start after its headline, or an article's longest paragraph."""
    if row["source"] == "ntrex":
        return " ".join(row["sentences"][1 : _N_SENTENCES + 1])
    return max(row["text"].split("\n\n"), key=len)


def _drop(scored: Scored) -> float:
    """Return the mean drop in the raw (unsquashed) score when a text is shuffled."""
    texts, _, shuffled = scored
    return float((unsquash(texts) - unsquash(shuffled)).mean())


def _with_mean(scores: Floats, slope: float, target: float) -> Scale:
    from scipy.optimize import brentq

    raw = unsquash(scores)
    centre = brentq(lambda c: squash(slope * (raw - c)).mean() - target, -50, 50)
    return Scale(centre, slope)


if __name__ == "__main__":
    typer.run(main)
