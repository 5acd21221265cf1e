"""Read labelled texts for `spacy train`, mixed with synthetically damaged passages."""

from collections.abc import Iterator, Mapping
from itertools import count, groupby
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.corpus import walk_corpus
from spacy.util import registry

from ..errors import InputError
from ..settings import check_bool, check_number
from .corpus import Corpus, Reader, create_corpus_v1
from .labels import read_labels
from .passages.passage import Passage


@registry.readers("spacy_coherence.Marks.v1")
def create_marks_v1(
    path: str | Path | None,
    seed: int = 0,
    weights: dict[str, float] | None = None,
    planted: Reader | None = None,
    planted_words: float = 0.25,
    unlabelled: bool = False,
) -> Reader:
    """Create a reader that repeats labelled texts forever, reshuffled on each pass.

    path: A .spacy file, or a folder of them.
    weights: How many times a pass reads each text of a file or folder in `path`, by
        its name without the suffix. By default once.
    planted: A spacy_coherence.Passages.v1 reader, whose passages are mixed in.
    planted_words: How many tokens of passages to yield per token of the texts.
    unlabelled: Read the texts without labels too.
    """
    for name, weight in (weights or {}).items():
        check_number(f"weights.{name}", weight, minimum=0)
    check_number("planted_words", planted_words, minimum=0)
    check_bool("unlabelled", unlabelled)
    corpus = create_corpus_v1(path)

    def read_marks(nlp: Language) -> Iterator[Example]:
        texts = _read_weighted(nlp, corpus.path, weights or {}, unlabelled)
        # A sound passage and its damaged copies stay together, to share a batch.
        families = groupby(planted(nlp) if planted else (), _origin)
        owed = 0.0
        for doc in _repeat(texts, Random(seed)):
            yield Example(doc.copy(), doc)
            owed += planted_words * len(doc)
            while owed > 0 and (family := next(families, None)):
                for example in family[1]:
                    owed -= len(example)
                    yield example

    return read_marks


def _read_weighted(
    nlp: Language, path: Path, weights: Mapping[str, float], unlabelled: bool
) -> list[tuple[Doc, float]]:
    files = walk_corpus(path, ".spacy") if path.is_dir() else []
    sources = sorted({path / file.relative_to(path).parts[0] for file in files})
    texts = [
        (doc, weight)
        for source in sources or [path]
        if (weight := weights.get(source.stem, 1))
        for doc in Corpus(source).docs(nlp)
        if unlabelled or read_labels(doc)
    ]
    if not texts:
        raise InputError(
            f"No text in {path} has labels. Give `spacy-coherence prepare` rows "
            "with `marks`, or call spacy_coherence.add_labels on each Doc."
        )
    return texts


def _repeat(texts: list[tuple[Doc, float]], random: Random) -> Iterator[Doc]:
    # A random offset per text spreads those with weights below 1 over the passes.
    starts = [random.random() for _ in texts]
    for n_passes in count():
        docs = []
        for (doc, weight), start in zip(texts, starts, strict=True):
            before = start + n_passes * weight
            docs += [doc] * (int(before + weight) - int(before))
        yield from random.sample(docs, len(docs))


def _origin(example: Example) -> object:
    passage = Passage.from_doc(example.reference)
    return passage.origin if passage else example
