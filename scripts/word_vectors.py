"""Vectors for a corpus's words, from the input embeddings of a BERT-like model."""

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
from spacy_coherence.models.linked.lexicon import count_words


def main(model: str, corpus: Path, output: Path, n_words: int = 50_000) -> None:
    nlp = spacy.blank("en")
    counts: Counter[str] = Counter()
    for docs in small_batches(DocBin().from_disk(corpus).get_docs(nlp.vocab)):
        count_words(Sentences.from_docs(docs).words, counts)
    words = [word for word, _ in counts.most_common(n_words) if word.strip()]
    weights = load_file(hf_hub_download(model, "model.safetensors"))
    pieces = weights["embeddings.word_embeddings.weight"]
    tokenizer = BertWordPieceTokenizer(hf_hub_download(model, "vocab.txt"))
    encodings = tokenizer.encode_batch(words, add_special_tokens=False)
    known = {
        w: pieces[e.ids].mean(axis=0)
        for w, e in zip(words, encodings, strict=True)
        if e.ids
    }
    # A new pipeline, so that the rest of the corpus's words are not saved.
    nlp = spacy.blank("en")
    keys = [nlp.vocab.strings.add(word) for word in known]
    data = numpy.stack(list(known.values()))
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=data, keys=keys)
    nlp.to_disk(output)


if __name__ == "__main__":
    typer.run(main)
