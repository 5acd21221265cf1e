"""Read Parquet, a batch of rows at a time."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from typing import Any

from ...errors import require_extra
from ..document import Document, Row
from ..source import LONG_ROW, Source, blaming_the_file
from ..tables.columns import distinct_names
from ..tables.rows import read_named_rows

_BATCH_ROWS, _BATCH_BYTES = 256, 2**26
_TEMPORAL = re.compile(r"(timestamp|time\d\d|date\d\d|duration)\[")
_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def read_parquet(source: Source) -> Iterator[Document]:
    require_extra("pyarrow", "parquet", "A Parquet file")
    return read_named_rows(_rows(source), source)


def _rows(source: Source) -> Iterator[Row]:
    import pyarrow

    lines = count(1)
    with blaming_the_file("parquet", (pyarrow.ArrowException, OSError, UnicodeError)):
        for batch in _batches(source):
            names = distinct_names(batch.schema.names, count(1))
            columns = map(_values, batch.columns)
            for index, values in enumerate(zip(*columns, strict=True)):
                yield Row("parquet", next(lines), names, values, (batch, index))


def _batches(source: Source) -> Iterator[Any]:
    import pyarrow.parquet

    # Without these settings, pyarrow holds a whole row group in memory.
    file = pyarrow.parquet.ParquetFile(
        source.seekable(), buffer_size=2**20, pre_buffer=False
    )
    n_long = 0
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        n_bytes = group.total_byte_size + 1
        if n_bytes > LONG_ROW * group.num_rows:
            source.require_room(n_bytes)
        # A repeated text is stored once, so each row may be as large as its row group.
        # Allow one-row batches if the group is far more compressed than normal text.
        fewest = 1 if n_bytes > 20 * (source.size or 0) else 32
        n_rows = min(max(_BATCH_BYTES // n_bytes, fewest), _BATCH_ROWS)
        for batch in file.iter_batches(n_rows, [index], use_threads=False):
            if (size := batch.get_total_buffer_size()) > LONG_ROW * len(batch):
                source.require_room(n_long := n_long + size)
            yield batch


def _values(column: Any) -> list[Any]:
    if _TEMPORAL.search(str(column.type)):
        return list(map(_with_times_as_text, column))
    return column.to_pylist()


def _with_times_as_text(scalar: Any) -> Any:
    """Convert an Arrow scalar to Python, with its dates and times as strings."""
    # pandas saves times in nanoseconds, which Python's datetime can't hold.
    import pyarrow

    if not scalar.is_valid:
        return None
    if isinstance(scalar, pyarrow.DurationScalar):
        seconds = Decimal(scalar.value).scaleb(-_DECIMALS[scalar.type.unit])
        return f"{'-' * (seconds < 0)}PT{abs(seconds):f}S"
    if pyarrow.types.is_temporal(scalar.type):
        return scalar.cast(pyarrow.string()).as_py()
    if isinstance(scalar, pyarrow.StructScalar):
        return {name: _with_times_as_text(item) for name, item in scalar.items()}
    if isinstance(scalar, pyarrow.ListScalar):
        return _values(scalar.values)
    if isinstance(scalar, pyarrow.DictionaryScalar | pyarrow.ExtensionScalar):
        return _with_times_as_text(scalar.value)
    return scalar.as_py()
