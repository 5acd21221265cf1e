"""Gather the default model's unlabelled texts, and make its untrained pipeline."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import fix_random_seed

from spacy_coherence.models.pretrained import build_pretrained_v1
from spacy_coherence.runner.pipelines import scoring_pipe
from spacy_coherence.training.passages.drawing import draw_passages

from ..contextual.common import read_library
from ..marks.rows import read_labelled, to_docs
from ..splitter import load_splitter
from ..treebank import gold_doc, read_treebank
from .texts import is_for_subjects

MODEL = {
    "@architectures": "spacy_coherence.LinkedWindow.v1",
    "width": 64,
    "depth": 2,
    "hidden_width": 96,
    "n_learned_words": 3000,
}
_N_PASSAGES, _SENTENCES_A_DOC = 30_000, 12
# Training draws its own shuffles and strays, so these are mostly other damage.
_DAMAGES = {"garble_sentence": 30, "run_on": 50, "split_off_fragment": 15}
_DAMAGES |= {"add_slips": 25, "cut_off": 25, "repeat_sentence": 30, "shuffle": 1}
_DAMAGES |= dict.fromkeys(["pick_sentences", "skip_sentences", "swap_name"], 0)
_DAMAGES |= dict.fromkeys(["move_sentence", "move_paragraph", "add_close_stray"], 0)
# The labelled texts are few but closest to users', so they are repeated when the
# subject vectors are fitted.
_TYPED = ("answers", "written_answers", "written_essays", "written_learners")
_TYPED_TIMES, _BRIEF_TIMES = 4, 16


def main(data: Path, prose: Path, output: Path, seed: int = 0) -> None:
    """Write the first stage's corpus, and the pipeline that it starts from.

    prose: The train folder that `contextual-prepare` wrote.
    """
    fix_random_seed(seed)
    nlp = load_splitter()
    corpus = shutil.copytree(prose, output / "corpus", dirs_exist_ok=True)
    tagged = list(_tagged(nlp.vocab, data / "treebanks" / "en_ewt-train.conllu.gz"))
    DocBin(["SENT_START", "TAG"], docs=tagged).to_disk(corpus / "treebank.spacy")
    drawn = islice(draw_passages(read_library(prose), seed, _DAMAGES), _N_PASSAGES)
    passages = (passage.to_doc(nlp) for passage in drawn)
    DocBin(["SENT_START"], True, passages).to_disk(corpus / "planted.spacy")

    start = spacy.blank("en")
    start.add_pipe("coherence", config={"model": MODEL})
    encoder = scoring_pipe(start).model.get_ref("encoder")
    # Raters and the indices read the shipped word vectors, so they never change.
    shipped = build_pretrained_v1().get_ref("encoder").get_ref("embed")
    encoder.get_ref("embed").attrs["lexicon"] = shipped.attrs["lexicon"]
    tags = {token.tag_ for doc in tagged for token in doc}
    encoder.get_ref("tags").attrs["labels"] = sorted(tags - {""})
    start.initialize(lambda: (Example(doc, doc) for doc in _texts(nlp, data, prose)))
    start.to_disk(output / "start")


def _tagged(vocab: Vocab, treebank: Path) -> Iterator[Doc]:
    for sentences in minibatch(read_treebank(treebank), _SENTENCES_A_DOC):
        docs = [gold_doc(vocab, sentence) for sentence in sentences]
        yield Doc.from_docs(docs)


def _texts(nlp: Language, data: Path, prose: Path) -> Iterator[Doc]:
    for file in sorted(prose.iterdir()):
        yield from DocBin().from_disk(file).get_docs(nlp.vocab)
    for kind in _TYPED:
        yield from list(to_docs(nlp, read_labelled(data, "train")[kind])) * _TYPED_TIMES
    brief = filter(is_for_subjects, read_labelled(data, "train")["brief"])
    yield from list(to_docs(nlp, brief)) * _BRIEF_TIMES


if __name__ == "__main__":
    typer.run(main)
