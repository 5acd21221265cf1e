"""Measure the speed and memory of a datatrove job on a million short documents."""

import os
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import srsly
import typer
from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.base import PipelineStep
from datatrove.pipeline.readers import JsonlReader
from pyarrow.parquet import read_table

from spacy_coherence.datatrove import CoherenceFilter, CoherenceParquetWriter

from .common import find_sentences, print_table, read_rows


class MemoryLog(PipelineStep):
    """Records a worker's peak memory after a tenth of its documents and at the end."""

    name = type = "Memory"

    def __init__(self, folder: Path, share: int) -> None:
        super().__init__()
        self.folder, self.share = folder, share

    def run(self, data: Any, rank: int = 0, world_size: int = 1) -> Iterator[Document]:
        peaks = []
        for count, document in enumerate(data, 1):
            yield document
            if count in (self.share // 10, self.share):
                status = Path("/proc/self/status").read_text()
                peaks.append(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024)
        srsly.write_json(self.folder / f"peaks-{rank}.json", peaks)


def main(data: Path, documents: int = 1_000_000) -> None:
    os.environ["LOGURU_LEVEL"] = "WARNING"
    texts = find_sentences(row["text"] for row in read_rows(data, "prose/test"))
    sentences = [
        sentence for text in texts for sentence in text if len(sentence.split()) <= 10
    ]
    with TemporaryDirectory() as name:
        folder = Path(name)
        n_words = write_corpus(folder / "in", sentences, documents)
        runs = {n: run_job(folder, n, documents) for n in (1, 2)}
    print_table(
        [
            f"Workers ({documents:,} documents, {n_words:,} words)",
            "Words a second",
            "Ratio",
            "Peak MB after a tenth",
            "At the end",
            "Growth, %",
        ],
        (
            [
                n_workers,
                f"{n_words / seconds:,.0f}",
                f"{runs[1][0] / seconds:.2f}",
                early,
                late,
                100 * (late / early - 1),
            ]
            for n_workers, (seconds, early, late) in runs.items()
        ),
    )
    print(f"\nCore-hours per billion words: {1e9 / n_words * runs[1][0] / 3600:.1f}")


def write_corpus(folder: Path, sentences: list[str], n_documents: int) -> int:
    """Write documents of a real sentence and two unique words. Count the words."""
    folder.mkdir()
    draw, n_words = random.Random(0), 0
    for shard in range(2):
        texts = [
            f"{draw.choice(sentences)} It was x{index}y, and not q{index}z."
            for index in range(shard, n_documents, 2)
        ]
        n_words += sum(len(text.split()) for text in texts)
        srsly.write_jsonl(folder / f"{shard}.jsonl", ({"text": t} for t in texts))
    return n_words


def run_job(
    folder: Path, n_workers: int, n_documents: int
) -> tuple[float, float, float]:
    """Return the job's seconds, and both peaks of the worker that grew most."""
    work = folder / str(n_workers)
    steps = [
        JsonlReader(str(folder / "in")),
        CoherenceFilter(),
        CoherenceParquetWriter(str(work / "out")),
        MemoryLog(work, n_documents // n_workers),
    ]
    start = time.perf_counter()
    # With `workers=1`, datatrove would use this process, whose memory is not fresh.
    LocalPipelineExecutor(steps, n_workers, 2, logging_dir=str(work / "logs")).run()
    seconds = time.perf_counter() - start
    ids = read_table(work / "out", columns=["id"])["id"]
    if not len(ids) == len(ids.unique()) == n_documents:
        raise RuntimeError(f"{n_documents:,} documents went in, and {len(ids):,} out.")
    peaks = [srsly.read_json(path) for path in work.glob("peaks-*.json")]
    early, late = max(peaks, key=lambda pair: pair[1] / pair[0])
    return seconds, early, late


if __name__ == "__main__":
    typer.run(main)
