"""Layers that the networks share.

They multiply with `@` and not with `ops.gemm`, which is several times slower on
the CPU. They read their sizes from their parameters, not from thinc's dimensions,
so a saved model loads whatever sizes it was built with.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy
from thinc.api import Model, chain, uniform_init
from thinc.types import Shape

from ..arrays.ragged import Floats, Ints, pieces, run_ids

# Tokens are convolved in pieces that stay in a small processor cache.
_ROWS_AT_ONCE = 1000
# For fewer rows than this, transforming the weights costs more than it saves.
_FEW_ROWS = 150
# The matrices of Winograd's F(4, 3).
_INPUTS = [
    [4, 0, -5, 0, 1, 0],
    [0, -4, -4, 1, 1, 0],
    [0, 4, -4, -1, 1, 0],
    [0, -2, -1, 2, 1, 0],
    [0, 2, -1, -2, 1, 0],
    [0, 4, 0, -5, 0, 1],
]
_WEIGHTS = [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]
_OUTPUTS = [
    [1, 1, 1, 1, 1, 0],
    [0, 1, -1, 2, -2, 0],
    [0, 1, 1, 4, 4, 0],
    [0, 1, -1, 8, -8, 1],
]
_WINOGRAD = numpy.array(_INPUTS), numpy.array(_WEIGHTS) / 24, numpy.array(_OUTPUTS)

Array: TypeAlias = Any
"""A numpy or a cupy array, as the model's `ops` decides."""

Runs: TypeAlias = tuple[Array, Ints]
"""An array with a row per item, and the lengths of the runs that divide its rows."""


def dense(n_out: int, n_in: int, *, relu: bool = False) -> Model[Array, Array]:
    """Build an affine layer, with or without a ReLU."""
    return _affine("dense", _dense_forward, (n_in, n_out), relu=relu)


def _affine(name: str, forward: Callable, shape: Shape, **attrs: Any) -> Model:
    """Build a layer with a matrix and a bias, or with a stack of each."""
    init, params = partial(_affine_init, shape), dict.fromkeys(["W", "b"])
    return Model(name, forward, init=init, params=params, attrs=attrs)


def _affine_init(shape: Shape, model: Model, X: Any, Y: Any) -> None:
    *depth, n_in, n_out = shape
    # Glorot's range. thinc's own function for it can't draw a stack of matrices.
    limit = numpy.sqrt(6 / (n_in + n_out))
    model.set_param("W", uniform_init(model.ops, shape, lo=-limit, hi=limit))
    model.set_param("b", model.ops.alloc_f((*depth, n_out)))


def _dense_forward(model: Model, X: Array, is_train: bool) -> tuple[Array, Callable]:
    W: Array = model.get_param("W")
    Y = X @ W
    Y += model.get_param("b")
    if model.attrs["relu"]:
        rectify(model, Y)

    def backprop(dY: Array) -> Array:
        if model.attrs["relu"]:
            dY = dY * (Y > 0)
        model.inc_grad("W", X.T @ dY)
        model.inc_grad("b", dY.sum(axis=0))
        return dY @ W.T

    return Y, backprop


def rectify(model: Model, X: Array) -> Array:
    """Apply ReLU in place. numpy is five times as fast with a row of zeros as 0."""
    xp = model.ops.xp
    return xp.maximum(X, xp.zeros(X.shape[-1], X.dtype), out=X)


def convolutions(width: int, depth: int) -> Model[Runs, Array]:
    """Build residual window-1 convolutions that never look past the end of a run."""
    shape = depth, 3 * width, width
    return _affine("convolutions", _convolutions_forward, shape, dropout_rate=0.0)


def _convolutions_forward(
    model: Model, runs: Runs, is_train: bool
) -> tuple[Array, Callable]:
    X, lengths = runs
    if is_train or len(X) < _FEW_ROWS:
        return _convolve_plainly(model, X, lengths, is_train)
    if len(X) < 2 * _ROWS_AT_ONCE:
        return _convolve(model, X, lengths), no_backprop
    parts = pieces(lengths, _ROWS_AT_ONCE)
    outputs = [_convolve(model, X[rows], piece) for piece, rows in parts]
    return model.ops.xp.concatenate(outputs), no_backprop


