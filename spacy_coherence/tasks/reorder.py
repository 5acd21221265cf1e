"""Find a better order for each text's sentences, as the `reorder` command does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial
from typing import TypedDict

from spacy.language import Language
from spacy.tokens import Doc

from ..documents.document import Document
from ..extensions import warning_name
from ..records import DocumentRecord
from ..runner.pipelines import scoring_pipe
from ..runner.scorer import Scorer, or_default
from ..safe_text import one_line
from ..splitting.prose import read_prose
from ..wording import count, excerpt, no_score, number

Move = TypedDict("Move", {"from": int, "to": int, "text": str})


@dataclass(kw_only=True)
class Reordered(DocumentRecord):
    coherence: float | None = None
    reordered_coherence: float | None = None
    gain: float | None = None
    order: list[int] = field(default_factory=list)
    moved: list[Move] = field(default_factory=list)
    reordered_text: str | None = None
    model: str | None = None
    warning: str | None = None

    def to_lines(self) -> Iterator[str]:
        name, before = one_line(self.title), number(self.coherence, 3)
        if self.error:
            yield f"{name}: error"
        elif self.warning:
            yield f"{name}: {no_score(self.warning)}"
        elif not self.moved:
            yield f"{name}: coherence {before}; no better order was found"
        else:
            after, gain = number(self.reordered_coherence, 3), number(self.gain, 3)
            moved = count(len(self.moved), "sentence")
            yield f"{name}: coherence {before} -> {after} (+{gain}), {moved} moved"
            for move in self.moved:
                text = excerpt(move["text"], 66)
                yield f"{move['from'] + 1:>4} -> {move['to'] + 1:<4} {text}"
            yield from ("", *str(self.reordered_text).strip().splitlines(), "")


def reorder_documents(
    texts: Iterable[object],
    scorer: Scorer | None = None,
    *,
    across_paragraphs: bool = False,
    n_process: int = 1,
) -> Iterator[Reordered]:
    """Find the order of each text's sentences that scores best.

    Args:
        texts: Strings, or the Documents that `read` yields.
        scorer: The model to use. By default, the default English one.
        across_paragraphs: Let a sentence leave its paragraph.
        n_process: How many processes to use.

    Returns:
        A record for each text, with the fields of the `reorder` command.
    """
    describe = partial(_reorder, across_paragraphs)
    done = or_default(scorer).run(texts, describe, Reordered(), n_process)
    return (record for _, record in done)


def _reorder(across: bool, nlp: Language, doc: Doc, document: Document) -> Reordered:
    pipe = scoring_pipe(nlp)
    order = pipe.best_order(doc, keep_paragraphs=not across)
    before, after = pipe.score_orders(doc, [sorted(order), order])
    text, words = doc.text, _find_words(doc)
    return Reordered(
        coherence=before,
        reordered_coherence=after,
        gain=None if before is None or after is None else max(0.0, after - before),
        order=order,
        moved=[
            {"from": order[place], "to": place, "text": text[words[order[place]]]}
            for place in _moved_places(order)
        ],
        reordered_text=rearrange(doc, order),
        model=pipe.model_name,
        warning=doc._.get(warning_name(pipe.extension)),
    )


def _moved_places(order: list[int]) -> list[int]:
    """Find the new positions of moved sentences, but not of those merely shifted."""
    changes = SequenceMatcher(None, sorted(order), order, autojunk=False).get_opcodes()
    return [i for tag, _, _, a, b in changes if tag != "equal" for i in range(a, b)]


def _find_words(doc: Doc) -> list[slice]:
    words = [slice(span.start_char, span.start_char) for span in doc.sents]
    prose = read_prose([doc], keep_citations=True)
    firsts = prose.rows[prose.starts].tolist()
    lasts = prose.rows[prose.lengths.cumsum() - 1].tolist()
    for index, first, last in zip(prose.numbers.tolist(), firsts, lasts, strict=True):
        words[index] = slice(doc[first].idx, doc[last].idx + len(doc[last]))
    return words


def rearrange(doc: Doc, order: list[int]) -> str:
    """Return the text with its sentences in this order, and its layout unchanged."""
    whole, words, texts = doc.text, _find_words(doc), []
    for place, (span, old) in enumerate(zip(doc.sents, words, strict=True)):
        after = whole[old.stop : span.start_char + len(span.text_with_ws)]
        text = whole[span.start_char : old.start] + whole[words[order[place]]] + after
        # Sentences that had no space between them may need one now.
        has_new_end = order[place : place + 2] != [place, place + 1]
        needs_gap = not text[-1].isspace() and place + 1 < len(order) and has_new_end
        texts.append(text + " " * needs_gap)
    return "".join(texts)
