"""Time the editor server's response to an edit in a text of 1,000 words."""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.request import ProxyHandler, build_opener

import typer

import spacy_coherence

from .common import print_table, read_articles

_WORDS = 1000


def wall_seconds(job: Callable[..., object]) -> float:
    """Time a job by the wall clock, since the work runs in the server's process."""
    start = perf_counter()
    job()
    return perf_counter() - start


def main(data: Path, method: str = "pretrained", rounds: int = 20) -> None:
    articles = (row["text"].split(" ") for row in read_articles(data))
    words = next(article for article in articles if len(article) >= _WORDS)[:_WORDS]
    places = [(n + 1) * _WORDS // (rounds + 2) for n in range(rounds)]
    edits = {
        kind: [" ".join([*words[:at], added.format(at), *words[at:]]) for at in places]
        for kind, added in (("A word", "{}"), ("A sentence", "{}. It was so, and"))
    }
    nlp = spacy_coherence.load(method=method)
    nlp("It is warmed up. It has two sentences.")
    afresh = median(wall_seconds(lambda t=text: nlp(t)) for text in edits["A word"][:3])
    command = [sys.executable, "-m", "spacy_coherence", "serve", "--port", "0"]
    with subprocess.Popen(
        [*command, "--method", method], stderr=subprocess.PIPE
    ) as server:
        assert server.stderr is not None
        url = next(
            m[0] for line in server.stderr if (m := re.search(rb"http\S+", line))
        )

        def ask(text: str) -> float:
            body, opener = (
                json.dumps({"text": text}).encode(),
                build_opener(ProxyHandler({})),
            )
            return wall_seconds(
                lambda: opener.open(f"{url.decode()}api/check", body).read()
            )

        ask(" ".join(words))
        times = {kind: list(map(ask, texts)) for kind, texts in edits.items()}
        server.terminate()
    print_table(
        [f"{method}: added", "Median ms", "Slowest", "Median / nlp(text)"],
        [
            [
                kind,
                f"{1000 * median(seconds):.0f}",
                f"{1000 * max(seconds):.0f}",
                median(seconds) / afresh,
            ]
            for kind, seconds in times.items()
        ],
        digits=2,
    )


if __name__ == "__main__":
    typer.run(main)
