"""Word vectors from the input embeddings of a BERT-like model, commonest first."""

from collections import Counter
from pathlib import Path

import numpy
import spacy
import typer
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from spacy.tokens import DocBin
from spacy.vectors import Vectors
from tokenizers import BertWordPieceTokenizer

from spacy_coherence.arrays.sentences import Sentences, small_batches
from spacy_coherence.models.lexicon import count_words

N_CORPUS_WORDS = 50_000


def main(model: str, output: Path, corpus: Path | None = None) -> None:
    """For the words of a .spacy corpus, or else for the model's own whole words."""
    piece_list = hf_hub_download(model, "vocab.txt")
    if corpus is None:
        pieces = Path(piece_list).read_text("utf-8").split()
        words = [piece for piece in pieces if piece.isascii() and piece.isalpha()]
    else:
        words = commonest_words(corpus)
    weights = load_file(hf_hub_download(model, "model.safetensors"))
    table = weights["embeddings.word_embeddings.weight"]
    tokenizer = BertWordPieceTokenizer(piece_list)
    encodings = tokenizer.encode_batch(words, add_special_tokens=False)
    vectors = {
        word: table[encoding.ids].mean(axis=0)
        for word, encoding in zip(words, encodings, strict=True)
        if encoding.ids
    }
    nlp = spacy.blank("en")
    keys = [nlp.vocab.strings.add(word) for word in vectors]
    data = numpy.stack(list(vectors.values()))
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=data, keys=keys)
    nlp.to_disk(output)


def commonest_words(corpus: Path) -> list[str]:
    docs = DocBin().from_disk(corpus).get_docs(spacy.blank("en").vocab)
    counts: Counter[str] = Counter()
    for batch in small_batches(docs):
        count_words(Sentences.from_docs(batch).words, counts)
    return [word for word, _ in counts.most_common(N_CORPUS_WORDS) if word.strip()]


if __name__ == "__main__":
    typer.run(main)
