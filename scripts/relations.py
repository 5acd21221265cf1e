"""Train the classifier of discourse relations on prose, labelled by its connectives."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy
import srsly
import typer
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from spacy.language import Language

from spacy_coherence.arrays.sentences import Sentences
from spacy_coherence.lang.en import ENGLISH
from spacy_coherence.models import discourse_roles
from spacy_coherence.models.discourse_roles import MAX_SHARED, N_BUCKETS, RELATIONS
from spacy_coherence.pretrained import RELATION_WEIGHTS
from spacy_coherence.training.passages.library import Library, content_words

from .splitter import load_splitter

Pair = tuple[str, str, str]
"""The earlier sentence, the later one, and their relation."""

_KINDS = {
    "time": "Temporal",
    "result": "Contingency",
    "contrast": "Comparison",
    "addition": "Expansion",
    "example": "Expansion",
}
_CONNECTIVES = {
    phrase: _KINDS[kind]
    for kind, phrases in ENGLISH.connectives.openers.items()
    for phrase in phrases
}
# A connective that follows one of a sentence's first few words.
_EARLY_CONNECTIVE = re.compile(
    r"((?:\S+ ){0,6}?\S+?)"
    r"(?:, (however|therefore|for example|for instance|moreover|nevertheless),"
    r"| (also|therefore|thus|then|later|subsequently|eventually))( .*)",
    re.DOTALL,
)
# How common each of RELATIONS is taken to be. Connectives are a biased sample of them.
_PRIORS = (15, 25, 20, 35, 25, 25)
_PAIRS_PER_CLASS = 10_000
_FAR = 5


def main(prose: Path, seed: int = 0) -> None:
    nlp = load_splitter()
    rows = srsly.read_gzip_jsonl(prose / "train.jsonl.gz")
    docs = nlp.pipe(row["text"] for row in rows)
    texts = ([sentence.text.strip() for sentence in doc.sents] for doc in docs)
    pairs = draw_pairs(texts, Random(seed))
    print(Counter(relation for _, _, relation in pairs))
    RELATION_WEIGHTS.parent.mkdir(exist_ok=True)
    numpy.save(RELATION_WEIGHTS, fit(*featurize(nlp, pairs)).astype("float16"))


def draw_pairs(texts: Iterable[list[str]], random: Random) -> list[Pair]:
    pairs = [pair for sentences in texts for pair in label_pairs(sentences, random)]
    random.shuffle(pairs)
    by_class = ([pair for pair in pairs if pair[2] == name] for name in RELATIONS)
    return [pair for same in by_class for pair in same[:_PAIRS_PER_CLASS]]


def label_pairs(sentences: Sequence[str], random: Random) -> Iterator[Pair]:
    """Label adjacent sentences by their connective, and remove it 75% of the time.

    A pair without one is "EntRel" if the later sentence opens with a pronoun or with
    a word of the earlier one. Sentences that are far apart are "NoRel".
    """
    library = Library([], "en")
    sentences = [s for s in sentences if any(map(str.isalpha, s))]
    for index, (earlier, later) in enumerate(pairwise(sentences)):
        opening = later.lower().split()[:3]
        if found := _split_connective(library, later):
            relation, rest = found
            yield earlier, later if random.random() < 0.25 else rest, relation
            continue
        is_repeated = content_words(opening) & content_words([earlier])
        if is_repeated or opening[0] in ENGLISH.pronouns.openers:
            yield earlier, later, "EntRel"
        if index >= _FAR:
            yield random.choice(sentences[: index - _FAR + 1]), later, "NoRel"


def _split_connective(library: Library, sentence: str) -> tuple[str, str] | None:
    """Return the relation that a connective marks, and the sentence without it."""
    if opening := library.split_connective(sentence):
        return _KINDS[opening[0]], opening[2]
    if early := _EARLY_CONNECTIVE.match(sentence):
        return _CONNECTIVES[early[2] or early[3]], early[1] + early[4]
    return None


def featurize(
    nlp: Language, pairs: Sequence[Pair]
) -> tuple[sparse.csr_array, list[int]]:
    """Return a sparse feature row and a label for each pair."""
    sentences = Sentences.from_docs([nlp.make_doc(s) for p in pairs for s in p[:2]])
    ids, buckets, values = discourse_roles.hash_words(sentences)
    rows = numpy.arange(len(pairs))
    bags = discourse_roles.find_stems(sentences).bags
    shared = discourse_roles.count_shared(bags, 2 * rows, 2 * rows + 1)
    columns = numpy.append(ids % 2 * N_BUCKETS + buckets, 2 * N_BUCKETS + shared)
    values = numpy.append(values, numpy.ones(len(rows)))
    features = sparse.csr_array(
        (values, (numpy.append(ids // 2, rows), columns)),
        shape=(len(rows), 2 * N_BUCKETS + MAX_SHARED + 1),
    )
    return features, [RELATIONS.index(relation) for _, _, relation in pairs]


def fit(features: sparse.csr_array, labels: list[int]) -> numpy.ndarray:
    model = LogisticRegression(
        C=0.1, fit_intercept=False, class_weight="balanced", max_iter=500
    )
    weights = model.fit(features, labels).coef_.T
    # Each pair has exactly one shared-word count feature, so these act as intercepts.
    weights[2 * N_BUCKETS :] += numpy.log(_PRIORS)
    return weights


if __name__ == "__main__":
    typer.run(main)
