"""Measure a method against damaged texts, or against people's ratings."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from zlib import crc32

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ...arrays.terms import LINKS
from ...documents.document import Content, Document
from ...documents.tables.cells import parse_number, read_cell, read_group
from ...documents.tables.columns import require_columns
from ...errors import InputError
from ...extensions import warning_name
from ...inputs import run_pipeline
from ...runner.pipelines import rating_pipe, scoring_pipe
from ...runner.processing import bounded_batches
from ...runner.scorer import Scorer, or_default
from ...settings import check_int
from ...splitting.prose import count_words
from .contests import INTRUDER, KINDS, Contest, draw_contest, score_by_length
from .grid import GRID, count_links, grid_outcomes, rank_weights, share_links
from .results import Evaluation, Measured, Rated, correlate, tally_tests

_TESTS = re.compile(r"R1|R2|R|block[1-9]\d{0,3}|insertion|intruder|own")
# A donor is a document that supplies the sentences for another's intruder test.
# Donors are drawn within batches of this size, so that memory use is bounded.
_DONOR_DOCUMENTS = 2000
_DONOR_CHARACTERS = 20_000_000
_DONOR_TRIES = 50


@dataclass(frozen=True)
class Plan:
    """The settings for `evaluate`. The fields match the command's options."""

    tests: str | Sequence[str] | None = None
    """The tests to run. By default, a document's own permutations, or R1, R2 and R."""
    rounds: int = 20
    ratings: str | None = None
    group: str | None = None
    """A column name, as are `ratings` and `system`."""
    system: str | None = None
    seed: int = 0
    links: bool = False
    grid: bool = False

    def __post_init__(self) -> None:
        check_int("rounds", self.rounds, minimum=1)
        check_int("seed", self.seed, minimum=0)
        for name in self.test_names or ():
            if not _TESTS.fullmatch(name):
                raise InputError(
                    f"`tests` has no {name!r}. Choose from 'R1', 'R2', 'R', 'block2', "
                    "'block3' and so on, 'insertion', 'intruder' and 'own'."
                )

    @property
    def test_names(self) -> list[str] | None:
        """The names of the tests to run, or None to choose them for each document."""
        if self.tests is None:
            return [] if self.ratings is not None and not self.grid else None
        given = self.tests.split(",") if isinstance(self.tests, str) else self.tests
        names = [name.strip().lower() for name in given]
        return [name.upper() if name.upper() in KINDS else name for name in names]


def evaluate(
    texts: Iterable[object],
    scorer: Scorer | None = None,
    plan: Plan | None = None,
    *,
    n_process: int = 1,
    watch: Callable[[Iterator[Measured]], Iterable[Measured]] = iter,
) -> Evaluation:
    """Test a model against damaged texts, or against people's ratings.

    Args:
        texts: Strings, or the Documents that `read` yields.
        scorer: The model to use. By default, the default English one.
        plan: What to measure.
        n_process: How many processes to use.
        watch: A function that wraps the iterator of results, such as `tqdm`.

    Returns:
        The records of the command, as `tests`, `ratings`, `links`, `grid` and
        `documents`.
    """
    plan, scorer = plan or Plan(), or_default(scorer)
    documents = require_columns(
        scorer.documents(texts),
        ratings=plan.ratings,
        group=plan.group,
        system=plan.system,
    )
    if INTRUDER in (plan.test_names or ()):
        documents = _with_donors(documents, plan)
    if plan.links or plan.grid:
        scorer = scorer.with_topics()
    done = scorer.run(documents, partial(measure, plan), Measured(), n_process)
    records = []
    links, grid = numpy.zeros(len(LINKS), int), numpy.zeros((3, len(GRID)), int)
    for record in watch(record for _, record in done):
        links += record.links
        grid += record.grid
        # Drop the large fields, as every record is kept.
        record.links, record.grid, record.columns = 0, 0, {}
        records.append(record)
    valid = [record for record in records if record.error is None]
    if records and not valid:
        raise InputError(f"No document could be read. {records[0].error}")
    return Evaluation(
        tests=[] if plan.test_names == [] else list(tally_tests(valid, plan.seed)),
        ratings=[] if plan.ratings is None else correlate(valid, plan.seed),
        links=share_links(links) if plan.links else [],
        grid=rank_weights(grid) if plan.grid else [],
        documents=records,
    )


