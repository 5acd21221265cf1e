"""`spacy-coherence prepare`"""

from pathlib import Path
from typing import Annotated

from typer import Exit

from .options import Input, Lang, LinePerSentence, Overwrite, Pipeline, Seed, option
from .terminal import EXIT_ERROR, tell

_OUTPUT = option(
    "FOLDER",
    "Where train.spacy and dev.spacy go.",
    "--output corpus",
    "-o",
    file_okay=False,
)
_DEV_SHARE = option("SHARE", "The share of the texts to hold out.", "--dev-share 0.2")


def prepare(
    input: Input,
    output: Annotated[Path, _OUTPUT],
    dev_share: Annotated[float, _DEV_SHARE] = 0.1,
    seed: Seed = 0,
    line_per_sentence: LinePerSentence = False,
    pipeline: Pipeline = None,
    lang: Lang = None,
    overwrite: Overwrite = False,
) -> None:
    """Annotate texts and split them into files for `spacy train`.

    Example: spacy-coherence prepare essays/ --output work/corpus
    """
    from ..output.drafts import Intake
    from ..training import prepare as preparing
    from ..training.assemble import load_annotator
    from ..training.sources import read_texts

    nlp = load_annotator(pipeline, lang=lang, line_per_sentence=line_per_sentence)
    intake = Intake()
    texts, unread = read_texts(input.files, output, intake, **input.options)
    for failure in unread:
        tell(failure)
    summary = preparing.prepare(
        nlp,
        texts,
        output,
        dev_share=dev_share,
        seed=seed,
        overwrite=overwrite,
        intake=intake,
    )
    for failure in summary.failures:
        tell(failure)
    place = "" if intake.unread else f" to {output}"
    tell(
        f"Wrote {summary.n_train} train and {summary.n_dev} dev documents{place}. "
        f"Skipped {summary.n_too_short} with fewer than two sentences. Kept "
        f"{summary.n_near_duplicates} near-duplicates together, in train or dev."
    )
    if n_failed := len(unread) + len(summary.failures):
        tell(f"{n_failed} of {len(unread) + len(texts)} documents failed.")
        raise Exit(EXIT_ERROR)
