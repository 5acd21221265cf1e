"""What the benchmarks share: reading the public corpora and printing tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import srsly


def read_rows(data: Path, name: str) -> list[dict[str, Any]]:
    """The rows of a corpus such as "prose/dev"."""
    return list(srsly.read_gzip_jsonl(data / f"{name}.jsonl.gz"))  # type: ignore[arg-type]


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, digits: int = 1
) -> None:
    """Print a Markdown table, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = [f"{c:.{digits}f}" if isinstance(c, float) else str(c) for c in row]
        print(f"| {' | '.join(cells)} |", flush=True)
