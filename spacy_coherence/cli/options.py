"""The options that commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..batch.methods import METHODS
from .reading import READERS

Paths = Annotated[
    list[Path] | None,
    Argument(
        help="Files and folders. Without any, or with -, standard input. "
        "Example: essays/ draft.docx",
        show_default=False,
        readable=False,
    ),
]
TextColumn = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The column or field that holds the text, if it isn't 'text' or the only "
        "one with prose. Example: --text-column Essay",
    ),
]
IdColumn = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The column or field that names each document, if it isn't 'id'. "
        "Example: --id-column Student",
    ),
]
InputFormat = Annotated[
    str | None,
    Option(
        metavar="KIND",
        help=f"How to read the input, whatever its suffix: {', '.join(READERS)}. "
        "Example: --input-format jsonl",
    ),
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The input's encoding, if it is not detected. Example: --encoding cp1250",
    ),
]
LinePerSentence = Annotated[
    bool,
    Option(
        "--line-per-sentence",
        help="Take each line as one sentence. Example: --line-per-sentence",
    ),
]
Pipeline = Annotated[
    str | None,
    Option(
        metavar="NAME_OR_PATH",
        help="A spaCy pipeline to use in place of the embedded English one. "
        "Example: --pipeline de_core_news_sm",
    ),
]
Method = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"The model: {', '.join(METHODS)}, or contextual:ENCODER or "
        "lm:NAME_OR_FOLDER. By default the pipeline's own, or else pretrained. "
        "Example: --method contextual",
    ),
]
NProcess = Annotated[
    int,
    Option(
        min=1, metavar="N", help="How many processes to use. Example: --n-process 4"
    ),
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        metavar="KIND",
        help="table, csv or jsonl. By default the suffix of --output, or else table. "
        "Example: --format csv",
    ),
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here, not to standard output. Example: --output scores.csv",
    ),
]
MinScore = Annotated[
    float | None,
    Option(
        metavar="SCORE",
        help="Exit with status 1 if a document scores below this, is in another "
        "language or is not prose. Example: --min-score 0.4",
    ),
]
