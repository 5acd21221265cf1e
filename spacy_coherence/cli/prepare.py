"""`spacy-coherence prepare`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..training import prepare as preparing
from ..training.assemble import load_annotator
from . import options
from .reading import Document, ReadOptions
from .reading.orderings import find_originals, read_originals
from .running import open_inputs
from .terminal import EXIT_ERROR, tell

Sources = Annotated[
    list[Path],
    Argument(
        help="Files and folders of texts, or - for standard input. Example: essays/",
        show_default=False,
        readable=False,
    ),
]
OutputFolder = Annotated[
    Path,
    Option(
        "--output",
        "-o",
        metavar="FOLDER",
        help="Where train.spacy and dev.spacy go. Example: --output work/corpus",
        file_okay=False,
    ),
]
DevShare = Annotated[
    float,
    Option(
        metavar="SHARE",
        help="The share of the texts to hold out. Example: --dev-share 0.2",
    ),
]
Seed = Annotated[
    int, Option(min=0, metavar="N", help="Seeds the split. Example: --seed 1")
]


def prepare(
    paths: Sources,
    output: OutputFolder,
    dev_share: DevShare = 0.1,
    seed: Seed = 0,
    text_column: options.TextColumn = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    line_per_sentence: options.LinePerSentence = False,
    pipeline: options.Pipeline = None,
) -> None:
    """Annotate texts and split them into files for `spacy train`.

    Example: spacy-coherence prepare essays/ --output work/corpus
    """
    nlp = load_annotator(pipeline, line_per_sentence=line_per_sentence)
    texts, n_unread = [], 0
    for document in _read(
        paths, ReadOptions(text_column, input_format, encoding), output
    ):
        try:
            texts.append(_as_text(document))
        except ValueError as error:
            n_unread += 1
            tell(f"{document.source}: {error}")
    summary = preparing.prepare(nlp, texts, output, dev_share=dev_share, seed=seed)
    for failure in summary.failures:
        tell(failure)
    tell(
        f"Wrote {summary.n_train} train and {summary.n_dev} dev documents to {output}. "
        f"Skipped {summary.n_too_short} with fewer than two sentences. Kept "
        f"{summary.n_near_duplicates} near-duplicates on the side of their like."
    )
    if n_failed := n_unread + len(summary.failures):
        tell(f"{n_failed} of {n_unread + len(texts)} documents failed.")
        raise Exit(EXIT_ERROR)


def _read(paths: list[Path], how: ReadOptions, output: Path) -> Iterator[Document]:
    # The output may lie inside an input folder, with an earlier run's files.
    written = [*output.glob("train.spacy/*"), *output.glob("dev.spacy/*")]
    written += [output / "train.spacy", output / "dev.spacy"]
    for path in paths:
        if originals := find_originals(path):
            yield from read_originals(originals, how)
        else:
            yield from open_inputs([path], how, *written)


def _as_text(document: Document) -> preparing.Text:
    if document.content is None:
        raise ValueError(document.error)
    cats = document.fields.get("cats") or {}
    if not isinstance(cats, dict) or not all(
        isinstance(value, int | float) for value in cats.values()
    ):
        raise ValueError('`cats` must hold numbers by name, as in {"coherent": 1}.')
    return preparing.Text(document.source, document.content, cats)
