"""Find a text's notes, key sentences and main point, with a `Judge` for each kind."""

import zlib
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy
import srsly

from ...arrays.ragged import Bools, Floats, Ints, pieces, run_lengths, run_positions
from ...arrays.sentences import Sentences
from ...errors import InputError
from ...extensions import CONTEXT
from ...faults import NOTES
from ...lang.spelling import plain
from ...layout import SentenceLayout
from ..interface import CoherenceModel, reads_context, settings_of
from ..judge import Judge, take_layout
from .features import Shape
from .outline import Outline, Verdict

KEY, MAIN, BREAK = "key sentence", "main point", "break"
OF_PARAGRAPHS = ("stray_paragraph", "unparagraphed")
OF_TEXTS = ("off_prompt", "no_focus", "circles", "no_ending")
# A longer text is read in stretches of about so many sentences, to keep time linear.
_STRETCH = 200
# The fewest sentences in a paragraph that a suggested break makes.
_SHORTEST = 2
_MAX_PACKED_BYTES = 10**6


@lru_cache(maxsize=8)
def unpack_judges(packed: str) -> dict[str, Judge]:
    """Deserialize the judges from the string that scripts/notes/packing.py made."""
    try:
        data = zlib.decompressobj().decompress(b64decode(packed), _MAX_PACKED_BYTES)
        judges = srsly.msgpack_loads(data)
        return {name: Judge(*fields) for name, fields in judges.items()}
    except (ValueError, TypeError, AttributeError, zlib.error) as error:
        raise InputError(
            "The stored notes are damaged. Score the text again."
        ) from error


def uses_context(model: CoherenceModel) -> bool:
    """Check whether a prompt changes the model's scores, or at least its notes."""
    packed = settings_of(model).notes
    has_note = bool(packed) and "off_prompt" in unpack_judges(packed)
    return reads_context(model) or has_note


def find_outline(
    packed: str,
    sentences: Sentences,
    layout: SentenceLayout,
    readings: Mapping[str, Floats],
) -> Outline:
    """Judge the sentences of one Doc, given their layout and the model's evidence."""
    judges, main = unpack_judges(packed), None
    notes: list[Verdict] = []
    keys: list[int] = []
    for first, shape in find_shapes(sentences, layout, readings):
        is_whole = len(shape.numbers) == len(sentences)
        looked_for = OF_PARAGRAPHS + OF_TEXTS if is_whole else OF_PARAGRAPHS
        kinds = [kind for kind in looked_for if kind in judges]
        found = _judge(judges, shape, kinds)
        notes += found.notes
        keys += found.key_sentences
        main = main if first else found.main_point
    return Outline(notes, keys, main, kinds=[kind for kind in NOTES if kind in kinds])


def find_shapes(
    sentences: Sentences, layout: SentenceLayout, readings: Mapping[str, Floats]
) -> Iterator[tuple[int, Shape]]:
    """Split a Doc's sentences into stretches, and yield (first index, `Shape`)."""
    prompt = sentences.docs[int(sentences.counts.argmax())].user_data.get(CONTEXT, [])
    opens = run_positions(run_lengths(layout.opens_block)) % _STRETCH == 0
    layout = replace(layout, opens_block=opens)
    size = len(opens) / numpy.ceil(len(opens) / _STRETCH)
    for _, part in pieces(run_lengths(opens), int(numpy.ceil(size))):
        wanted = numpy.arange(part.start, part.stop)
        evidence = {name: values[part] for name, values in readings.items()}
        stretch = sentences.take(wanted), take_layout(layout, wanted)
        yield part.start, Shape(*stretch, prompt, evidence)


def place_splits(sentences: Sentences, splits: Ints) -> list[tuple[int, int]]:
    """Convert `Evidence.splits` to `Outline.splits`, dropping any inside a token."""
    sizes = sentences.words.map(lambda word: len(plain(word)))
    before, ids = sizes.cumsum() - sizes, sentences.sentence_ids
    before -= before[sentences.is_first][ids]
    is_split = (before > 0) & (before == splits[ids])
    offsets = sentences.attrs("IDX")[0].astype(int) - sentences.chars[ids, 0]
    found = sentences.numbers[ids[is_split]].tolist(), offsets[is_split].tolist()
    return list(zip(*found, strict=True))


def can_have(kind: str, shape: Shape) -> Bools:
    """Return whether this kind of note can apply to each paragraph, or to the text."""
    is_paragraph = ~shape.layout.is_item[shape.starts]
    if kind == "stray_paragraph":
        # Of two paragraphs, neither is the odd one out.
        return is_paragraph & (len(shape.sizes) > 2)
    if kind == "unparagraphed":
        return is_paragraph & (shape.sizes >= 2 * _SHORTEST)
    return numpy.array([shape.has_prompt or kind != "off_prompt"])


def _judge(judges: Mapping[str, Judge], shape: Shape, kinds: Sequence[str]) -> Outline:
    """Find a stretch's notes of these kinds, its key sentences and its main point."""
    by_sentence, by_paragraph = shape.of_sentences(), shape.of_paragraphs()
    chances = {
        name: judges[name].chances(by_sentence)[:, 1]
        for name in judges.keys() & {KEY, MAIN, BREAK}
    }
    blocks = list(map(range, shape.starts, shape.starts + shape.sizes))
    by_text, numbers, notes = shape.of_text(by_paragraph), shape.numbers, []
    for kind in kinds:
        judge = judges[kind]
        sound = judge.chances(by_text if kind in OF_TEXTS else by_paragraph)[:, 0]
        is_weak = can_have(kind, shape) & (sound < judge.weak_below)
        for row in numpy.flatnonzero(is_weak):
            span = range(len(numbers)) if kind in OF_TEXTS else blocks[row]
            start = blocks[-1].start if kind == "no_ending" else span.start
            marked = shape.repeated_point() if kind == "circles" else []
            if kind == "unparagraphed":
                marked = _breaks(chances[BREAK], span)
            score, bounds = float(sound[row]), (numbers[start], numbers[span[-1]] + 1)
            is_sure, marked = score < judge.sure_below, [numbers[i] for i in marked]
            notes.append(Verdict(kind, *bounds, 1 - score, is_sure, marked))
    keys = [numbers[b[chances[KEY][b].argmax()]] for b in blocks if KEY in chances]
    has_focus = MAIN in chances and all(note.kind != "no_focus" for note in notes)
    if not has_focus or 1 - chances[MAIN].max() >= judges[MAIN].weak_below:
        return Outline(notes, keys)
    main = int(chances[MAIN].argmax())
    # The main point is also the key sentence of its paragraph.
    keys[shape.owners[main]] = numbers[main]
    return Outline(notes, keys, numbers[main])


def _breaks(chances: Floats, block: range) -> list[int]:
    """Choose the likeliest paragraph break, and any others above probability 0.5."""
    chosen: list[int] = []
    for index in sorted(block, key=lambda index: -chances[index]):
        bounds = (block.start, block.stop, *chosen)
        has_room = all(abs(index - bound) >= _SHORTEST for bound in bounds)
        if has_room and (not chosen or chances[index] > 0.5):
            chosen.append(index)
    return sorted(chosen)
