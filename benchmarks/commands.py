"""Measure the time and memory of the `score`, `filter` and `explain` commands."""

import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly
import typer

from .common import print_table, read_rows

COMMANDS = {"score": [], "filter": ["--min-score", "0"], "explain": []}


def main(data: Path, documents: int = 2000, only: str = "") -> None:
    """Run each command on one text of prose/train, and on `documents` of them."""
    texts = [row["text"] for row in read_rows(data, "prose/train")]
    # A large step mixes the corpus's sources.
    texts = list(islice(cycle(texts), 0, 11 * documents, 11))
    n_words = sum(len(text.split()) for text in texts)
    rows = [["`import spacy`", run("-c", "import spacy")[0], None, None]]
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.jsonl"), Path(folder, "large.jsonl")
        srsly.write_jsonl(small, [{"text": texts[0]}])
        srsly.write_jsonl(large, ({"text": text} for text in texts))
        for name in [only] if only else COMMANDS:
            command = ["-m", "spacy_coherence", name, *COMMANDS[name]]
            (start_up, _), (total, peak) = (
                run(*command, str(path), "--output", f"{path}.{name}.jsonl")
                for path in (small, large)
            )
            rows.append([f"`{name}`", start_up, f"{n_words / total:,.0f}", peak])
    header = [f"Words a second, on {documents:,} texts", "Peak MB"]
    print_table(["Command", "Seconds for one text", *header], rows, digits=2)


def run(*arguments: str) -> tuple[float, int]:
    """Run Python, and return its processor seconds and its peak memory in MB."""
    # A child's peak memory starts at its parent's size, so a small parent launches it.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"
    )
    command = [sys.executable, "-c", measure, sys.executable, *arguments]
    user, system, peak = map(float, subprocess.check_output(command).split())
    return user + system, round(peak / 1024)


if __name__ == "__main__":
    typer.run(main)
