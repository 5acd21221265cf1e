"""Run an adapter in torch on a batch of passages and lessons."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import torch
from thinc.api import torch2xp, xp2torch
from torch import Tensor

from ...faults import columns_of
from ...models.contextual.adapter import Adapter
from ...models.contextual.heads import MarkLogits, PlantedLogits
from ...models.contextual.network import Network
from ...models.contextual.pieces import WindowText
from ...models.contextual.source import Encoder
from ...models.contextual.windows import CONTEXT_LIMIT
from ..passages.passage import Passage
from .lessons import Lesson
from .losses import damage_loss, lesson_loss, passage_loss


def backprop_batch(
    adapter: Adapter, passages: Sequence[Passage], lessons: Sequence[Lesson]
) -> float:
    """Add the gradients of the mean loss over the batch's sentences, and return it."""
    scorer, learned = adapter.scorer, adapter.learned
    planned = [
        list(adapter.plan(adapter.tokenize(lesson.texts), lesson.prompt))
        for lesson in lessons
    ]
    texts = [passage_window(adapter, passage) for passage in passages]
    texts += [text for windows in planned for _, text in windows]
    params = {
        name: xp2torch(scorer.get_param(name), requires_grad=True)
        for name in learned.names
    }
    views = read_views(adapter, texts, params=params)
    centre, scale = map(views[0].new_tensor, (learned.centre, learned.scale))
    rows = [(view - centre) * scale for view in views]

    n_planted, losses = sum(len(passage.lines) for passage in passages), []
    if passages:
        outputs = (row @ params["W"] + params["b"] for row in rows[: len(passages)])
        logits = list(map(PlantedLogits.from_outputs, outputs))
        mean = passage_loss(logits, passages, columns_of(learned.labels))
        losses.append(n_planted * mean)
    if learned.mark_labels:
        outputs = (row @ params["marks.W"] + params["marks.b"] for row in rows)
        marked = map(MarkLogits.from_outputs, outputs)
        columns = columns_of(learned.mark_labels)
        losses += [damage_loss(passage, next(marked), columns) for passage in passages]
        for lesson, windows in zip(lessons, planned, strict=True):
            read = [(plan, next(marked)) for plan, _ in windows]
            losses.append(lesson_loss(lesson, read, columns))
    n_sentences = n_planted + sum(len(lesson.texts) for lesson in lessons)
    loss = torch.stack(losses).sum() / n_sentences
    loss.backward()
    for name, param in params.items():
        if param.grad is not None:
            scorer.inc_grad(name, torch2xp(param.grad))
    return loss.item()


def passage_window(adapter: Adapter, passage: Passage) -> WindowText:
    """Make one window of a passage, shortening its sentences if it is too long."""
    pieces, n_pieces = adapter.tokenize(passage.texts), adapter.learned.sizes.n_pieces
    if sum(map(len, pieces)) > n_pieces:
        pieces = list(map(CONTEXT_LIMIT.shorten, pieces))
    return WindowText(tuple(pieces), separates=bool(n_pieces))


def read_views(
    adapter: Adapter, texts: Sequence[WindowText], **settings: Any
) -> list[Tensor]:
    """Encode windows into a row of views per sentence. `settings` are a `Network`'s."""
    network = _load_network(adapter.encoder, adapter.learned.n_layers, adapter.device)
    windows = list(map(adapter.tokenizer.lay_out, texts))
    encoded = replace(network, **settings)([window.ids for window in windows])
    return [
        (states.new_tensor(window.pooling) @ states).view(len(window.spans), -1)
        for window, states in zip(windows, encoded, strict=True)
    ]


@lru_cache(maxsize=1)
def _load_network(encoder: Encoder, n_layers: int, device: str) -> Network:
    """Make the unadapted network, which multiplies in bfloat16 if the CPU can."""
    # Older versions of torch can't report the CPU's capabilities.
    features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    has_bfloat16 = features.get("amx_bf16") or features.get("avx512_bf16")
    dtype = torch.bfloat16 if device == "cpu" and has_bfloat16 else torch.float32
    return Network(encoder, n_layers, device, {}, dtype)
