"""Read a corpus of whole texts as passages with planted faults, for `spacy train`."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.corpus import walk_corpus
from spacy.util import registry

from ...arrays.texts import sentence_texts
from ...errors import InputError
from ...layout import find_layout
from ...settings import check_choice, check_int, check_number
from ...splitting.prose import read_prose
from ..corpus import Corpus, Reader, create_corpus_v1
from .drawing import DAMAGE_NAMES, draw_passages
from .library import Library, SourceText


@registry.readers("spacy_coherence.Passages.v1")
def create_passages_v1(
    path: str | Path | None,
    limit: int = 0,
    seed: int = 0,
    weights: dict[str, float] | None = None,
    damages: dict[str, float] | None = None,
) -> Reader:
    """Create a reader that cuts sound and damaged passages from a corpus in memory.

    Args:
        path: A .spacy file, or a folder of them.
        limit: Stop after this many passages. With 0 they never end, which needs
            `max_epochs = -1`.
        seed: The random seed.
        weights: How often to draw from each file, by its name without the suffix.
            By default, every sentence of the corpus has the same chance.
        damages: Weights that override the defaults, such as {"shuffle": 10}.
    """
    for name, weight in (weights or {}).items():
        check_number(f"weights.{name}", weight, minimum=0)
    for name, weight in (damages or {}).items():
        check_choice("damages", name, DAMAGE_NAMES)
        check_number(f"damages.{name}", weight, minimum=0)
    if (damages or {}).get("shuffle") == 0:
        raise InputError("`damages.shuffle` must be above 0: only it suits every text.")
    check_int("limit", limit, minimum=0)
    corpus = create_corpus_v1(path)
    # spaCy reads a corpus several times, and indexing one takes a while.
    library_for = lru_cache(maxsize=1)(partial(read_library, corpus.path, weights))

    def read_passages(nlp: Language) -> Iterator[Example]:
        passages = draw_passages(library_for(nlp), seed, damages)
        for passage in islice(passages, limit or None):
            doc = passage.to_doc(nlp)
            yield Example(doc.copy(), doc)

    return read_passages


def read_library(
    path: Path, weights: Mapping[str, float] | None, nlp: Language
) -> Library:
    """Read a corpus. `weights` say how often each of its files is drawn from."""
    if not weights:
        return Library(list(map(read_text, Corpus(path).docs(nlp))), nlp.lang or "")
    files = {file.stem: file for file in walk_corpus(path, ".spacy")}
    if files.keys() != weights.keys():
        raise InputError(
            f"`weights` names {sorted(weights)}, but the files at {path} are "
            f"{sorted(files)}. Give each a weight."
        )
    texts = []
    for name, weight in sorted(weights.items()):
        file_texts = list(map(read_text, Corpus(files[name]).docs(nlp)))
        scale = weight / sum(text.weight for text in file_texts)
        texts += [text._replace(weight=text.weight * scale) for text in file_texts]
    return Library(texts, nlp.lang or "")


def read_text(doc: Doc) -> SourceText:
    sentences = read_prose([doc])
    _, firsts = numpy.unique(find_layout(sentences).blocks, return_index=True)
    return SourceText(sentence_texts(sentences), firsts.tolist(), len(sentences))
