"""Read a gzipped CoNLL-U treebank into Docs."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import conllu
import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

# A sentence's text, with the whitespace that comes before it.
Piece = tuple[str, str]


def read_treebank(path: Path) -> list[conllu.TokenList]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(conllu.parse_incr(file, field_parsers={"feats": _as_written}))


def _as_written(line: list[str], column: int) -> str:
    return line[column]


def gold_doc(vocab: Vocab, sentence: conllu.TokenList) -> Doc:
    """Make a Doc of one sentence, with its gold tokens, tags, morphology and parse."""
    # Words that are written as one, such as "ca" and "n't", have no space between.
    spaces: dict[int, bool] = {}
    for token in sentence:
        has_space = (token["misc"] or {}).get("SpaceAfter") != "No"
        if isinstance(token["id"], int):
            spaces.setdefault(token["id"], has_space)
        elif token["id"][1] == "-":
            first, _, last = token["id"]
            spaces.update(dict.fromkeys(range(first, last), False) | {last: has_space})
    words = [token for token in sentence if isinstance(token["id"], int)]
    return Doc(
        vocab,
        words=[word["form"] for word in words],
        spaces=[spaces[word["id"]] for word in words],
        tags=[word["xpos"] or "" for word in words],
        morphs=[word["feats"] for word in words],
        heads=[(word["head"] or word["id"]) - 1 for word in words],
        deps=[word["deprel"] for word in words],
    )


def documents(treebank: Iterable[conllu.TokenList]) -> Iterator[list[Piece]]:
    """Yield the treebank's documents, with a blank line between paragraphs."""
    pieces: list[Piece] = []
    for sentence in treebank:
        comments = sentence.metadata
        if pieces and any(key.startswith("newdoc") for key in comments):
            yield pieces
            pieces = []
        opens_paragraph = any(key.startswith("newpar") for key in comments)
        pieces.append(("\n\n" if opens_paragraph else " ", comments["text"]))
    yield pieces


def segmented_doc(nlp: Language, pieces: list[Piece]) -> Doc:
    """Join the pieces into a Doc with the pipeline's tokens and gold boundaries."""
    text, offsets = "", []
    for separator, sentence in pieces:
        text += separator if text else ""
        offsets.append(len(text))
        text += sentence
    doc = nlp.make_doc(text)
    marks = numpy.where(numpy.isin(doc.to_array("IDX"), offsets), 1, -1)
    return doc.from_array(["SENT_START"], marks.astype("uint64"))
