from dataclasses import replace

import jax
import numpy as np
import optax
import pytest
from samples import DIGITS

import cnn_explorable as cx
from cnn_explorable.networks.cpu_fast import halves
from cnn_explorable.networks.cpu_fast.adam import scale_by_adam
from cnn_explorable.training import steps
from cnn_explorable.training.run import Run

EXAMPLES = cx.load_dataset("digits-starter").train[:75]  # the last batch's second half is empty
RECIPE = cx.Recipe(optimizer="sgd", learning_rate=0.1, augmentation=1, filter_penalty=0.01)
# No ReLU or max pooling, where rounding could settle a near tie either way
SMOOTH = [
    *[cx.Conv(16, 5), cx.BatchNorm(), cx.Tanh(), cx.AvgPool(2)],
    *[cx.Conv(16, 3), cx.AvgPool(5), cx.Flatten(), cx.BatchNorm(), cx.Dense(10)],
]


@pytest.fixture
def train_on(monkeypatch):
    def train(cores, recipe=RECIPE, network=None):
        monkeypatch.setattr(halves, "cores", lambda: cores)
        run = Run(network or cx.digit_network(), EXAMPLES, recipe)
        assert isinstance(run.backend, halves.TwoCoreBackend) == (cores > 1)
        return list(run)[-1]

    return train


@pytest.mark.parametrize("with_batch_norm", [False, True])
def test_two_halves_learn_what_the_whole_batch_does(train_on, with_batch_norm):
    layers = [each for each in SMOOTH if with_batch_norm or each != cx.BatchNorm()]
    network = cx.Network(layers, DIGITS)
    recipe = replace(RECIPE, batch_size=33) if with_batch_norm else RECIPE  # unequal halves
    whole, halved = train_on(1, recipe, network), train_on(2, recipe, network)
    np.testing.assert_allclose(halved.history.loss, whole.history.loss, rtol=1e-4)
    np.testing.assert_allclose(halved.history.accuracy, whole.history.accuracy, atol=1e-6)
    for ours, theirs in zip(
        *(jax.tree.leaves(s.network.weights) for s in (halved, whole)), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
        assert ours.devices() == {jax.devices()[0]}


def test_a_new_rate_does_not_compile_the_halves_again(train_on, monkeypatch):
    train_on(2)
    monkeypatch.setattr(steps, "train_step", None)  # tracing it again would fail
    assert len(train_on(2, replace(RECIPE, learning_rate=0.5)).history.loss) == 3


def test_a_small_step_stays_whole(monkeypatch):
    monkeypatch.setattr(halves, "cores", lambda: 2)
    assert not halves.worth_halving(cx.digit_network().stages, 2)


def test_our_adam_moves_as_optaxs_does():
    rng, ours, theirs = np.random.default_rng(0), scale_by_adam(), optax.scale_by_adam()
    sizes = np.float32([0, 1e-9, 1e-7, 1e-3, 1, 100])  # on both sides of epsilon
    our_state, their_state = ours.init(sizes), theirs.init(sizes)
    for gradient in rng.standard_normal((20, 6), np.float32) * sizes:
        found, our_state = ours.update(gradient, our_state)
        expected, their_state = theirs.update(gradient, their_state)
        np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize("replacement", [None, lambda: "takes no num_devices"])
def test_without_jaxlibs_second_device_it_trains_on_one(replacement, train_on, monkeypatch):
    expected = train_on(1).history.loss
    monkeypatch.setattr("jaxlib.xla_client.make_cpu_client", replacement)
    monkeypatch.setattr(halves, "_two_devices", halves._two_devices.__wrapped__)
    monkeypatch.setattr(halves, "cores", lambda: 2)
    np.testing.assert_array_equal(
        cx.train(cx.digit_network(), EXAMPLES, RECIPE).history.loss, expected
    )
