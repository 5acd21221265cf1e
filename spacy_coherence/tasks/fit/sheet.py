"""Collect and check the user's ratings and groups, before any text is scored."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy

from ...analysis.rating.scale import is_missing, read_ratings, spell
from ...arrays.ragged import Ints
from ...documents.document import Document
from ...documents.tables.cells import fold_label, read_cell
from ...documents.tables.columns import require_columns
from ...errors import InputError
from ...stats import link_up
from .report import ENOUGH_RATINGS

MIN_RATINGS = 20
NO_RATING = "no_rating"

Column: TypeAlias = str | Iterable[object]
"""The name of a column of the Documents, or a value for each text."""


class Sheet:
    """The ratings (NaN if missing) and groups. `rows` indexes the texts to fit on."""

    def __init__(
        self,
        documents: list[Document],
        ratings: Column,
        order: Sequence[object] | None,
        group: Column | None,
        by: Iterable[str] | Mapping[str, Column],
    ) -> None:
        if not documents:
            raise InputError("There are no texts to fit. Give a sheet of rated ones.")
        if all(document.error for document in documents):
            raise InputError(f"No document could be read. {documents[0].error}")
        if not isinstance(by, Mapping):
            by = {name: name for name in ([by] if isinstance(by, str) else by)}
        cells = _cells(documents, "ratings", ratings)
        self.scale, self.ratings = read_ratings(cells, order)
        self.groups = [] if group is None else _labels(documents, "group", group)
        self.subgroups = {name: _labels(documents, "by", by[name]) for name in by}
        # Check before scoring as well as after, since scoring may take an hour.
        self.leave_out([NO_RATING if numpy.isnan(x) else None for x in self.ratings])

    def used(self, labels: list[str]) -> list[str]:
        return labels and [labels[row] for row in self.rows]

    def leave_out(self, reasons: Sequence[str | None]) -> None:
        """Drop rows with a reason to be left out. Raise if the rest can't be fitted."""
        self.rows = [row for row, reason in enumerate(reasons) if not reason]
        self.left_out = dict(Counter(filter(None, reasons)))
        if len(self.rows) < MIN_RATINGS:
            counts = ", ".join(f"{n} {reason}" for reason, n in self.left_out.items())
            raise InputError(
                f"There are too few ratings to fit: {len(self.rows)}"
                + (f" (left out: {counts})" if counts else "")
                + f". It takes {MIN_RATINGS} rated texts of two sentences or more, "
                f"and {ENOUGH_RATINGS} or more to do well."
            )
        if not numpy.ptp(self.ratings[self.rows]):
            raise InputError(
                "The texts that can be used all have the same rating, so there is "
                "nothing to fit. Add texts that are rated higher or lower."
            )
        if len(set(self.used(self.groups))) == 1:
            raise InputError(
                "The texts are all of one group, so none can be held out. Group them "
                "by another column, or by none."
            )


def _cells(documents: list[Document], option: str, column: Column) -> list[object]:
    if isinstance(column, str):
        require_columns(documents, **{option: column})
        return [read_cell(document, column) for document in documents]
    # Looping over a table would give the names of its columns.
    is_table = isinstance(column, Mapping) or hasattr(column, "columns")
    if is_table or not isinstance(column, Iterable):
        raise InputError(
            f"`{option}` must be a column's name, or a list with an item for each "
            "text, as in fit(frame['text'], frame['grade'], by={'age': frame['age']})."
        )
    cells = column.to_pylist() if hasattr(column, "to_pylist") else list(column)
    if len(cells) != len(documents):
        raise InputError(
            f"There are {len(documents)} texts, and `{option}` has {len(cells)} items. "
            "Give one for each text, with None where it is missing."
        )
    return cells


def _labels(documents: list[Document], option: str, column: Column) -> list[str]:
    cells = map(spell, _cells(documents, option, column))
    # Labels that differ only in form are merged, under the first spelling seen.
    spellings: dict[str, str] = {}
    return [
        "" if is_missing(cell) else spellings.setdefault(fold_label(cell), cell)
        for cell in cells
    ]


def find_units(fingerprints: Sequence[Hashable], groups: Sequence[str]) -> Ints:
    """Number the texts so that a group, and all copies of a text, share a number.

    A text may have a row for each rater, and a copy in another fold would leak it.
    """
    pairs = []
    for keys in (fingerprints, groups):
        firsts: dict[Hashable, int] = {}
        pairs += [(i, firsts.setdefault(k, i)) for i, k in enumerate(keys) if k != ""]
    units = numpy.array(link_up(len(fingerprints), pairs))
    if not numpy.ptp(units):
        raise InputError(
            "Copies of a text tie every row to the others, so none can be held out. "
            "Check the column of texts, and that no text is in two groups."
        )
    return units
