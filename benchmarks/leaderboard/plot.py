"""Quality against speed."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

_MARKERS = "*osDv^<>PXh"


def plot(
    speeds: Mapping[str, float], panels: Mapping[str, Mapping[str, float]], path: Path
) -> None:
    """A panel for each measure of quality, with a point for each method."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (title, values) in zip(
        figure.subplots(1, len(panels)), panels.items(), strict=True
    ):
        for marker, (name, speed) in zip(_MARKERS, speeds.items(), strict=False):
            size = 16 if marker == "*" else 8
            axes.plot(speed, values[name], marker, markersize=size, label=name)
        axes.set(title=title, xlabel="Words a second, on one core", xscale="log")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=100)
