"""The options that commands share, and the Job that they describe."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from typer import Argument, Option

from ..documents.document import Document
from ..documents.reading import READERS, STDIN, read
from ..errors import InputError
from ..output.drafts import Drafts
from ..output.files import check_outputs
from ..output.results import choose_format, write_draft
from ..records import Record
from ..runner.methods import METHODS
from ..runner.scorer import Scorer
from .terminal import Progress, stop_printing, tell


def option(
    metavar: str | None, help: str, example: str, default: Any = None, **more: Any
) -> Any:
    """Declare an option, which is required if its default is `...`, as in typer.

    The flag comes from the parameter's name, so this returns a function that
    `with_options` calls with that name. `example` is a sample value for the help text.
    """

    def named(name: str) -> Any:
        long = "--" + name.strip("_").replace("_", "-")
        flags = [long, "-o"] if name == "output" else [long]
        text = f"{help} Example: {long} {example}".strip()
        return Option(default, *flags, metavar=metavar, help=text, **more)

    return named


def flag(help: str, example: str = "") -> Any:
    return option(None, help, example, default=False)


CONTEXT = option(
    "TEXT",
    "The assignment or prompt of every text. The contextual model reads it.",
    "'Should school start later?'",
)
PIPELINE = option(
    "NAME_OR_PATH",
    "A spaCy pipeline to use in place of the embedded English one.",
    "de_core_news_sm",
)
METHOD = option(
    "NAME",
    f"The model: {', '.join(METHODS)}, or contextual:ENCODER or lm:NAME_OR_FOLDER. "
    "By default the pipeline's own, or else pretrained.",
    "contextual",
)
LANG = option(
    "CODE",
    "The texts' language, or auto to tell it from each. Others than en take the "
    "contextual model, whose encoder for them was tuned on XNLI (non-commercial).",
    "es",
)
OUTPUT = option(
    "FILE", "Write here, not to standard output. It may end in .gz or .zst.", "a.csv"
)
OVERWRITE = flag(
    "Replace a file that spacy-coherence did not write, or that was changed since."
)


@dataclass
class Input:
    paths: list[Path] | None = Argument(
        None,
        help="Files and folders. Without any, or with -, standard input. "
        "Example: essays/ draft.docx",
        show_default=False,
        readable=False,
    )
    text_column: str | None = option(
        "NAME",
        "The column that holds the text, if it isn't 'text' or the only one with "
        "prose. A path with dots leads into JSON.",
        "Essay",
    )
    id_column: str | None = option(
        "NAME", "The column that names each text, if it isn't 'id'.", "Student"
    )
    input_format: str | None = option(
        "KIND", f"Read it as one of {', '.join(READERS)}.", "jsonl"
    )
    encoding: str | None = option(
        "NAME", "The encoding, if not Unicode or Windows-1252.", "cp1250"
    )
    markup: str | None = option(
        "KIND",
        "What a cell, a field or a .txt file holds: plain, markdown or html.",
        "markdown",
    )
    context_column: str | None = option(
        "NAME",
        "A column that is read before the text, and not scored. By default, a chat's "
        "last prompt.",
        "prompt",
    )
    context: str | None = CONTEXT

    @property
    def files(self) -> list[Path]:
        if not self.paths and sys.stdin.isatty():
            raise InputError("Name a file or a folder, or pipe a text in.")
        return self.paths or [STDIN]

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "paths"}

    def read(self, *outputs: Path | None, **more: Any) -> Iterator[Document]:
        """Read the input, making sure that none of the command's `outputs` is in it."""
        check_outputs(self.files, outputs)
        options = {"skip": filter(None, outputs), **self.options, **more}
        return read(self.files, **options)


@dataclass
class Pipeline:
    pipeline: str | None = PIPELINE
    lang: str | None = LANG
    line_per_sentence: bool = flag("Take each line as one sentence.")


@dataclass
class Model(Pipeline):
    method: str | None = METHOD
    n_process: int = option("N", "How many processes to use.", "4", default=1, min=1)

    def arguments(self, input: Input, kind: type[Scorer] = Scorer) -> dict[str, Any]:
        """Return a task's `scorer` and `n_process`. Warn if `context` is not used."""
        settings = vars(self).copy()
        n_process = settings.pop("n_process")
        scorer = kind(**settings)
        if input.context and not scorer.uses_context:
            tell(
                "Warning: this model does not read `context`. "
                "Add `method='contextual'`."
            )
        return {"scorer": scorer, "n_process": n_process}


@dataclass
class Output:
    format: str | None = option(
        "KIND",
        "table, csv, tsv, jsonl or xlsx. By default the suffix of --output, or else "
        "table.",
        "csv",
    )
    output: Path | None = OUTPUT
    overwrite: bool = OVERWRITE


class Job(Progress):
    """A run that takes the input through the model, and writes records as output."""

    def __init__(self, input: Input, output: Output, model: Model) -> None:
        super().__init__()
        self._input, self._output, self._model = input, output, model
        self._format = choose_format(output.format, output.output)

    def read(self, *other_outputs: Path | None, **more: Any) -> Iterator[Document]:
        return self._input.read(self._output.output, *other_outputs, **more)

    def arguments(self) -> dict[str, Any]:
        return self._model.arguments(self._input)

    @contextmanager
    def drafting(self) -> Iterator[Drafts]:
        """Open temporary outputs, which replace the real ones if the block succeeds."""
        with Drafts(overwrite=self._output.overwrite, intake=self.intake) as drafts:
            self._draft = self._output.output and drafts.file(self._output.output)
            yield drafts

    def write(self, records: Iterable[Record], beside: Path | None = None) -> None:
        """Write the records. If `beside` names another output, ignore a closed pipe."""
        try:
            write_draft(records, self._draft, self._format)
        except BrokenPipeError:
            if beside is None:
                raise
            stop_printing()
        if not self.n_done:
            # Stop before earlier results are replaced.
            self.exit()

    def finish(self, records: Iterable[Record]) -> NoReturn:
        """Write the records and exit, for a command that has no other output."""
        with self.drafting():
            self.write(records)
        self.exit()