@dataclass(frozen=True)
class _WithDonor(Document):
    donor: Content | None = None


def _with_donors(documents: Iterable[Document], plan: Plan) -> Iterator[Document]:
    """Pair each document with a random donor from outside its group, if it has one."""
    draw, column = random.Random(plan.seed), plan.group or "group"
    pool: list[Document] = []
    for stretch in bounded_batches(documents, _DONOR_DOCUMENTS, _DONOR_CHARACTERS):
        # Keep some earlier documents, as the last batch may have only one.
        pool = [d for d in pool[-_DONOR_TRIES:] + stretch if d.content]
        for document in stretch:
            group = read_group(document, column)
            others = (
                other.content
                for other in draw.sample(pool, min(len(pool), _DONOR_TRIES))
                if other.content != document.content
                and (group is None or read_group(other, column) != group)
            )
            yield _WithDonor(**vars(document), donor=next(others, None))


def measure(plan: Plan, nlp: Language, doc: Doc, document: Document) -> Measured:
    pipe = scoring_pipe(nlp)
    cell = None if plan.ratings is None else read_cell(document, plan.ratings)
    contests = dict(_contests(plan, doc, document, _donor(nlp, document)))
    result = Measured(
        coherence=doc._.get(pipe.extension),
        rating=None if cell is None else parse_number(cell),
        outcomes={t: c.outcome(pipe.score_orders) for t, c in contests.items()},
        baselines={t: c.outcome(score_by_length) for t, c in contests.items()},
        warning=doc._.get(warning_name(pipe.extension)),
    )
    if result.coherence is not None and result.rating is not None:
        group = read_group(document, plan.group or "group")
        system = read_group(document, plan.system or "system")
        n_words = count_words(doc)
        result.rated = Rated(result.coherence, n_words, result.rating, group, system)
    # For `links` and `grid`, count the same kind of terms as the model does.
    is_nouns = nlp.get_pipe_config(pipe.name)["model"].get("terms") == "nouns"
    terms = "nouns" if is_nouns else "content"
    if plan.links:
        result.links = count_links(doc, terms)
    last = next(reversed(contests), "")
    if plan.grid and result.outcomes.get(last) is not None:
        result.grid = grid_outcomes(contests[last], terms)
    return result


def _contests(
    plan: Plan, doc: Doc, document: Document, donor: Doc | None
) -> Iterator[tuple[str, Contest]]:
    permutations, names = document.fields.get("permutations"), plan.test_names
    default = KINDS if permutations is None else ["own"]
    # Seed by the opening words, so that draws don't depend on the document's position.
    seed = (plan.seed, crc32(" ".join(doc.text.split()[:20]).encode()))
    draw = partial(draw_contest, doc, count=plan.rounds, seed=seed, donor=donor)
    for test in default if names is None else names:
        if test != "own":
            yield test, draw(test)
        elif isinstance(permutations, list):
            yield test, Contest.against(doc, permutations)
        else:
            raise InputError(
                "The test 'own' needs a field `permutations` that is a list of "
                "orders, such as [[1, 0]]."
            )


def _donor(nlp: Language, document: Document) -> Doc | None:
    if not isinstance(document, _WithDonor) or document.donor is None:
        return None
    scorers = [pipe.name for pipe in (scoring_pipe(nlp), rating_pipe(nlp)) if pipe]
    try:
        with nlp.select_pipes(disable=scorers):
            return run_pipeline(nlp, [document.donor])[0]
    except InputError:
        # The donor's error is reported when that document is itself measured.
        return None
