"""Read labelled texts as training examples, and augment them on each pass."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from ...arrays.sentences import Sentences
from ...arrays.texts import sentence_texts
from ...extensions import CONTEXT
from .. import planting
from ..labels import Target, read_labels, sentence_targets
from ..planting import Edit, without_stop

# How often a text is read without its prompt, in lower case, or without its last stop.
_NO_PROMPT, _LOWER_CASED, _UNSTOPPED = 0.2, 0.04, 0.06
# How often a text is truncated: at a sentence's end, without its stop, or mid-sentence.
_SHORTENED, _CUT_OFF = 0.045, 0.06
# How often a good text is shuffled, and the rating that it then gets.
_SHUFFLED, _SHUFFLE_RATING = 0.08, 1.5
# How often a sentence is copied, or repeats a few of its own words many times. These
# faults are rare in the labelled texts, but generated text may have them.
_COPIED, _LOOPED = 0.04, 0.015
# How often a sentence from another text is inserted, and how often it then comes first.
_STRAYED, _AT_THE_START = 0.08, 0.35
_GOOD, _FEW_SENTENCES = 4, 5


class Lesson(NamedTuple):
    """A labelled text to train on. `targets` and `rating` are None if unknown."""

    texts: list[str]
    prompt: list[str]
    targets: list[Target] | None
    rating: float | None


def read_lessons(sentences: Sentences) -> Iterator[Lesson]:
    """Yield a lesson for each Doc that has labels."""
    texts = sentence_texts(sentences)
    for doc, rows in sentences.by_doc():
        if (labels := read_labels(doc)) and rows.stop - rows.start > 1:
            targets = sentence_targets(labels, sentences.chars[rows])
            prompt = list(doc.user_data.get(CONTEXT, ()))
            yield Lesson(texts[rows], prompt, targets, labels.get("label"))


def vary(lesson: Lesson, others: Sequence[Lesson], random: Random) -> Lesson:
    """Augment a lesson, keeping its labels true. Strays are taken from `others`."""
    if random.random() < _NO_PROMPT:
        lesson = lesson._replace(prompt=[])
    if random.random() < _LOWER_CASED:
        lesson = lesson._replace(texts=[text.lower() for text in lesson.texts])
    texts = lesson.texts
    is_good = (lesson.rating or 0) >= _GOOD and len(texts) >= _FEW_SENTENCES
    if is_good and random.random() < _SHUFFLED:
        shuffled = random.sample(texts, len(texts))
        return Lesson(shuffled, lesson.prompt, None, _SHUFFLE_RATING)
    if lesson.targets and (edit := _draw_edit(texts, others, random)):
        return _apply_edit(edit, lesson, lesson.targets)
    if lesson.targets and random.random() < _SHORTENED:
        size = random.randint(2, len(texts))
        if not texts[size - 1].endswith(":"):
            kept = [*texts[: size - 1], without_stop(texts[size - 1])]
            return Lesson(kept, lesson.prompt, lesson.targets[:size], None)
    if random.random() < _UNSTOPPED:
        return lesson._replace(texts=[*texts[:-1], without_stop(texts[-1])])
    return lesson


def _draw_edit(
    texts: list[str], others: Sequence[Lesson], random: Random
) -> Edit | None:
    if random.random() < _CUT_OFF:
        return planting.cut_off(texts, random.randrange(1, len(texts)), random)
    if random.random() < _COPIED:
        copy = planting.copy_sentence(texts, random)
        return copy and copy._replace(stop=len(texts))
    if others and random.random() < _STRAYED:
        stray = random.choice(random.choice(others).texts)
        return planting.add_stray(texts, stray, _AT_THE_START, random)
    return planting.loop_words(texts, random) if random.random() < _LOOPED else None


def _apply_edit(edit: Edit, lesson: Lesson, targets: list[Target]) -> Lesson:
    shift = len(edit.new) - (edit.stop - edit.start)
    later = [
        target._replace(related=target.related + shift)
        if target.related is not None and target.related >= edit.stop
        else target
        for target in targets[edit.stop :]
    ]
    new = [Target(edit.fault, related=edit.source)] * len(edit.new)
    texts = [*lesson.texts[: edit.start], *edit.new, *lesson.texts[edit.stop :]]
    return Lesson(texts, lesson.prompt, [*targets[: edit.start], *new, *later], None)
