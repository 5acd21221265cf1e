"""`spacy-coherence evaluate`"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from ...batch.methods import METHODS
from ...batch.scorer import Scorer
from ...evaluation.contests import INTRUDER, is_test
from ...evaluation.grid import plot_grid
from ...evaluation.permutations import KINDS
from ...settings import check_choice
from .. import options
from ..reading import ReadOptions
from ..running import Run, open_inputs
from ..writing import choose_format, open_output, replacing, write_records
from .measuring import OWN, Columns, Measure, with_donors
from .totals import VIEW, Totals

Tests = Annotated[
    str | None,
    Option(
        metavar="NAMES",
        help="R1 and R2 move one or two sentences, and R shuffles them all. block2, "
        "block3 and so on shuffle blocks. insertion puts a sentence back in its place. "
        "intruder swaps one for another document's. own reads the field "
        "`permutations`. By default own where there is one, or else R1,R2,R. "
        "Example: --tests R,block3,insertion,intruder",
    ),
]
Rounds = Annotated[
    int,
    Option(
        min=1,
        metavar="N",
        help="Rounds of each test per document. Example: --rounds 5",
    ),
]
Ratings = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="Correlate the scores with this column, and run only the --tests that "
        "are named. Example: --ratings grade",
    ),
]
Group = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The column that says what a text is about, if it isn't 'group'. "
        "Example: --group prompt",
    ),
]
System = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The column that says what wrote a text, if it isn't 'system'. "
        "Example: --system generator",
    ),
]
Seed = Annotated[
    int,
    Option(
        min=0,
        metavar="N",
        help="Seeds the permutations and intervals. Example: --seed 1",
    ),
]
Links = Annotated[
    bool,
    Option("--links", help="Count TT, CT, TC and CC links too. Example: --links"),
]
Grid = Annotated[
    bool,
    Option(
        "--grid",
        help="Also try the cosine with each weight at 0.25, 0.5, 0.75 and 1, on the "
        "last test. Example: --grid --format csv",
    ),
]
Plot = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Draw that grid as PNG, SVG or PDF. Needs matplotlib. "
        "Example: --plot grid.png",
    ),
]


def evaluate(
    paths: options.Paths = None,
    tests: Tests = None,
    rounds: Rounds = 20,
    ratings: Ratings = None,
    group: Group = None,
    system: System = None,
    seed: Seed = 0,
    links: Links = False,
    grid: Grid = False,
    plot: Plot = None,
    format: options.Format = None,
    output: options.Output = None,
    text_column: options.TextColumn = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    line_per_sentence: options.LinePerSentence = False,
    pipeline: options.Pipeline = None,
    method: options.Method = None,
    n_process: options.NProcess = 1,
) -> None:
    """Measure a method against damaged texts, or against people's ratings.

    Example: spacy-coherence evaluate corpus.jsonl --tests R,insertion
    """
    format = choose_format(format, output)
    if plot is not None:
        _check_plot(plot)
    terms = str(METHODS.get(method or "", {}).get("terms", "content"))
    has_grid = grid or plot is not None
    names = _parse_tests(tests)
    if names is None and ratings is not None and not has_grid:
        names = []
    columns = Columns(ratings, group, system)
    measure = Measure(names, rounds, seed, columns, terms, links, has_grid)
    how = ReadOptions(text_column, input_format, encoding)
    documents = columns.checked(open_inputs(paths, how, output))
    if INTRUDER in (names or ()):
        documents = with_donors(documents, columns, seed)
    scorer = Scorer(
        pipeline,
        method=method,
        line_per_sentence=line_per_sentence,
        with_topics=links or has_grid,
    )
    run = Run(scorer, n_process)
    with open_output(output, format) as file:
        totals = Totals()
        for record in run.records(documents, measure, {}):
            totals.add(record)
        if run.n_failed:
            run.require_a_result()
        records = [] if names == [] else list(totals.test_records(seed))
        records += [] if ratings is None else totals.rating_records(seed)
        records += totals.link_records() if links else []
        records += totals.grid_records() if grid else []
        if plot is not None:
            with replacing(plot) as draft:
                plot_grid(totals.grid[0] / totals.grid.sum(axis=0).clip(min=1), draft)
        write_records(records, file, format, VIEW)
    run.exit()


def _check_plot(path: Path) -> None:
    check_choice("The suffix of --plot", path.suffix.lower(), (".png", ".svg", ".pdf"))
    if find_spec("matplotlib") is None:
        raise ValueError("--plot needs matplotlib. Run: pip install matplotlib")


def _parse_tests(given: str | None) -> list[str] | None:
    if given is None:
        return None
    names = [name.strip().lower() for name in given.split(",")]
    names = [name.upper() if name.upper() in KINDS else name for name in names]
    for name in names:
        if name != OWN and not is_test(name):
            raise ValueError(
                f"--tests has no {name!r}. Choose from 'R1', 'R2', 'R', 'block2', "
                "'block3' and so on, 'insertion', 'intruder' and 'own'."
            )
    return names
