"""Make the embedded senter's training files, from EWT and some prose."""

import random
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import spacy
import typer
from spacy.tokens import DocBin

from .prose_sentences import read_prose_sentences
from .sentence_ends import Lexis, hard_ends, hurried
from .treebank import Piece, documents, gold_doc, read_treebank, segmented_doc

TOKENIZER = {"@tokenizers": "spacy_coherence.PlainTokenizer.v2"}
SENTENCES_PER_DOC = 8
_HURRIED_SHARE = 0.6
# Each round draws new sentences, so that the network can't learn them by heart.
_ROUNDS = 4
_SPEECH_VERBS = [
    "said",
    "asked",
    "cried",
    "replied",
    "answered",
    "shouted",
    "whispered",
    "added",
]
_PRONOUNS = ["he", "she", "I", "they"]


def main(treebanks: Path, prose: Path, output: Path, seed: int = 0) -> None:
    random.seed(seed)
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": TOKENIZER}})
    output.mkdir(parents=True, exist_ok=True)
    for split in ("train", "dev"):
        treebank = read_treebank(treebanks / f"en_ewt-{split}.conllu.gz")
        texts = list(documents(treebank))
        if split == "train":
            tagged = [gold_doc(nlp.vocab, sentence) for sentence in treebank]
            edited = read_prose_sentences(prose / "train.jsonl.gz")
            texts = list(restyled(texts, edited, Lexis.from_docs(tagged)))
        segmented = [segmented_doc(nlp, pieces) for pieces in texts]
        DocBin(["SENT_START"], docs=segmented).to_disk(output / f"senter-{split}.spacy")


def restyled(
    texts: list[list[Piece]], prose: list[str], lexis: Lexis
) -> Iterator[list[Piece]]:
    """Yield the treebank's texts, and rewrites in the styles that it lacks."""
    tidy = [s for text in texts for _, s in text if re.fullmatch(r"[A-Z].*\w[.!?]", s)]
    for text in texts * _ROUNDS:
        for start in range(0, len(text), SENTENCES_PER_DOC):
            pieces = text[start : start + SENTENCES_PER_DOC]
            yield pieces
            sample = partial(random.sample, tidy, len(pieces))
            yield [(" ", _edited(s, lexis.names)) for s in sample()]
            yield [(" ", s) for s in hard_ends(sample(), lexis)]
            from_prose = random.sample(prose, len(pieces))
            yield [(" ", s) for s in hard_ends(from_prose, lexis, share=0.2)]
            if random.random() < _HURRIED_SHARE:
                mixed = random.sample(random.choice([tidy, prose]), len(pieces))
                yield hurried(hard_ends(mixed, lexis, share=0.15))
            restyle = random.choice([str.lower, str.lower, str.upper, _spaced, _bare])
            yield [(" ", restyle(s)) for s in random.sample(tidy, len(pieces) // 2 + 1)]


def _edited(sentence: str, names: list[str]) -> str:
    """Half the time, restyle a sentence like edited prose, as with quotes or asides."""
    name, verb = random.choice(names), random.choice(_SPEECH_VERBS)
    speaker = random.choice([name, random.choice(_PRONOUNS)])
    opener = speaker[0].upper() + speaker[1:]
    initials = " ".join(
        f"{random.choice(names)[0]}." for _ in range(random.randint(1, 2))
    )
    quote = random.choice('"""\'')
    spoken = re.sub(r"\.$", ",", sentence)
    styles = [
        f"{quote}{sentence}{quote}",
        f"{quote}{sentence}",
        f"{sentence}{quote}",
        f"{quote}{spoken}{quote} {speaker} {verb}.",
        f"{quote}{spoken}{quote} {verb} {name}.",
        f"{opener} {verb}{random.choice(',:')} {quote}{sentence}{quote}",
        f"{sentence[:-1]} ({name}, {random.randint(1900, 2020)}){sentence[-1]}",
        f"{sentence[:-1]}, {verb} {random.choice([name, 'to'])} {initials} "
        f"{random.choice(names)}.",
        f"({sentence})",
        f"{sentence[:-1]}{random.choice(['...', '…', '!', '?'])}",
    ]
    return random.choice(styles) if random.random() < 0.5 else sentence


def _spaced(sentence: str) -> str:
    return re.sub(r"([,.!?])(?= |$)", r" \1", sentence.lower())


def _bare(sentence: str) -> str:
    return re.sub(r"[,.!?](?= |$)", "", sentence.lower())


if __name__ == "__main__":
    typer.run(main)
