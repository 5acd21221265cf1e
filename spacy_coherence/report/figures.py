"""Plot the weighted cosine's accuracy against its weights, with matplotlib."""

from pathlib import Path

import numpy

from ..arrays.terms import LINKS
from ..errors import InputError, require_extra
from ..tasks.evaluate.grid import WEIGHT_NAMES, WEIGHT_VALUES
from ..tasks.evaluate.results import GridResult


def check_figure(path: Path | None) -> None:
    if path is not None:
        if path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError("`plot` must end in one of .png, .svg, .pdf.")
        require_extra("matplotlib", "plot", "`plot`")


def draw_grid(grid: list[GridResult], path: Path) -> None:
    """Plot accuracy against each weight, as in Fig. 1 of Ermakova et al. (2017)."""
    from matplotlib.figure import Figure

    in_order = sorted(grid, key=lambda r: (r.w_tt, r.w_ct, r.w_tc, r.w_cc))
    accuracies = numpy.array([result.accuracy for result in in_order], float)
    figure = Figure(figsize=(10, 3), layout="constrained")
    panels = figure.subplots(1, len(LINKS), sharey=True)
    cube = 100 * accuracies.reshape([len(WEIGHT_VALUES)] * len(LINKS))
    for axis, (panel, name) in enumerate(zip(panels, WEIGHT_NAMES, strict=True)):
        lines = numpy.moveaxis(cube, axis, 0).reshape(len(WEIGHT_VALUES), -1)
        each = panel.plot(WEIGHT_VALUES, lines, color="0.75", linewidth=0.6)
        mean = panel.plot(WEIGHT_VALUES, lines.mean(axis=1), marker="o")
        panel.set(xlabel=name, xticks=WEIGHT_VALUES)
    panels[0].set_ylabel("Original scores higher, %")
    labels = ["One setting of the other three weights", "Mean"]
    figure.legend([each[0], *mean], labels, loc="outside upper center", ncols=2)
    figure.savefig(path, dpi=100)
