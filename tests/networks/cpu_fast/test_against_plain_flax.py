"""XLA has raced on two cores, so one right answer proves little: each run is repeated."""

import numpy as np
import optax
import pytest
from flax import nnx
from samples import DIGITS, random_layers

import cnn_explorable as cx
from cnn_explorable.networks.cpu_fast import xla

EXAMPLES = cx.load_dataset("digits-starter").train[:64]
RACED = [cx.Conv(24, 4), cx.ReLU(), cx.BatchNorm(), cx.Flatten(), cx.Dense(10)]


def train(network, recipe):
    return cx.train(network, EXAMPLES, recipe, progress=False)


def in_plain_flax(network, recipe):
    """Each step's loss and the model after them, as Flax's own tutorial would train it."""
    model, losses = network.model, []
    model.train()
    optimizer = nnx.Optimizer(model, optax.sgd(recipe.learning_rate, 0.9), wrt=nnx.Param)

    @nnx.jit
    def step(model, optimizer, images, labels):
        def loss(model):
            return optax.softmax_cross_entropy_with_integer_labels(model(images), labels).mean()

        value, gradients = nnx.value_and_grad(loss)(model)
        optimizer.update(model, gradients)
        return value

    for epoch in range(recipe.epochs):
        order = np.random.default_rng([recipe.seed, epoch]).permutation(len(EXAMPLES))
        for start in range(0, len(order), recipe.batch_size):
            batch = EXAMPLES[order[start : start + recipe.batch_size]]
            losses.append(step(model, optimizer, batch.images / np.float32(255), batch.labels))
    return losses, model


def check(network, recipe, repeats):
    first, (losses, model) = train(network, recipe), in_plain_flax(network, recipe)
    np.testing.assert_allclose(first.history.loss, losses, rtol=1e-3)
    for layer, arrays in first.network.weights.items():
        for name, array in arrays.items():
            np.testing.assert_allclose(array, getattr(getattr(model, layer), name)[...], atol=1e-3)
    images = EXAMPLES.images
    answers = first.network.predict(images)
    np.testing.assert_allclose(answers, nnx.softmax(first.network.model(images / 255)), atol=1e-4)
    for _ in range(repeats):
        again = train(network, recipe)
        np.testing.assert_array_equal(again.history.loss, first.history.loss)
        np.testing.assert_array_equal(again.network.predict(images), answers)


def test_the_network_that_raced():
    network = cx.Network(RACED, DIGITS, seed=106)
    recipe = cx.Recipe(optimizer="momentum", learning_rate=0.02, batch_size=64, epochs=2)
    assert train(network, recipe).history.loss[0] == pytest.approx(2.54696, abs=1e-5)
    check(network, recipe, repeats=100)


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(5, 30))]
)
def test_random_networks(seed):
    # Some sizes are odd, and most leave a short last batch.
    recipe = cx.Recipe(optimizer="momentum", learning_rate=0.002, batch_size=32 + 7 * (seed % 4))
    check(cx.Network(random_layers(seed), DIGITS, seed=seed), recipe, repeats=20)


def test_a_small_variance_beside_a_large_mean_is_measured_right():
    network = cx.Network([cx.Conv(2, 3), cx.BatchNorm(), cx.Flatten(), cx.Dense(10)], DIGITS)
    recipe = cx.Recipe(optimizer="sgd", batch_size=64)
    expected = train(network, recipe).history.loss
    network.weights["conv1"]["bias"] += 1000  # which batch norm takes off again
    np.testing.assert_allclose(train(network, recipe).history.loss, expected, rtol=1e-3)


@pytest.mark.parametrize("options", [{"xla_gone": True}, {"xla_cpu_multi_thread_eigen": "odd"}])
def test_an_option_that_xla_does_not_know_is_left_out(options, monkeypatch):
    monkeypatch.setattr(xla, "_OPTIONS", xla._OPTIONS | options)
    assert xla.jit(lambda x: x + 1)(1) == 2
