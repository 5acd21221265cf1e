"""The adapter's losses, on labelled texts and on passages with planted faults."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    softplus,
)

from ...faults import Fault
from ...models.contextual.heads import MarkLogits, PlantedLogits
from ...models.contextual.windows import Plan
from ..labels import DOUBTFUL, RULED_OUT, Target
from ..passages.passage import Passage
from .lessons import Lesson

# How much each of the planted head's losses counts, beside that of the faults.
_SOUND, _RANKING, _OPENS, _BEFORE, _NEXT = 0.5, 0.5, 0.2, 0.5, 0.3
_UNKNOWN = -100
# The target probability of a fault on which editors would differ.
_DOUBTFUL_SHARE = 0.8
# The loss weights of a rating and of a related sentence. A sentence's fault has 1.
_RATING, _RELATED = 1.5, 0.4
_FAIR = 3.0
# Any reader would mark these where they are planted. Other damage may not show.
_PLAIN_DAMAGE = (Fault.CUT_OFF, Fault.STRAY, Fault.REPEAT)
_PLANTED_WEIGHT = 0.5


def lesson_loss(
    lesson: Lesson, windows: Sequence[tuple[Plan, MarkLogits]], columns: Sequence[Fault]
) -> Tensor:
    """Sum the marks head's loss over a lesson. `columns` lists the head's faults."""
    votes = torch.cat([marks.rating[plan.judged] for plan, marks in windows])
    total = 0 * votes.sum()
    if lesson.rating is not None:
        total = _RATING * (votes.mean() - (lesson.rating - _FAIR)) ** 2
    if not lesson.targets:
        return total
    for plan, logits in windows:
        targets = lesson.targets[plan.start : plan.stop]
        total = total + _fault_loss(logits.faults[plan.judged], targets, columns)
        places = plan.places
        for row, target in enumerate(targets, len(places) - len(targets)):
            if target.related in places:
                odds = logits.related[row, :row].log_softmax(0)
                total = total - _RELATED * odds[places.index(target.related)]
    return total


def damage_loss(
    passage: Passage, logits: MarkLogits, columns: Sequence[Fault]
) -> Tensor:
    """Sum the marks head's loss over a passage's lines whose labels are certain."""
    known = {
        row: Target(line.fault)
        for row, line in enumerate(passage.lines)
        # A passage may start anywhere in its text.
        if line.fault in _PLAIN_DAMAGE or (passage.is_sound and row > 0)
        if line.fault is not None
    }
    faults = logits.faults[list(known)]
    return _PLANTED_WEIGHT * _fault_loss(faults, list(known.values()), columns)


def _fault_loss(
    logits: Tensor, targets: Sequence[Target], columns: Sequence[Fault]
) -> Tensor:
    """Compute cross-entropy where a label may be doubtful or only rule a fault out."""
    wanted, excluded = torch.zeros(2, *logits.shape, device=logits.device)
    for row, (fault, severity, _) in enumerate(targets):
        if severity == RULED_OUT:
            excluded[row, columns.index(fault)] = 1
        else:
            share = _DOUBTFUL_SHARE if severity == DOUBTFUL else 1
            wanted[row, 0] = 1 - share
            wanted[row, columns.index(fault)] = share
    odds = logits.log_softmax(dim=1)
    allowed = odds.masked_fill(excluded > 0, -torch.inf).logsumexp(dim=1)
    return -(wanted * odds).sum() - allowed.sum()


def passage_loss(
    outputs: Sequence[PlantedLogits],
    passages: Sequence[Passage],
    columns: Sequence[Fault],
) -> Tensor:
    """Compute the planted head's loss. `columns` lists the faults that it predicts."""
    lines = [line for passage in passages for line in passage.lines]
    logits = torch.cat([output.faults for output in outputs])
    known: dict[Fault | None, int] = {f: column for column, f in enumerate(columns)}
    faults = [known.get(line.fault, _UNKNOWN) for line in lines]
    sound = torch.stack([output.sound for output in outputs])
    is_sound = sound.new_tensor([passage.is_sound for passage in passages])
    origins = sound.new_tensor([p.origin for p in passages], dtype=torch.long)
    # A sound passage should outscore its damaged copy, which differs in nothing else.
    beats = (origins[:, None] == origins) & (is_sound[:, None] > is_sound)
    opens = torch.cat([output.opens for output in outputs])
    is_first = opens.new_tensor([line.place == 0 for line in lines])
    orders = [_order_loss(*pair) for pair in zip(outputs, passages, strict=True)]
    return (
        cross_entropy(logits, logits.new_tensor(faults, dtype=torch.long))
        + _SOUND * binary_cross_entropy_with_logits(sound, is_sound)
        + _RANKING * _mean(softplus(sound - sound[:, None])[beats])
        + _OPENS * binary_cross_entropy_with_logits(opens, is_first)
        + _mean(torch.cat(orders))
    )


def _order_loss(outputs: PlantedLogits, passage: Passage) -> Tensor:
    """Compute an ordering loss per sentence, only if the passage is out of order."""
    placed = [i for i, line in enumerate(passage.lines) if line.place is not None]
    places = outputs.sound.new_tensor([passage.lines[i].place for i in placed])
    steps = places - places[:, None]
    if (steps.diagonal(1) > 0).all():
        return places[:0]
    before, next = outputs.before[placed][:, placed], outputs.next[placed][:, placed]
    is_next = (steps == 1).to(next.dtype)
    to_next = binary_cross_entropy_with_logits(next, is_next, reduction="none")
    to_next = to_next.masked_fill(steps == 0, 0).sum(dim=1) / 2
    to_rest = softplus(-before * steps.sign()).masked_fill(steps == 0, 0).sum(dim=1)
    return _NEXT * to_next + _BEFORE * to_rest / (len(placed) - 1)


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(1, len(values))
