"""What `evaluate` measures on each document."""

import json
import math
import random
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any
from zlib import crc32

from spacy.language import Language
from spacy.tokens import Doc

from ...batch.pipelines import coherence_pipe
from ...batch.processing import Content, Record, bounded_batches, run_pipeline
from ...evaluation.contests import draw_contest, score_by_length
from ...evaluation.grid import count_links, grid_outcomes
from ...evaluation.metrics import Contest
from ...evaluation.permutations import KINDS
from ...evaluation.ratings import Rated, count_words
from ..reading import Document
from ..reading.columns import SAMPLE_ROWS, find_key, listed

OWN = "own"

# Donors are drawn within stretches of the input, so that memory stays flat.
_DONOR_DOCUMENTS = 2000
_DONOR_CHARACTERS = 20_000_000
_DONOR_TRIES = 50


@dataclass(frozen=True)
class Columns:
    """The columns that the options name. By default, `group` and `system` if any."""

    ratings: str | None
    group: str | None
    system: str | None

    def checked(self, documents: Iterator[Document]) -> Iterator[Document]:
        """The same documents, once the first few show that the columns exist."""
        head = list(islice(documents, SAMPLE_ROWS))
        found = dict.fromkeys(chain.from_iterable(d.fields for d in head))
        is_readable = any(document.content is not None for document in head)
        for option, name in vars(self).items():
            if is_readable and name is not None and find_key(found, name) not in found:
                others = f"Name one of {listed(list(found))}." if found else ""
                raise ValueError(
                    f"--{option}: no column is named {name!r}. "
                    + (others or "Give a table or JSON Lines with a text in each row.")
                )
        return chain(head, documents)

    def label(self, document: Document, kind: str) -> Hashable:
        value = _cell(document, getattr(self, kind) or kind)
        return None if value is None else json.dumps(value, default=str).strip('"')

    def rating(self, document: Document) -> float | None:
        value = None if self.ratings is None else _cell(document, self.ratings)
        if value is None:
            return None
        try:
            # Much of the world saves 3.5 as 3,5.
            if math.isfinite(number := float(str(value).replace(",", ".").rstrip("%"))):
                return number
        except ValueError:
            pass
        raise ValueError(
            f"The rating {value!r:.40} is not a number. Mend it, or leave it empty."
        )


def _cell(document: Document, name: str) -> Any:
    value = document.fields.get(find_key(document.fields, name))
    return (value.strip() or None) if isinstance(value, str) else value


@dataclass(frozen=True)
class WithDonor(Document):
    donor: Content | None = None
    """Another document, to take intruders from."""


def with_donors(
    documents: Iterable[Document], columns: Columns, seed: int
) -> Iterator[Document]:
    """Give each document a random other one, of another group if it has a group."""
    draw = random.Random(seed)
    pool: list[Document] = []
    for stretch in bounded_batches(
        documents, lambda d: d.content, _DONOR_DOCUMENTS, _DONOR_CHARACTERS
    ):
        # The last stretch may be a single document, so a few earlier ones stay.
        pool = [d for d in pool[-_DONOR_TRIES:] + stretch if d.content]
        for document in stretch:
            group = columns.label(document, "group")
            others = (
                other.content
                for other in draw.sample(pool, min(len(pool), _DONOR_TRIES))
                if other.content != document.content
                and (group is None or columns.label(other, "group") != group)
            )
            yield WithDonor(**vars(document), donor=next(others, None))


@dataclass(frozen=True)
class Measure:
    tests: list[str] | None
    """None for a document's own permutations, or else R1, R2 and R."""
    count: int
    seed: int
    columns: Columns
    terms: str
    links: bool
    grid: bool

    def __call__(self, nlp: Language, doc: Doc, document: Document) -> Record:
        pipe = coherence_pipe(nlp)
        assert pipe is not None
        contests = dict(self._contests(doc, document, _donor(nlp, pipe.name, document)))
        outcomes = {
            test: [contest.outcome(f) for f in (pipe.score_orders, score_by_length)]
            for test, contest in contests.items()
        }
        last = next(reversed(contests), None)
        has_grid = self.grid and last is not None and outcomes[last][0] is not None
        return {
            "outcomes": outcomes,
            "rated": self._rated(doc, doc._.get(pipe.extension), document),
            "links": count_links(doc, self.terms) if self.links else 0,
            "grid": grid_outcomes(contests[str(last)], self.terms) if has_grid else 0,
        }

    def _contests(
        self, doc: Doc, document: Document, donor: Doc | None
    ) -> Iterator[tuple[str, Contest]]:
        own = document.fields.get("permutations")
        default = KINDS if own is None else [OWN]
        # Seeded by its opening words, a document draws the same wherever it stands.
        seed = (self.seed, crc32(" ".join(doc.text.split()[:20]).encode()))
        for test in default if self.tests is None else self.tests:
            if test != OWN:
                drawn = draw_contest(
                    doc, test, count=self.count, seed=seed, donor=donor
                )
                yield test, drawn
            elif isinstance(own, list):
                yield test, Contest.against(doc, own)
            else:
                raise ValueError(
                    "The test 'own' needs a field `permutations` that is a list of "
                    "orders, such as [[1, 0]]."
                )

    def _rated(self, doc: Doc, score: float | None, document: Document) -> Rated | None:
        rating = self.columns.rating(document)
        if rating is None or score is None:
            return None
        labels = (self.columns.label(document, kind) for kind in ("group", "system"))
        return Rated(score, count_words(doc), rating, *labels)


def _donor(nlp: Language, scorer_name: str, document: Document) -> Doc | None:
    if not isinstance(document, WithDonor) or document.donor is None:
        return None
    try:
        with nlp.select_pipes(disable=scorer_name):
            return run_pipeline(nlp, [document.donor])[0]
    except ValueError:
        # A bad donor is reported in its own turn.
        return None
