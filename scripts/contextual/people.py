"""Read the texts that people rated, split into training and test sets."""

from pathlib import Path
from typing import Any

import srsly

Row = dict[str, Any]


def read_people(data: Path, name: str) -> list[Row]:
    """Read a rated set. HANNA is divided into "hanna_train" and "hanna_test"."""
    if name.startswith("hanna_"):
        return _hanna(data, is_test=name == "hanna_test")
    return _read(data, f"ratings/{name}")


def _read(data: Path, name: str) -> list[Row]:
    return list(srsly.read_gzip_jsonl(data / f"{name}.jsonl.gz"))


def _hanna(data: Path, is_test: bool) -> list[Row]:
    """Hold out every fourth prompt for testing, and drop stories with no prompt."""
    rows = [row for row in _read(data, "ratings/hanna") if row["group"] is not None]
    held_out = sorted({row["group"] for row in rows})[::4]
    return [row for row in rows if (row["group"] in held_out) == is_test]
