"""Write rows as Parquet, with column types that hold every value exactly."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from ..documents.document import Row
from ..errors import InputError

_NO_TYPE_FITS = "No Parquet type holds every value of {!r} as it is. Write .jsonl."


class ParquetColumns:
    """A Parquet writer that infers column types. Pass every row to `note` first."""

    def __init__(self) -> None:
        self._types: dict[str, Any] = {}
        self._schemas: list[Any] = []

    def note(self, rows: list[Row]) -> None:
        for run in _runs(rows):
            schema = run[0].original[0].schema if run[0].format == "parquet" else None
            if schema not in self._schemas[:2]:
                self._schemas.append(schema)
            for name, values in _columns(run).items():
                with _fitting(name):
                    kind = _array(values).type
                    kinds = (self._types.get(name, kind), kind)
                    self._types[name] = pyarrow.unify_schemas(
                        [pyarrow.schema([(name, kind)]) for kind in kinds],
                        promote_options="permissive",
                    ).types[0]

    @property
    def schema(self) -> Any:
        """The Arrow schema that fits all the rows passed to `note` so far."""
        for name, kind in self._types.items():
            # Parquet has no type for an object without fields.
            if "struct<>" in str(kind):
                raise InputError(_NO_TYPE_FITS.format(name))
        return pyarrow.schema(self._types)

    def write(self, chunks: Iterable[list[Row]], file: IO[bytes]) -> None:
        is_copy = len(self._schemas) == 1 and self._schemas[0] is not None
        schema = self._schemas[0] if is_copy else self.schema
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for rows in chunks:
                runs = _runs(rows)
                batches = [_slice(r) if is_copy else _batch(r, schema) for r in runs]
                writer.write_table(pyarrow.Table.from_batches(batches, schema))


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Group rows into runs: slices of one Arrow batch, or rows from other formats."""

    def key(pair: tuple[int, Row]) -> object:
        number, row = pair
        batch, index = row.original if row.format == "parquet" else (None, number)
        return id(batch), index - number

    return ([row for _, row in run] for _, run in groupby(enumerate(rows), key))


def _slice(run: list[Row]) -> Any:
    batch, start = run[0].original
    return batch.slice(start, len(run))


def _columns(run: list[Row]) -> dict[str, Any]:
    if run[0].format == "parquet":
        return dict(zip(run[0].names, _slice(run).columns, strict=True))
    rows = [row.as_dict() for row in run]
    names = dict.fromkeys(chain.from_iterable(rows))
    return {name: [row.get(name) for row in rows] for name in names}


def _batch(run: list[Row], schema: Any) -> Any:
    columns, arrays = _columns(run), []
    for field in schema:
        with _fitting(field.name):
            values = columns.get(field.name, [None] * len(run))
            arrays.append(_array(values, field.type))
    return pyarrow.record_batch(arrays, schema=schema)


def _array(values: Any, kind: Any = None) -> Any:
    if not isinstance(values, list):
        return values if kind is None else values.cast(kind)
    array = pyarrow.array(values, kind)
    # Arrow coerces silently, as when a `true` among numbers becomes 1.0.
    if not _is_same(values, array.to_pylist()):
        raise pyarrow.ArrowInvalid
    return array


def _is_same(given: Any, stored: Any) -> bool:
    """Compare values as JSON would: a missing field is null, and 1 equals 1.0."""
    # Convert numpy's arrays and numbers.
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, dict) and isinstance(stored, dict):
        return all(_is_same(given.get(key), stored.get(key)) for key in given | stored)
    if isinstance(given, list | tuple) and isinstance(stored, list):
        return len(given) == len(stored) and all(map(_is_same, given, stored))
    is_equal = given == stored and (type(given) is bool) == (type(stored) is bool)
    # NaN is not equal to itself.
    return is_equal or (given != given and stored != stored)


@contextmanager
def _fitting(name: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OverflowError, RecursionError, ValueError):
        raise InputError(_NO_TYPE_FITS.format(name)) from None
