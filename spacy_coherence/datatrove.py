"""Read, filter and write documents in datatrove: locally, on Slurm or on Ray."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import IO, Any

from .documents.document import Row
from .documents.markup import MarkupReader
from .documents.reading import READERS, format_of, read_stream
from .documents.source import ReadOptions
from .faults import UNFIT
from .output.temporary import Spool
from .runner.scorer import Scorer, or_default
from .safe_text import one_line
from .settings import check_bool, check_fraction, check_int

try:
    import pyarrow
    from datatrove.data import Document
    from datatrove.pipeline.filters.base_filter import BaseFilter
    from datatrove.pipeline.readers.base import BaseDiskReader
    from datatrove.pipeline.writers import ParquetWriter
    from datatrove.pipeline.writers.disk_base import DiskWriter
    from datatrove.utils.logging import logger

    from .output.parquet_rows import ParquetColumns
except ImportError as error:
    raise ImportError(
        f"These steps need datatrove ({error}). In a clone of spacy-coherence, run: "
        "pip install '.[datatrove]'"
    ) from error

__all__ = ["CoherenceFilter", "CoherenceParquetWriter", "CoherenceReader"]


class CoherenceReader(BaseDiskReader):
    """Reads a folder as `spacy_coherence.read` does: Word, PDF, HTML, tables and all.

    A file or a row that can't be read is logged, and counted as `unreadable`. Besides
    the arguments of `read`, it takes datatrove's own, such as `glob_pattern`. An
    `adapter` is given a row's columns, with the prose as `text_key`.
    """

    name = "Coherence reader"

    def __init__(
        self,
        data_folder: Any,
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        encoding: str | None = None,
        markup: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(data_folder, **options)
        self.has_adapter = options.get("adapter") is not None
        text_key = None if self.text_key == "text" else self.text_key
        self.read_options = ReadOptions(
            text_column=text_column or text_key,
            id_column=id_column or (None if self.id_key == "id" else self.id_key),
            encoding=encoding,
            markup=MarkupReader(markup),
        )

    def read_file(self, filepath: str) -> Iterator[Document]:
        if format_of(Path(filepath)) not in READERS:
            self.stat_update("passed_over")
            return
        with self.data_folder.open(filepath, "rb") as file:
            stream = read_stream(file, filepath, self.read_options)
            for number, item in enumerate(stream):
                if item.error is not None:
                    logger.warning("{}: {}", one_line(item.source), item.error)
                    self.stat_update("unreadable")
                    continue
                # The default adapter would misread a column `media` or `metadata`.
                data = {"metadata": dict(item.fields)}
                if self.has_adapter:
                    data = (item.row.as_dict() if item.row else {}) | data["metadata"]
                data |= {self.text_key: item.text, self.id_key: str(item.id)}
                if document := self.get_document_from_dict(data, filepath, number):
                    yield document


class CoherenceFilter(BaseFilter):
    """Adds `Scorer.columns` to each document's metadata, and drops the low scorers.

    Its stats count each text without a score as `unscored_REASON`.

    Args:
        min_score: Keep documents that score at least this, and drop those that are in
            another language or are not prose. At 0, it only annotates.
        keep_unscored: Keep other unscored documents, such as too short or long ones.
        scorer: The model to use.
        exclusion_writer: Where dropped documents go, with their `filter_reason`.
        batch_size: How many documents are scored at once.
    """

    name = "Coherence"

    def __init__(
        self,
        min_score: float = 0.0,
        *,
        keep_unscored: bool = True,
        scorer: Scorer | None = None,
        exclusion_writer: DiskWriter | None = None,
        batch_size: int = 256,
    ) -> None:
        batch_size = check_int("batch_size", batch_size, minimum=1)
        super().__init__(exclusion_writer, batch_size)
        self.min_score = check_fraction("min_score", min_score)
        self.keep_unscored = check_bool("keep_unscored", keep_unscored)
        self.scorer = or_default(scorer)

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        for name, values in self.scorer.columns(doc.text for doc in batch).items():
            for doc, value in zip(batch, values, strict=True):
                doc.metadata[name] = value
        return list(map(self._verdict, batch))

    def _verdict(self, doc: Document) -> bool | tuple[bool, str]:
        score = doc.metadata["coherence"]
        if score is not None:
            model = doc.metadata["coherence_model"]
            is_junk = self.min_score > 0 and self.scorer.is_junk(model)
            return (score >= self.min_score and not is_junk) or (False, "low_coherence")
        reason = doc.metadata["coherence_warning"] or "error"
        self.stat_update(f"unscored_{reason}")
        is_unfit = reason in UNFIT and self.min_score > 0
        # datatrove takes the length of every text that is passed on.
        if self.keep_unscored and not is_unfit and isinstance(doc.text, str):
            return True
        return False, reason


class CoherenceParquetWriter(ParquetWriter):
    """Writes Parquet, with columns and types that hold every document's values.

    datatrove's writer infers them from the first document, and rounds or drops values
    that don't fit. Without a `schema`, rows wait in a temporary file until `close`.
    scorer: The filter's Scorer, if it adds ratings. Other arguments are datatrove's.
    """

    schema: Any

    @wraps(ParquetWriter.__init__, assigned=())  # type: ignore[misc]
    def __init__(self, *args: Any, scorer: Scorer | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.scorer = scorer
        self._spool: Spool | None = None

    def write(self, document: Document, rank: int = 0, **kwargs: Any) -> None:
        if self.schema is not None:
            super().write(document, rank, **kwargs)
            return
        self._spool = self._spool or Spool(None)
        self._spool.add((document, rank, kwargs))

    def close(self) -> None:
        spool, self._spool = self._spool, None
        if spool is None:
            super().close()
            return
        with closing(spool):
            self.schema = self._infer_schema(document for document, _, _ in spool)
            try:
                for document, rank, tags in spool:
                    self.write(document, rank, **tags)
            finally:
                super().close()
                self.schema = None

    def _infer_schema(self, documents: Iterator[Document]) -> Any:
        columns = ParquetColumns()
        rows = (_with_strings(self.adapter(document)) for document in documents)
        while chunk := list(islice(rows, self.batch_size)):
            columns.note([Row("", 0, [*row], [*row.values()]) for row in chunk])
        ours = Scorer.column_schema(self.scorer)
        return pyarrow.schema(_declare(columns.schema, ours))

    def _default_adapter(self, document: Document) -> dict:
        # datatrove's adapter leaves out every value that is empty or 0.
        row = super()._default_adapter(document)
        return {"text": document.text, "id": document.id} | row

    def _write(self, document: dict, file_handler: IO, filename: str) -> None:
        super()._write(_with_strings(document), file_handler, filename)


def _with_strings(row: dict) -> dict:
    """Encode a non-string text or id as JSON, so that both columns stay strings."""
    return row | {
        name: json.dumps(row[name], default=str)
        for name in ("text", "id")
        if not isinstance(row.get(name, ""), str)
    }


def _declare(fields: Iterable[Any], declared: Iterable[Any]) -> list[Any]:
    """Give the coherence fields their declared types, also inside `metadata`."""
    ours = {field.name: field for field in declared}
    return [
        field.with_type(pyarrow.struct(_declare(field.type, declared)))
        if field.name == "metadata" and pyarrow.types.is_struct(field.type)
        else ours.get(field.name, field)
        for field in fields
    ]
