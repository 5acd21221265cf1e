"""`spacy-coherence reorder`"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial
from typing import Annotated

from spacy.language import Language
from spacy.tokens import Doc
from typer import Option

from ..batch.pipelines import coherence_pipe
from ..batch.processing import Record
from ..batch.scorer import Scorer
from ..extensions import warning_name
from ..report.wording import count, excerpt, no_score, number
from . import options
from .reading import Document, ReadOptions
from .running import Run, open_inputs
from .terminal import one_line
from .writing import View, choose_format, open_output, write_records

AcrossParagraphs = Annotated[
    bool,
    Option(
        "--across-paragraphs",
        help="Let sentences leave their paragraphs. Example: --across-paragraphs",
    ),
]

_BLANK: Record = {
    "coherence": None,
    "reordered_coherence": None,
    "gain": None,
    "order": [],
    "moved": [],
    "reordered_text": None,
    "model": None,
    "warning": None,
}


def reorder(
    paths: options.Paths = None,
    across_paragraphs: AcrossParagraphs = False,
    format: options.Format = None,
    output: options.Output = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    line_per_sentence: options.LinePerSentence = False,
    pipeline: options.Pipeline = None,
    method: options.Method = None,
    n_process: options.NProcess = 1,
) -> None:
    """Suggest the order of sentences that scores best. The input is not changed.

    Example: spacy-coherence reorder draft.txt
    """
    format = choose_format(format, output)
    documents = open_inputs(
        paths, ReadOptions(text_column, input_format, encoding, id_column), output
    )
    scorer = Scorer(pipeline, method=method, line_per_sentence=line_per_sentence)
    run = Run(scorer, n_process)
    with open_output(output, format) as file:
        records = run.records(documents, partial(_describe, across_paragraphs), _BLANK)
        write_records(records, file, format, _VIEW)
        run.require_a_result()
    run.exit()


def _describe(
    across_paragraphs: bool, nlp: Language, doc: Doc, document: Document
) -> Record:
    pipe = coherence_pipe(nlp)
    assert pipe is not None
    order = pipe.best_order(doc, keep_paragraphs=not across_paragraphs)
    before, after = pipe.score_orders(doc, [sorted(order), order])
    texts = [sentence.text_with_ws for sentence in doc.sents]
    return {
        "coherence": before,
        "reordered_coherence": after,
        "gain": None if before is None or after is None else max(0.0, after - before),
        "order": order,
        "moved": [
            {"from": order[place], "to": place, "text": texts[order[place]].strip()}
            for place in _moved_places(order)
        ],
        "reordered_text": _rearrange(texts, order),
        "model": pipe.model_name,
        "warning": doc._.get(warning_name(pipe.extension)),
    }


def _moved_places(order: list[int]) -> list[int]:
    """The sentences that moved, as against those that were only pushed along."""
    matcher = SequenceMatcher(None, sorted(order), order, autojunk=False)
    changes = [code for code in matcher.get_opcodes() if code[0] != "equal"]
    return [place for *_, start, stop in changes for place in range(start, stop)]


def _rearrange(texts: list[str], order: list[int]) -> str:
    """The whitespace stays where it was, and so the paragraphs do."""
    pieces = []
    for place, (own, index) in enumerate(zip(texts, order, strict=True)):
        start, end = len(own) - len(own.lstrip()), len(own.rstrip())
        piece = (
            own if index == place else own[:start] + texts[index].strip() + own[end:]
        )
        # Sentences that touched may do so no longer.
        has_new_end = order[place : place + 2] != [place, place + 1]
        needs_gap = end == len(own) and place + 1 < len(order) and has_new_end
        pieces.append(piece + " " * needs_gap)
    return "".join(pieces)


def _lines(record: Record) -> Iterator[str]:
    name, before = one_line(record["id"]), number(record["coherence"], 3)
    if record["error"]:
        yield f"{name}: error"
    elif record["warning"]:
        yield f"{name}: {no_score(record['warning'])}"
    elif not record["moved"]:
        yield f"{name}: coherence {before}; no better order was found"
    else:
        after, gain = record["reordered_coherence"], record["gain"]
        moved = count(len(record["moved"]), "sentence")
        yield f"{name}: coherence {before} -> {after:.3f} (+{gain:.3f}), {moved} moved"
        for move in record["moved"]:
            text = excerpt(move["text"], 66)
            yield f"{move['from'] + 1:>4} -> {move['to'] + 1:<4} {text}"
        yield from ("", *record["reordered_text"].strip().splitlines(), "")


_VIEW = View(_lines, lambda record: [record])
