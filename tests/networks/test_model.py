"""`network.model` is an ordinary NNX module."""

import gc
import weakref
from functools import partial

import jax
import loops
import numpy as np
import pytest
from flax import nnx
from samples import DIGITS, EVERY_NETWORK, TINY, any_network, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.networks.backend import KEPT_VERSIONS, Backend, compiled

IMAGES = cx.load_dataset("digits-starter").test.images[:3] / np.float32(255)


def test_a_replaced_layer_is_used_and_comes_along_into_a_network():
    network = scrambled(TINY)
    model = network.model
    model.pool1 = partial(nnx.avg_pool, window_shape=(4, 4), strides=(4, 4))
    averaging = scrambled([cx.AvgPool(4) if layer == cx.MaxPool(4) else layer for layer in TINY])
    np.testing.assert_allclose(model(IMAGES)[0], loops.forward(averaging, IMAGES[0])[-2], atol=1e-5)
    assert cx.Network(model, DIGITS).layers == averaging.layers
    assert cx.Network(network.model, DIGITS).layers == network.layers


def test_forward_differentiation_agrees_with_backward():
    model, direction = cx.pretrained("digits").model, np.ones_like(IMAGES)
    _, slope = jax.jvp(lambda images: model(images)[0, 3], (IMAGES,), (direction,))
    gradient = jax.grad(lambda images: model(images)[0, 3])(IMAGES)
    assert float(slope) == pytest.approx(float(gradient.sum()), rel=1e-3)


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_a_network_can_be_made_from_its_own_model(name):
    network = any_network(name)
    again = cx.Network(network.model, network.classes)
    assert (again.stages, again.framing) == (network.stages, network.framing)
    assert same_weights(again, network)


def test_only_the_latest_compiled_code_is_kept():
    versions = []

    class Recording(Backend):
        def jit(self, function):
            versions.append(weakref.ref(function))
            return super().jit(function)

    add = compiled(lambda backend, x, amount: x + amount)
    assert [add(Recording(()), 1, amount=n) for n in (*range(20), 19)] == [*range(1, 21), 20]
    gc.collect()
    assert (len(versions), sum(each() is not None for each in versions)) == (20, KEPT_VERSIONS)