def _convolve(model: Model, X: Array, run_lengths: Ints) -> Array:
    """Run the convolutions for inference by Winograd's method (Lavin & Gray 2016).

    With a row of zeros between runs, the rows are cut into tiles of four. Each tile and
    its two neighbouring rows take six products with a matrix, in place of twelve.
    """
    xp, width = model.ops.xp, X.shape[1]
    to_points, of_weights, to_rows = (xp.asarray(m, X.dtype) for m in _WINOGRAD)
    n_tiles = -(-(len(X) + len(run_lengths)) // 4)
    places = numpy.arange(len(X)) + run_ids(run_lengths)
    rows = xp.asarray((places & 3) * n_tiles + (places >> 2))
    is_gap = xp.ones(4 * n_tiles, dtype=bool)
    is_gap[rows] = False
    (gaps,) = is_gap.nonzero()
    tiles = xp.zeros((6, n_tiles, width), X.dtype)
    states = tiles[1:5].reshape(-1, width)
    states[rows] = X
    for W, b in zip(model.get_param("W"), model.get_param("b"), strict=True):
        tiles[0, 1:], tiles[5, :-1] = tiles[4, :-1], tiles[1, 1:]
        points = (to_points @ tiles.reshape(6, -1)).reshape(tiles.shape)
        points = points @ (of_weights @ W.reshape(3, -1)).reshape(6, width, width)
        # Point 1 has weight 1 in all four output rows, so the bias is added here.
        points[1] += b
        change = (to_rows @ points.reshape(6, -1)).reshape(-1, width)
        states += rectify(model, change)
        states[gaps] = 0
    return states.take(rows, axis=0)


def _convolve_plainly(
    model: Model, X: Array, run_lengths: Ints, is_train: bool
) -> tuple[Array, Callable]:
    ops: Array = model.ops
    lengths = ops.xp.asarray(run_lengths, "int32")
    W: Array = model.get_param("W")
    b: Array = model.get_param("b")
    rate = is_train and model.attrs["dropout_rate"]
    saved = []
    for layer in range(len(W)):
        windows: Array = ops.seq2col(X, 1, lengths=lengths)
        change = windows @ W[layer]
        change += b[layer]
        slope = (change > 0).astype(X.dtype)
        if rate:
            slope *= ops.get_dropout_mask(change.shape, rate)
        saved.append((windows, slope))
        change *= slope
        change += X
        X = change

    def backprop(dX: Array) -> Array:
        dW, db = ops.xp.empty_like(W), ops.xp.empty_like(b)
        for layer, (windows, slope) in reversed(list(enumerate(saved))):
            d_change = dX * slope
            dW[layer] = windows.T @ d_change
            db[layer] = d_change.sum(axis=0)
            dX = dX + ops.backprop_seq2col(d_change @ W[layer].T, 1, lengths=lengths)
        model.inc_grad("W", dW)
        model.inc_grad("b", db)
        return dX

    return X, backprop


def sum_rows(model: Model, rows: Array, targets: Ints, n_targets: int) -> Array:
    """Sum the rows by target index. This is the backprop of `table[targets]`."""
    ops, xp = model.ops, model.ops.xp
    table = xp.zeros((n_targets, rows.shape[1]), dtype=rows.dtype)
    if len(targets):
        ops.scatter_add(table, xp.asarray(targets, "int32"), xp.ascontiguousarray(rows))
    return table


def weighted_layer(name: str, function: Callable, **parts: Any) -> Model:
    """Build a layer without backprop that returns `function(layer, *inputs)`.

    parts: Its params, attrs and so on, as thinc's Model takes them.
    """
    return Model(name, partial(_call, function, True), **parts)


def plain_layer(name: str, function: Callable, **parts: Any) -> Model:
    """Build a layer that returns `function(*inputs)`.

    Bind settings with `partial`: attrs are saved, and would undo config overrides.
    """
    return Model(name, partial(_call, function, False), **parts)


def _call(
    function: Callable, has_weights: bool, layer: Model, X: Any, is_train: bool
) -> tuple[Any, Callable]:
    inputs = X if isinstance(X, tuple) else (X,)
    return function(layer, *inputs) if has_weights else function(*inputs), no_backprop


def parent(name: str, forward: Callable, layers: list[Model], **parts: Any) -> Model:
    """Build a container whose sublayers are initialized without sample data."""
    return Model(name, forward, init=initialize_layers, layers=layers, **parts)


def in_sequence(*layers: Model) -> Model:
    model: Model = chain(*layers)
    # chain's own init would infer sizes by running the layers on sample data.
    model.init = initialize_layers
    return model


def initialize_layers(model: Model, X: Any = None, Y: Any = None) -> None:
    for layer in model.layers:
        layer.initialize()


def table(width: int, n_rows: int) -> Model[Ints, Array]:
    """Build an embedding table. Ids past its end share its last row."""
    init = partial(_table_init, (n_rows, width))
    return Model("table", _table_forward, init=init, params={"E": None})


def _table_init(shape: Shape, model: Model, X: Any, Y: Any) -> None:
    model.set_param("E", uniform_init(model.ops, shape))


def _table_forward(model: Model, ids: Ints, is_train: bool) -> tuple[Array, Callable]:
    E: Array = model.get_param("E")
    rows = numpy.minimum(ids, len(E) - 1)

    def backprop(dY: Array) -> None:
        model.inc_grad("E", sum_rows(model, dY, rows, len(E)))

    return E.take(model.ops.xp.asarray(rows), axis=0), backprop


def logistic_curve(values: Floats) -> Floats:
    """Compute the sigmoid, 1 / (1 + exp(-x)), in a form that can't overflow."""
    return (1 + numpy.tanh(values / 2)) / 2


def no_backprop(gradient: object) -> None:
    """Raise an error. This is the backprop callback of an inference-only pass."""
    raise NotImplementedError("Coherence models learn through their `Trainer`.")
