"""Correlate `compare`'s ranking of SummEval's 16 summarisers with the experts'."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

import typer
from scipy.stats import kendalltau

import spacy_coherence

from .common import print_table, read_rows


def main(data: Path, method: str = "pretrained", split: str = "test") -> None:
    name = f"ratings/summeval_{split}"
    ratings = defaultdict(list)
    for row in read_rows(data, name):
        ratings[str(row["system"])].append(row["label"])
    systems = spacy_coherence.compare(
        spacy_coherence.read(data / f"{name}.jsonl.gz"),
        spacy_coherence.Scorer(method=method),
    )
    experts = [fmean(ratings[result.system]) for result in systems]
    rankings = {
        "mean": [result.mean for result in systems],
        "mean of the scored texts": [result.scored_mean for result in systems],
        "length alone": [result.mean_words for result in systems],
    }
    rows = [[by, f"{kendalltau(v, experts)[0]:.2f}"] for by, v in rankings.items()]
    print_table([f"{method}, ranked by", "Kendall's τ"], rows)


if __name__ == "__main__":
    typer.run(main)
