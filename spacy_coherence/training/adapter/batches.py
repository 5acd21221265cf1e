"""Compute the adapter's loss and gradients in torch, on passages and labelled texts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import torch
from thinc.api import torch2xp, xp2torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as logistic_loss
from torch.nn.functional import cross_entropy, softplus

from ...faults import Fault, columns_of
from ...models.contextual.adapter import Adapter
from ...models.contextual.heads import MarkLogits, PlantedLogits
from ...models.contextual.network import Network
from ...models.contextual.source import Encoder
from ...models.contextual.windows import CONTEXT_LIMIT, WindowPlan, WindowText
from ..labels import FAIR, RULED_OUT, Target
from ..passages.passage import Passage
from .lessons import Lesson

# A few encoder dimensions dwarf the rest, so each is scaled to this standard deviation.
_SPREAD = 0.35
# The weights of the planted head's other losses. Its fault loss has weight 1.
_SOUND, _RANKING, _OPENS, _BEFORE, _NEXT = 0.5, 0.5, 0.2, 0.5, 0.3
_UNKNOWN = -100
# The loss weights of a rating and of a related sentence. A sentence's fault has 1.
_RATING, _RELATED = 1.5, 0.4
# The marks head learns only these planted faults, which any reader would notice.
_PLAIN_DAMAGE = (Fault.CUT_OFF, Fault.STRAY, Fault.REPEAT)
_PLANTED_WEIGHT = 0.5


def measure(adapter: Adapter, passages: Sequence[Passage]) -> None:
    """Set a new adapter's `centre`, `scale` and `peaks` from some typical passages."""
    learned, peaks = adapter.learned, {}

    def note(name: str, inputs: Tensor) -> None:
        peaks[name] = inputs.abs().amax(dim=0).float().cpu().numpy().astype("float16")

    texts = [_passage_window(adapter, passage) for passage in passages]
    rows = torch.cat(_read_views(adapter, texts, watch=note)).cpu().numpy()
    spreads = rows.std(axis=0)
    learned.centre, learned.peaks = rows.mean(axis=0), peaks
    learned.scale = _SPREAD / spreads.clip(min=spreads.mean() / 4 + 1e-6)


def backprop_batch(
    adapter: Adapter, passages: Sequence[Passage], lessons: Sequence[Lesson]
) -> float:
    """Add the gradients of the mean loss over the batch's sentences, and return it."""
    scorer, learned = adapter.scorer, adapter.learned
    planned = [
        list(adapter.plan(adapter.tokenize(lesson.texts), lesson.prompt))
        for lesson in lessons
    ]
    texts = [_passage_window(adapter, passage) for passage in passages]
    texts += [text for windows in planned for _, text in windows]
    params = {
        name: xp2torch(scorer.get_param(name), requires_grad=True)
        for name in learned.names
    }
    views = _read_views(adapter, texts, params=params)
    centre, scale = map(views[0].new_tensor, (learned.centre, learned.scale))
    rows = [(view - centre) * scale for view in views]

    n_planted, losses = sum(len(passage.lines) for passage in passages), []
    if passages:
        outputs = (row @ params["W"] + params["b"] for row in rows[: len(passages)])
        logits = list(map(PlantedLogits, outputs))
        mean = _passage_loss(logits, passages, columns_of(learned.labels))
        losses.append(n_planted * mean)
    if learned.mark_labels:
        outputs = (row @ params["marks.W"] + params["marks.b"] for row in rows)
        marked = map(MarkLogits, outputs)
        columns = columns_of(learned.mark_labels)
        losses += [_damage_loss(passage, next(marked), columns) for passage in passages]
        for lesson, windows in zip(lessons, planned, strict=True):
            read = [(plan, next(marked)) for plan, _ in windows]
            losses.append(_lesson_loss(lesson, read, columns))
    n_sentences = n_planted + sum(len(lesson.texts) for lesson in lessons)
    loss = torch.stack(losses).sum() / n_sentences
    loss.backward()
    for name, param in params.items():
        if param.grad is not None:
            scorer.inc_grad(name, torch2xp(param.grad))
    return loss.item()


