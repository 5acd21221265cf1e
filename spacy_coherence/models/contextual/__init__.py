"""The contextual model: Li & Hovy's window model on a pretrained transformer."""

from functools import partial
from importlib.util import find_spec

import srsly
from spacy.util import registry

from ...errors import require_extra
from ...lang.identifying import ANY, AUTO, warn_of_unmeasured
from ...pretrained import ADAPTERS, CALIBRATIONS
from ...settings import check_choice, check_int
from ..calibration import Calibration, Scale
from ..interface import CoherenceModel, Traits, build_method, settings_of
from ..layers import plain_layer, weighted_layer
from ..migrations import load_model, read_shipped
from .adapter import Adapter, AdapterSettings, Setup, cast_params
from .download import DEFAULT_ENCODER
from .download import MULTILINGUAL_ENCODER as MULTILINGUAL_ENCODER
from .heads import PLANTED
from .reading import CutSentences
from .scorer import hint, score_orders
from .weighing import Mix

_LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
# The trainer needs code from `training`, so it is looked up in the registry by name.
_TRAINER = "spacy_coherence.adapter_trainer.v1"
# How many orders `best_order` scores in full for each section of a text.
_MAX_ORDERS = 6
# Without a fitted judge, a finding that scores below this is sure. Tuned on dev prose.
_SURE_BELOW = 0.1


@registry.architectures("spacy_coherence.Contextual.v1")
def build_contextual_v1(
    encoder: str | None = None,
    adapter: str | None = AUTO,
    precision: str = "int8",
    n_layers: int = 10,
    n_adapted_layers: int = 6,
    rank: int = 16,
) -> CoherenceModel:
    """Build a frozen encoder with a small adapter, either shipped or to be trained.

    Args:
        encoder: The Hugging Face Hub name, or the folder, of a BERT-like model. By
            default, it is the model that the adapter was trained on.
        adapter: "en" or "xx" for the shipped English or multilingual one, "auto" for
            the one that suits the pipeline's language, or null to train a new one.
        precision: "int8" or "float32". It only applies on a CPU.
        n_layers: How many of the encoder's layers a new adapter reads.
        n_adapted_layers: How many of those layers it changes, counted from the top.
        rank: The rank of the LoRA update to each weight matrix.

    Returns:
        A model for the `coherence` component.
    """
    for library in _LIBRARIES:
        require_extra(library, "contextual", "The contextual model")
    check_choice("adapter", adapter, [AUTO, *ADAPTERS, None])
    check_choice("precision", precision, ("int8", "float32"))
    sizes = {"n_layers": n_layers, "n_adapted_layers": n_adapted_layers, "rank": rank}
    for name, value in sizes.items():
        check_int(name, value, minimum=1)
    setup = Setup(encoder, precision)
    attrs = {"mix": Mix(), "adapter": AdapterSettings(), "setup": setup}
    model = build_method(
        "contextual",
        plain_layer("cut_sentences", CutSentences),
        weighted_layer("read_windows", score_orders, attrs=attrs),
        trainer=registry.get("misc", _TRAINER)(encoder or DEFAULT_ENCODER, **sizes),
        faults=PLANTED,
        traits=Traits(
            max_orders=_MAX_ORDERS,
            hint=hint,
            check=_check_encoder,
            adapt=partial(_load_shipped, adapter) if adapter else None,
            remember=_remember,
            extra="contextual",
            reads_context=_reads_prompt,
            has_evidence=True,
        ),
        calibration=Calibration(Scale(0.0, 0.5), Scale(0.5, 0.5), weak_below=0.25),
    )
    settings_of(model).sure_below = _SURE_BELOW
    return model


def missing_libraries() -> list[str]:
    return [name for name in _LIBRARIES if not find_spec(name)]


def _load_shipped(adapter: str, model: CoherenceModel, lang: str) -> None:
    if adapter == AUTO:
        adapter = lang if lang in ADAPTERS else ANY
    load_model(model, *read_shipped(ADAPTERS[adapter]), adapter)
    cast_params(model.get_ref("scorer"), "float32")
    if adapter == ANY:
        settings, by_lang = settings_of(model), dict(srsly.read_json(CALIBRATIONS))
        settings.lang = lang or ANY
        settings.calibration = Calibration.from_saved(by_lang.get(lang, by_lang[ANY]))
        if lang not in by_lang:
            warn_of_unmeasured(lang)


def _check_encoder(model: CoherenceModel) -> None:
    Adapter(model.get_ref("scorer"))


def _reads_prompt(model: CoherenceModel) -> bool:
    return model.get_ref("scorer").attrs["adapter"].sizes.prompt > 0


def _remember(model: CoherenceModel) -> None:
    model.get_ref("scorer").attrs["setup"].cache = {}
