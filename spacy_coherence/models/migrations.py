"""Load shipped or saved weights. Older formats are upgraded and keep their scores."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias
from zlib import crc32

import srsly

from ..errors import InputError
from .interface import CoherenceModel
from .linked import build_linked_window_v1
from .saved import TUNED

# Format 2 moved the calibration out of the linked model, so any model can have one.
# 3 typed the settings, and named each fault by its label.
# 4 added the judge, and the contextual model's marks head and long windows.
# 5 added the one-pass network, and the model of notes.
FORMAT = 5

Attrs: TypeAlias = dict[str, Any]

_LINKED, _EARLIER_SCORER = "linked_window", "score_orders"

_FAULTS_OF_FORMAT_2 = "gap misplaced stray repeat connective garbled".split()
# Format 3's wordpiece limits: none per window, 62 per sentence, and no other input.
_PIECES_OF_FORMAT_3 = 0, 62, 0, 0
# The fields of the contextual mix that only models/earlier reads.
_SENTENCE_MIX = "names excuse named_above blame leeway new_below listed_copy".split()


def check_format(found: int, what: str) -> None:
    if found > FORMAT:
        raise InputError(
            f"{what} was saved in a later format ({found}) than this release reads "
            f"({FORMAT}). Upgrade spacy-coherence."
        )


def load_model(model: CoherenceModel, data: bytes, format: int, lang: str) -> None:
    """Load saved weights, upgrading older formats. `lang` is the saved pipeline's."""
    saved = srsly.msgpack_loads(data)
    if steps := (_to_format_2, _to_format_3, _to_format_4)[format - 1 :]:
        attrs = _convert(saved["attrs"], srsly.msgpack_loads)
        for step in steps:
            step(saved["nodes"], attrs, lang)
        saved["attrs"] = _convert(attrs, srsly.msgpack_dumps)
    _fit_linked_layers(model, saved)
    model.from_dict(saved)
    for node in model.walk():
        if "adapter" in node.attrs and node.attrs["adapter"].earlier:
            from .earlier.contextual.weighing import weigh_as_saved

            node.attrs["weigh_as_saved"] = weigh_as_saved


def read_shipped(folder: Path) -> tuple[bytes, int]:
    """Read the weights in one of the package's folders, and their format."""
    damaged = InputError(
        f"The pretrained weights in {folder} are damaged or missing. "
        "Install spacy-coherence again."
    )
    try:
        cfg = dict(srsly.read_json(folder / "cfg"))
        format = int(cfg["format"])
        weights = (folder / "model").read_bytes()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged from error
    check_format(format, "The pretrained model")
    if crc32(weights) != cfg.get("checksum"):
        raise damaged
    return weights, format


def _fit_linked_layers(model: CoherenceModel, saved: Attrs) -> None:
    """Give each linked window model the layers that its saved weights were made for."""
    nodes = saved["nodes"]
    methods = [node for node in model.walk() if node.name == _LINKED]
    scorers = [node["refs"]["scorer"] for node in nodes if node["name"] == _LINKED]
    for method, scorer in zip(methods, scorers, strict=False):
        if nodes[scorer]["name"] == method.get_ref("scorer").name:
            continue
        if nodes[scorer]["name"] == _EARLIER_SCORER:
            from .earlier.linked.scorer import build_earlier_linked

            wanted = build_earlier_linked()
        else:
            wanted = build_linked_window_v1()
        method.layers[:] = wanted.layers
        method.attrs.update(wanted.attrs)
        for name in wanted.ref_names:
            method.set_ref(name, wanted.get_ref(name))


def _convert(attrs: list[Attrs], function: Callable) -> list[Attrs]:
    return [{name: function(value) for name, value in node.items()} for node in attrs]


def _to_format_2(nodes: list[Attrs], attrs: list[Attrs], lang: str) -> None:
    """Upgrade from format 1, where only the linked model had scales, in its scorer."""
    refs = nodes[0]["refs"]
    root, scorer = attrs[0], attrs[refs["scorer"]]
    if "text_scale" in scorer:
        root |= {name: scorer.pop(name) for name in ("text_scale", "sentence_scale")}
        attrs[nodes[refs["encoder"]]["refs"]["embed"]]["ignores_capitals"] = False
        if root["release"].endswith(TUNED):
            root["lang"] = lang


def _to_format_3(nodes: list[Attrs], attrs: list[Attrs], lang: str) -> None:
    method, root = nodes[0], attrs[0]
    settings = {name: root.pop(name) for name in ("is_trained", "release", "lang")}
    scales = "text_scale", "sentence_scale", "weak_below"
    settings["calibration"] = [root.pop(name, None) for name in scales]
    settings["faults"] = ["stray", "repeat"] * (method["name"] == _LINKED)
    root["settings"] = settings
    if method["name"] == "contextual":
        settings.update(faults=_FAULTS_OF_FORMAT_2, sure_below=0.1)
        scorer = attrs[method["refs"]["scorer"]]
        mix = scorer.pop("mix")
        offsets = dict(zip(_FAULTS_OF_FORMAT_2, mix["faults"], strict=True))
        share = mix.pop("naming") - 1
        mix.update(faults=offsets, names={k: share * v for k, v in offsets.items()})
        mix.update(meaning=0.0, length=0.0)
        adapter = scorer | {"labels": _FAULTS_OF_FORMAT_2, "pairs": None}
        attrs[method["refs"]["scorer"]] = {"mix": mix, "adapter": adapter}


def _to_format_4(nodes: list[Attrs], attrs: list[Attrs], lang: str) -> None:
    # Visit every node, since a combined model holds several methods.
    for node in attrs:
        if "settings" in node:
            for name in ("explains_below", "reads_frame"):
                node["settings"].pop(name, None)
        elif "adapter" in node:
            mix, adapter = node["mix"], node["adapter"]
            adapter["sizes"] = mix.pop("window"), *_PIECES_OF_FORMAT_3
            moved = {name: mix.pop(name) for name in _SENTENCE_MIX if name in mix}
            adapter["earlier"] = {"mix": moved, "pairs": adapter.pop("pairs")}
