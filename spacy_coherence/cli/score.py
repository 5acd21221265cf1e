"""`spacy-coherence score`"""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

from spacy.language import Language
from spacy.tokens import Doc
from typer import Option

from ..batch.processing import Record
from ..batch.scorer import Scorer, score_record, unscored
from ..report.wording import number
from . import options
from .reading import Document, ReadOptions
from .running import Run, open_inputs
from .terminal import one_line
from .writing import View, choose_format, open_output, write_records

WithText = Annotated[
    bool,
    Option(
        "--with-text",
        help="Add the text as it was read, which `start` and `end` point into. "
        "Example: --with-text --format jsonl",
    ),
]


def score(
    paths: options.Paths = None,
    format: options.Format = None,
    output: options.Output = None,
    min_score: options.MinScore = None,
    with_text: WithText = False,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    line_per_sentence: options.LinePerSentence = False,
    pipeline: options.Pipeline = None,
    method: options.Method = None,
    n_process: options.NProcess = 1,
) -> None:
    """Score each document from 0 to 1.

    Example: spacy-coherence score essays.xlsx --output scores.csv
    """
    format = choose_format(format, output)
    documents = open_inputs(
        paths, ReadOptions(text_column, input_format, encoding, id_column), output
    )
    scorer = Scorer(pipeline, method=method, line_per_sentence=line_per_sentence)
    run = Run(scorer, n_process, min_score)
    blank = unscored() | ({"text": None} if with_text else {})
    with open_output(output, format) as file:
        records = run.records(documents, partial(_describe, with_text), blank)
        write_records(records, file, format, _VIEW)
        run.require_a_result()
    run.exit()


def _describe(with_text: bool, nlp: Language, doc: Doc, document: Document) -> Record:
    return score_record(nlp, doc) | ({"text": doc.text} if with_text else {})


def _lines(record: Record) -> Iterator[str]:
    value = record["warning"] or number(record["coherence"], 3)
    if record["error"]:
        value = "error"
    yield f"{value:>9}  {number(record['n_sentences'], 0):>9}  {one_line(record['id'])}"


def _rows(record: Record) -> Iterator[Record]:
    yield {name: value for name, value in record.items() if name != "sentences"}


_VIEW = View(_lines, _rows, lambda _: "coherence  sentences  id")
