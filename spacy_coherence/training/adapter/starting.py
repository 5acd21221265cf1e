"""Make an adapter's starting weights."""

from collections.abc import Sequence

import numpy
import torch
from thinc.api import Model
from torch import Tensor

from ...arrays.ragged import Floats
from ...faults import LABELS, Fault, columns_of
from ...models.contextual.adapter import Adapter, AdapterSettings
from ...models.contextual.heads import LINK_COLUMNS, N_MARK_OUTPUTS, N_OUTPUTS, PLANTED
from ...models.contextual.pieces import N_VIEWS
from ...models.contextual.source import open_encoder
from ...models.contextual.windows import LONG_WINDOWS
from ..passages.passage import Passage
from .batches import passage_window, read_views

# A few dimensions of an encoder's vectors dwarf the rest, so the heads see each
# centred and scaled to this spread.
_SPREAD = 0.35
# The marks head starts with this share of the planted head's weights, and expects
# most sentences to be sound.
_INHERITED, _SOUND_BIAS = 0.5, 3.0
_MATRICES = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)


def start_adapter(
    scorer: Model, encoder_name: str, n_layers: int, n_adapted_layers: int, rank: int
) -> None:
    """Set initial weights, which leave the encoder unchanged and favour no answer."""
    encoder = open_encoder(encoder_name)
    n_layers = min(n_layers, encoder.config["num_hidden_layers"])
    labels = [str(fault.label) for fault in PLANTED]
    scorer.attrs["adapter"] = AdapterSettings(
        encoder_name, encoder.fingerprint, n_layers, labels=labels
    )
    width = N_VIEWS * encoder.config["hidden_size"]
    params = {"W": _start_head(width, N_OUTPUTS), "b": numpy.zeros(N_OUTPUTS)}
    layers = range(n_layers)[-n_adapted_layers:]
    for name in (f"{layer}.{matrix}" for layer in layers for matrix in _MATRICES):
        n_out, n_in = encoder.tensor(f"encoder.layer.{name}.weight").shape
        params[f"{name}.down"] = numpy.random.uniform(-1, 1, (n_in, rank)) / n_in**0.5
        params[f"{name}.up"] = numpy.zeros((rank, n_out))
    _add_params(scorer, params)


def add_marks_head(adapter: Adapter) -> None:
    """Add the marks head, and switch to long windows, as labelled texts are whole."""
    learned, planted = adapter.learned, adapter.param("W")
    W, b = _start_head(len(planted), N_MARK_OUTPUTS), numpy.zeros(N_MARK_OUTPUTS)
    columns = columns_of(learned.labels)
    W[:, columns] = _INHERITED * planted[:, : len(columns)]
    b[Fault.NONE] = _SOUND_BIAS
    _add_params(adapter.scorer, {"marks.W": W, "marks.b": b})
    learned.mark_labels, learned.sizes = list(filter(None, LABELS)), LONG_WINDOWS


def _start_head(width: int, n_outputs: int) -> Floats:
    weights = numpy.zeros((width, n_outputs))
    # A product of two zeros would have no gradient.
    links = weights[:, LINK_COLUMNS]
    links[:] = numpy.random.normal(0, width**-0.5, links.shape)
    return weights


def _add_params(scorer: Model, params: dict[str, Floats]) -> None:
    for name, param in params.items():
        scorer.set_param(name, scorer.ops.asarray(param.astype("float32")))
    scorer.attrs["adapter"].names = sorted([*scorer.attrs["adapter"].names, *params])


def measure(adapter: Adapter, passages: Sequence[Passage]) -> None:
    """Set a new adapter's `centre`, `scale` and `peaks` from some typical passages."""
    learned, peaks = adapter.learned, {}

    def note(name: str, inputs: Tensor) -> None:
        peaks[name] = inputs.abs().amax(dim=0).float().cpu().numpy().astype("float16")

    texts = [passage_window(adapter, passage) for passage in passages]
    rows = torch.cat(read_views(adapter, texts, watch=note)).cpu().numpy()
    spreads = rows.std(axis=0)
    learned.centre, learned.peaks = rows.mean(axis=0), peaks
    learned.scale = _SPREAD / spreads.clip(min=spreads.mean() / 4 + 1e-6)
