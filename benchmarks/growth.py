"""Measure how time and memory grow with text length and corpus size."""

import json
import random
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from spacy.language import Language
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits

import spacy_coherence
from spacy_coherence import from_sentences
from spacy_coherence.pipeline.coherence import Coherence
from spacy_coherence.runner.methods import METHODS

from .common import find_sentences, print_table, read_rows, seconds

# ru_maxrss would start from the parent's, so each child reads its own peak.
PRINT_PEAK = (
    "print([l.split()[1] for l in open('/proc/self/status') if 'VmHWM' in l][0])"
)


def main(data: Path) -> None:
    threadpool_limits(1)
    texts = [row["text"] for row in read_rows(data, "prose/test")]
    words = " ".join(texts).split()
    shapes: dict[str, Callable[[Language, int], Doc]] = {
        "Prose": lambda nlp, n: nlp(" ".join(words[:n])),
        "One word repeated": lambda nlp, n: nlp(
            "Word word word word word. " * (n // 5)
        ),
        "One word, unpunctuated": lambda nlp, n: nlp("word " * n),
        "Two huge sentences": lambda nlp, n: from_sentences(
            nlp, [" ".join(words[: n // 2])] * 2
        ),
    }
    pipelines = [
        spacy_coherence.load(config={"components.coherence.model": METHODS[method]})
        for method in ("pretrained", "cosine")
    ]
    print_table(
        [
            "100,000 words against 10,000",
            "Default: time",
            "Memory",
            "Cosine: time",
            "Memory",
        ],
        (
            [name, *(r for nlp in pipelines for r in ratios(nlp, run))]
            for name, run in shapes.items()
        ),
    )
    sentences = [sentence for text in find_sentences(texts) for sentence in text]
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows: list[list[object]] = [
            [
                "`load()` after importing spaCy, seconds",
                f"{min(load_seconds() for _ in range(5)):.2f}",
            ],
            [
                "`best_order` on 200 shuffled sentences, seconds",
                order_seconds(pipelines[0], sentences),
            ],
            [
                "A 100,000-word book, peak MB",
                text_peak(folder, " ".join(words[:100_000])),
            ],
            [
                "249,000 one-word sentences, peak MB",
                text_peak(folder, "Go. " * 249_000),
            ],
        ]
        for n in (10_000, 100_000):
            rows.append(
                [
                    f"`score` on {n:,} documents, peak MB",
                    corpus_peak(folder, sentences, n),
                ]
            )
    print_table(["", "Measured"], rows)


def ratios(nlp: Language, run: Callable[[Language, int], Doc]) -> list[float]:
    times, peaks = [], []
    for n_words in (10_000, 100_000):
        times.append(min(seconds(run, nlp, n_words) for _ in range(3)))
        tracemalloc.start()
        run(nlp, n_words)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    return [times[1] / times[0], peaks[1] / peaks[0]]


def order_seconds(nlp: Language, sentences: list[str]) -> float:
    pipe = nlp.get_pipe("coherence")
    assert isinstance(pipe, Coherence)
    return seconds(
        pipe.best_order,
        from_sentences(nlp, random.Random(0).sample(sentences[:200], 200)),
    )


def in_new_process(code: str, *arguments: object) -> float:
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def load_seconds() -> float:
    return in_new_process(
        "import spacy, time; start = time.perf_counter(); import spacy_coherence\n"
        "spacy_coherence.load(); print(time.perf_counter() - start)"
    )


def text_peak(folder: Path, text: str) -> float:
    (folder / "text.txt").write_text(text, "utf-8")
    code = (
        "import spacy_coherence, sys\n"
        "spacy_coherence.load()(open(sys.argv[1], encoding='utf-8').read())\n"
    )
    return in_new_process(code + PRINT_PEAK, folder / "text.txt") / 1024


def corpus_peak(folder: Path, sentences: list[str], n_documents: int) -> float:
    """Return the peak MB of `score` on documents that each have a unique word."""
    with (folder / "corpus.jsonl").open("w") as file:
        for index in range(n_documents):
            text = f"{sentences[index % len(sentences)]} It was called x{index}y."
            print(json.dumps({"text": text}), file=file)
    code = "from spacy_coherence.cli import app; app(standalone_mode=False)\n"
    arguments = ["score", folder / "corpus.jsonl", "--output", folder / "out.jsonl"]
    return in_new_process(code + PRINT_PEAK, *arguments) / 1024


if __name__ == "__main__":
    typer.run(main)
