"""Read annotated Docs for `spacy train`."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.corpus import walk_corpus
from spacy.util import logger, registry

from ..errors import InputError
from ..models.interface import traits_of
from ..models.needs import require_in_corpus
from ..pipeline.coherence import Coherence
from ..settings import check_bool, check_int
from ..splitting.prose import read_prose

Reader = Callable[[Language], Iterable[Example]]

_PREPARE = "`spacy-coherence prepare` makes .spacy files from your texts."


@registry.readers("spacy_coherence.Corpus.v1")
def create_corpus_v1(
    path: str | Path | None, limit: int = 0, shuffle: bool = False
) -> "Corpus":
    """Create a reader whose predicted Docs are annotated too, unlike spaCy's.

    Args:
        path: A .spacy file, or a folder of them. One file is in memory at a time.
        limit: Stop after this many documents; 0 reads them all.
        shuffle: Shuffle the files, and the documents of each, on every pass. This is
            for `max_epochs = -1`, under which spaCy streams and does not shuffle.

    Returns:
        A function from a pipeline to its examples.
    """
    if path is None:
        raise InputError(
            f"The corpus has no path. Pass --paths.train and --paths.dev. {_PREPARE}"
        )
    return Corpus(
        Path(path), check_int("limit", limit, minimum=0), check_bool("shuffle", shuffle)
    )


def is_long_enough(doc: Doc) -> bool:
    """Check that the Doc has at least two sentences with words in them."""
    return len(read_prose([doc])) > 1


@dataclass
class Corpus:
    """The Docs of some .spacy files. Call it with a pipeline for their examples."""

    path: Path
    limit: int = 0
    shuffle: bool = False
    _has_reported: bool = field(default=False, init=False)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        frozen = nlp.config["training"].get("frozen_components", ())
        models = [
            pipe.model
            for name, pipe in nlp.pipeline
            if isinstance(pipe, Coherence) and pipe.is_trainable and name not in frozen
        ]
        for doc in islice(self.docs(nlp), self.limit or None):
            for model in models:
                require_in_corpus(traits_of(model).needs, doc, model.name, self.path)
            yield Example(doc.copy(), doc)

    def docs(self, nlp: Language) -> Iterator[Doc]:
        """Yield the Docs that have at least two sentences to learn from."""
        n_docs = n_short = 0
        for doc in self._read(nlp):
            if not doc.has_annotation("SENT_START"):
                raise InputError(
                    f"A document in {self.path} has no sentence boundaries. {_PREPARE}"
                )
            n_docs += 1
            if is_long_enough(doc):
                yield doc
            else:
                n_short += 1
        if n_short == n_docs:
            raise InputError(
                f"There is nothing to learn from in {self.path}: none of its {n_docs} "
                "documents has two sentences. Keep each text whole, in one Doc."
            )
        if n_short and not self._has_reported:
            self._has_reported = True
            logger.warning(
                "Skipped %d of %d documents in %s: fewer than two sentences.",
                *(n_short, n_docs, self.path),
            )

    def _read(self, nlp: Language) -> Iterator[Doc]:
        files = walk_corpus(self.path, ".spacy") if self.path.exists() else []
        if not files:
            raise InputError(f"There is no .spacy file at {self.path}. {_PREPARE}")
        if self.shuffle:
            random.shuffle(files)
        for file in files:
            docs = DocBin().from_disk(file).get_docs(nlp.vocab)
            if self.shuffle:
                held = list(docs)
                docs = iter(random.sample(held, len(held)))
            yield from docs
