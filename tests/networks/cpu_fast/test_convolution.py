"""The fast route gives the outputs and gradients of Flax's own layers."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from samples import UNUSUAL, any_network

import cnn_explorable as cx
from cnn_explorable.networks.backend import Backend
from cnn_explorable.networks.cpu_fast import fastest_backend, xla
from cnn_explorable.networks.cpu_fast.convolution import convolve_and_pool
from cnn_explorable.networks.model import Model


def with_gradients(function, maps, kernel):
    def run(maps, kernel):
        result, pull_back = jax.vjp(function, maps, kernel)
        return result, *pull_back(jnp.cos(jnp.arange(result.size)).reshape(result.shape))

    return xla.jit(run)(maps, kernel)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(
    side=st.integers(5, 15),
    channels=st.sampled_from([1, 3, 4, 9]),
    size=st.integers(1, 5),
    stride=st.sampled_from([1, 1, 2, 3]),
    padding=st.integers(0, 2),
    pool=st.integers(1, 4),
    batch=st.integers(1, 5),
    paper=st.sampled_from(["inked", "half blank", "blank", "grey"]),
)
@example(12, 20, 5, 1, 0, 2, 3, "half blank")
@example(12, 20, 4, 1, 0, 2, 1, "grey")
@example(5, 1, 1, 1, 0, 1, 1, "inked")
@example(15, 6, 5, 2, 2, 2, 2, "half blank")
@example(15, 4, 9, 1, 1, 3, 2, "inked")
@example(28, 1, 3, 1, 0, 2, 2, "half blank")
def test_equals_conv_and_max_pool(side, channels, size, stride, padding, pool, batch, paper):
    assume((side + 2 * padding - size) // stride + 1 >= pool)
    rng = np.random.default_rng(side)
    kernel = rng.normal(size=(size, size, channels, 3)).astype(np.float32)
    maps = rng.random((batch, side, side, channels), np.float32)
    maps[:, {"inked": side, "half blank": side // 3}.get(paper, 0) :] = 0.5 * (paper == "grey")

    def flax(maps, kernel):
        conv = nnx.Conv(channels, 3, (size, size), stride, padding=padding, rngs=nnx.Rngs(0))
        conv.kernel[...] = kernel
        return nnx.max_pool(nnx.relu(conv(maps)), (pool, pool), (pool, pool))

    def fast(maps, kernel):
        sums = convolve_and_pool(jnp.moveaxis(maps, 0, -1), kernel, stride, (padding,) * 2, pool)
        return jnp.moveaxis(nnx.relu(sums), -1, 0)

    pairs = zip(with_gradients(fast, maps, kernel), with_gradients(flax, maps, kernel), strict=True)
    for found, right in pairs:
        np.testing.assert_allclose(found, right, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", ["fresh digits", "fresh letters", *UNUSUAL])
def test_a_whole_network_learns_alike_by_either_route(name):
    fresh = {"fresh digits": cx.digit_network, "fresh letters": cx.letter_network}
    network = fresh[name]() if name in fresh else any_network(name)
    stages = tuple(stage for stage in network.stages if not isinstance(stage.layer, cx.Dropout))
    images = cx.load_dataset("digits-starter").train.images[:7] / np.float32(255)
    counted = np.arange(7) < 5  # an epoch's last, short batch

    def gradients(backend):
        def loss(weights):
            model = Model(stages, weights)
            model.train()
            scores = backend.scores(model, images, counted)
            return -jax.nn.log_softmax(scores)[np.arange(5), np.arange(5)].mean()

        return jax.tree.leaves(jax.jit(jax.value_and_grad(loss))(network.weights))

    fast, plain = gradients(fastest_backend(stages)), gradients(Backend(stages))
    for found, right in zip(fast, plain, strict=True):
        np.testing.assert_allclose(found, right, rtol=1e-3, atol=2e-5)


def test_other_back_ends_get_the_native_convolution(monkeypatch):
    def program():
        network, images = cx.digit_network(), np.zeros((2, 28, 28))
        return str(jax.make_jaxpr(lambda x: network.backend.scores(network.model, x))(images))

    monkeypatch.setattr(jax, "default_backend", lambda: "cpu")
    assert "conv_general_dilated" not in program()
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    assert program().count("conv_general_dilated") == 2
