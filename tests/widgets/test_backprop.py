import loops
import numpy as np
import pytest
from pointing import draw, marks, words
from samples import DIGITS, SEVEN, TINY, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.pictures.colours import VIOLET
from cnn_explorable.pictures.marks import Box


@pytest.fixture
def backprop():
    return cx.Backprop(cx.pretrained("digits"), label="3")


def test_it_steps_back_from_probability_minus_target_to_the_input(backprop):
    backprop.take_step()
    assert "probability − its target" in backprop.summary()
    steps = []
    while backprop.step:
        steps.append(backprop.step)
        backprop.take_step()
    assert steps == ["input", *backprop.reading.layers][-2::-1]


@pytest.mark.parametrize(
    ("cell", "rule"),
    [
        (("relu3", (4,)), "transposed"),
        (("conv1", (9, 9, 4)), "gate"),
        (("relu1", (9, 9, 4)), "winner"),
        (("pool1", (5, 5, 4)), "flipped"),
        (("conv1.kernel", (2, 2, 0, 4)), "map’s gradient"),
    ],
)
def test_each_kind_of_gradient_has_its_rule(backprop, cell, rule):
    backprop.pointed = cx.Cell(*cell)
    assert rule in backprop.summary()


def test_learning_once_is_gradient_descent_on_a_copy():
    network = scrambled([cx.Conv(2, 5), cx.BatchNorm(), cx.Tanh(), cx.Flatten(), cx.Dense(10)])
    backprop = cx.Backprop(network, label=2)
    backprop.rate, before = 0.0002, backprop.gradients.loss
    backprop.learn()
    _, gradients = loops.backward(network, backprop.reading.image, "2")
    for layer, arrays in network.weights.items():
        for name, array in arrays.items():
            expected = np.asarray(array) - 0.0002 * gradients[layer].get(name, 0)
            found = backprop.changed_network.weights[layer][name]
            np.testing.assert_allclose(found, expected, atol=2e-7)
    assert backprop.network is network
    assert backprop.gradients.loss < before
    assert f"Loss {before:.2f} → {backprop.gradients.loss:.2f}" in words(backprop)


def test_steps_on_different_inputs_and_rates_are_undone_one_by_one(backprop):
    copies = []
    for label, rate in (("3", 0.001), ("5", 0.01), ("5", 0.0001)):
        copies.append(backprop.changed_network)
        backprop.label, backprop.rate = label, rate
        backprop.learn()
        backprop.pick(label=label)
    for copy in copies[::-1]:
        assert not same_weights(backprop.changed_network, copy)
        backprop.undo()
        assert same_weights(backprop.changed_network, copy)
    backprop.undo()
    assert backprop.changed_network is backprop.network


def test_a_step_that_would_blow_up_is_refused_and_loses_nothing():
    backprop = cx.Backprop(cx.Network([cx.Flatten(), *[cx.Dense(10)] * 3], DIGITS))
    backprop.rate = 10
    for label in DIGITS:
        backprop.label, last = label, backprop.changed_network
        backprop._learn.click()
        if backprop.state.problem:
            break
    assert "blow" in backprop.state.problem
    assert backprop.changed_network is last


def test_the_bars_show_gradients_vanish_through_sigmoids():
    network = cx.Network([cx.Flatten(), *[cx.Dense(30), cx.Sigmoid()] * 5, cx.Dense(10)], DIGITS)
    backprop = cx.Backprop(network)
    bars = [box.rect.height for box in marks(backprop.pictures()[2], Box) if box.colour == VIOLET]
    assert len(bars) == 13
    assert bars[2::2] == sorted(set(bars[2::2]))  # dense1 to dense6
    assert f"{np.linalg.norm(backprop.gradients.layers['dense6']):.2f}" in words(backprop)


def test_it_follows_a_new_network_and_forgets_its_steps():
    pad = cx.Pad(cx.Network(TINY, DIGITS))
    backprop = cx.Backprop(pad, label="3")
    backprop.learn()
    pad.state.network = cx.pretrained("digits")
    draw(pad, SEVEN)
    assert (backprop.changed_network, backprop.label) == (pad.network, "3")
    assert backprop.gradients.loss == pytest.approx(-np.log(pad.reading.probabilities[3]))
    pad.state.network = cx.pretrained("letters")
    assert backprop.label.isalpha()
    with pytest.raises(cx.InputError, match="label must be one of"):
        backprop.label = "3"
