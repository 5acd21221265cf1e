"""Draw the multilingual adapter's training passages from translated articles."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, groupby
from operator import attrgetter
from pathlib import Path
from random import Random

import srsly
from sentencex import segment
from spacy.language import Language
from spacy.training import Example

from spacy_coherence.lang.spelling import plain
from spacy_coherence.models.contextual import MULTILINGUAL_ENCODER
from spacy_coherence.models.contextual.source import open_encoder
from spacy_coherence.models.contextual.windows import CONTEXT_LIMIT
from spacy_coherence.training.passages.drawing import draw_passages
from spacy_coherence.training.passages.library import Library, SourceText
from spacy_coherence.training.passages.reader import read_library

# What differs from configs/contextual.cfg.
OVERRIDES = {"paths.encoder": MULTILINGUAL_ENCODER, "training.max_steps": 1500}
# Order is the slowest thing to learn in another language, so shuffles are drawn more.
_DAMAGES = {"shuffle": 55}
# A passage with more wordpieces than this is slow to train on, so is often skipped.
_USUAL_PIECES = 100
# The share of passages that are cut from translations.
_SHARE = 0.35
# English has a corpus of its own, and Thai has no stops to tell its sentences by.
_LEFT_OUT = ("en", "th")


def read_libraries(path: Path, split: str) -> dict[str, Library]:
    """Read a library per language, so that planted sentences match their passage."""
    texts = defaultdict(list)
    for row in srsly.read_gzip_jsonl(path):
        if row["split"] != split or row["lang"] in _LEFT_OUT:
            continue
        if row["source"] == "ntrex":
            # Half of the stories keep their headline.
            runs = [row["sentences"][Random(row["id"]).randint(0, 1) :]]
        else:
            # These paragraphs were not always neighbours.
            runs = [segment(row["lang"], part) for part in row["text"].split("\n\n")]
        for run in runs:
            sentences = [" ".join(plain(s).split()) for s in run if s.strip()]
            if len(sentences) > 2:
                texts[row["lang"]].append(SourceText(sentences, [0], len(sentences)))
    return {lang: Library(articles, lang) for lang, articles in sorted(texts.items())}


@dataclass
class Mixed:
    """A corpus of English and translated passages, each next to its damaged copies."""

    english: Path
    weights: Mapping[str, float]
    """How often each English file is drawn from."""
    path: Path
    seed: int

    def __call__(self, nlp: Language) -> Iterator[Example]:
        libraries = [
            read_library(self.english, self.weights, nlp),
            *read_libraries(self.path, "train").values(),
        ]
        streams = [
            groupby(draw_passages(library, seed, _DAMAGES), attrgetter("origin"))
            for seed, library in enumerate(libraries, self.seed)
        ]
        random = Random(self.seed)
        cut = open_encoder(MULTILINGUAL_ENCODER).tokenizer.cut
        for origin in count():
            stream = (
                random.choice(streams[1:]) if random.random() < _SHARE else streams[0]
            )
            for _, group in stream:
                versions = list(group)
                size = sum(len(cut(text, CONTEXT_LIMIT)) for text in versions[0].texts)
                if random.random() < (_USUAL_PIECES / size) ** 2:
                    break
            for passage in versions:
                doc = passage._replace(origin=origin).to_doc(nlp)
                yield Example(doc.copy(), doc)
