"""Check a model's gradients against finite differences."""

import numpy
import pytest


def assert_gradients_match(model, backprop, *, step=1e-6, n_directions=2):
    """`backprop()` adds the gradients of a loss to the model and returns the loss.

    Every parameter is moved along random directions, in float64, so that each of
    its entries counts. Random choices are the same on every call.
    """
    params = [(node, name) for node in model.walk() for name in node.param_names]
    assert params
    random = numpy.random.default_rng(0)
    for node, name in params:
        # A bias of exactly zero would sit on a ReLU's kink.
        value = node.get_param(name)
        node.set_param(name, value + random.normal(0, 0.05, value.shape))

    def loss():
        for node, name in params:
            node.set_grad(name, numpy.zeros_like(node.get_param(name)))
        numpy.random.seed(0)
        return backprop()

    loss()
    gradients = [node.get_grad(name).copy() for node, name in params]
    for (node, name), gradient in zip(params, gradients, strict=True):
        assert gradient.any(), f"{node.name}.{name} has no gradient"
        value = node.get_param(name)
        for _ in range(n_directions):
            direction = random.standard_normal(value.shape)
            ends = []
            for sign in (1, -1):
                node.set_param(name, value + sign * step * direction)
                ends.append(loss())
            node.set_param(name, value)
            slope = (ends[0] - ends[1]) / (2 * step)
            expected = pytest.approx(slope, rel=1e-3, abs=1e-6)
            assert (gradient * direction).sum() == expected, f"{node.name}.{name}"