def _passage_window(adapter: Adapter, passage: Passage) -> WindowText:
    pieces, n_pieces = adapter.tokenize(passage.texts), adapter.learned.sizes.n_pieces
    if sum(map(len, pieces)) > n_pieces:
        pieces = list(map(CONTEXT_LIMIT.shorten, pieces))
    return WindowText(tuple(pieces), separates=bool(n_pieces))


def _read_views(
    adapter: Adapter, texts: Sequence[WindowText], **settings: Any
) -> list[Tensor]:
    """Encode windows into a vector per sentence. `settings` go to the `Network`."""
    network = _load_network(adapter.encoder, adapter.learned.n_layers, adapter.device)
    windows = list(map(adapter.tokenizer.lay_out, texts))
    encoded = replace(network, **settings)([window.ids for window in windows])
    return [
        (states.new_tensor(window.pooling) @ states).view(len(window.spans), -1)
        for window, states in zip(windows, encoded, strict=True)
    ]


@lru_cache(maxsize=1)
def _load_network(encoder: Encoder, n_layers: int, device: str) -> Network:
    # Older versions of torch can't report the CPU's capabilities.
    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    has_bfloat16 = features.get("amx_bf16") or features.get("avx512_bf16")
    dtype = torch.bfloat16 if device == "cpu" and has_bfloat16 else torch.float32
    return Network(encoder, n_layers, device, {}, dtype)


def _lesson_loss(
    lesson: Lesson,
    windows: Sequence[tuple[WindowPlan, MarkLogits]],
    columns: Sequence[Fault],
) -> Tensor:
    """Sum the marks head's loss over a lesson. `columns` lists the head's faults."""
    votes = torch.cat([marks.rating[plan.judged] for plan, marks in windows])
    total = 0 * votes.sum()
    if lesson.rating is not None:
        total = _RATING * (votes.mean() - (lesson.rating - FAIR)) ** 2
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


def _damage_loss(
    passage: Passage, logits: MarkLogits, columns: Sequence[Fault]
) -> Tensor:
    known = {
        row: Target(line.fault)
        for row, line in enumerate(passage.lines)
        # Skip a sound passage's first sentence, which may have lost its context.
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
    for row, target in enumerate(targets):
        if target.severity == RULED_OUT:
            excluded[row, columns.index(target.fault)] = 1
        else:
            wanted[row, 0] = 1 - target.probability
            wanted[row, columns.index(target.fault)] = target.probability
    odds = logits.log_softmax(dim=1)
    allowed = odds.masked_fill(excluded > 0, -torch.inf).logsumexp(dim=1)
    return -(wanted * odds).sum() - allowed.sum()


def _passage_loss(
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
        + _SOUND * logistic_loss(sound, is_sound)
        + _RANKING * _mean(softplus(sound - sound[:, None])[beats])
        + _OPENS * logistic_loss(opens, is_first)
        + _mean(torch.cat(orders))
    )


def _order_loss(outputs: PlantedLogits, passage: Passage) -> Tensor:
    placed = [i for i, line in enumerate(passage.lines) if line.place is not None]
    places = outputs.sound.new_tensor([passage.lines[i].place for i in placed])
    steps = places - places[:, None]
    if (steps.diagonal(1) > 0).all():
        return places[:0]
    before, next = outputs.before[placed][:, placed], outputs.next[placed][:, placed]
    is_next = (steps == 1).to(next.dtype)
    to_next = logistic_loss(next, is_next, reduction="none")
    to_next = to_next.masked_fill(steps == 0, 0).sum(dim=1) / 2
    to_rest = softplus(-before * steps.sign()).masked_fill(steps == 0, 0).sum(dim=1)
    return _NEXT * to_next + _BEFORE * to_rest / (len(placed) - 1)


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(1, len(values))
