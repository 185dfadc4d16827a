import subprocess
import sys

import loops
import numpy as np
import pytest
from flax import nnx
from samples import CAPITAL_A, DIGITS, EVERY_NETWORK, SEVEN, TINY, any_network

import cnn_explorable as cx
from cnn_explorable.networks.results import Evaluation


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_every_layer_equals_plain_loops(name):
    network = any_network(name)
    reading = network.read(cx.Drawing(SEVEN))
    expected = loops.forward(network, reading.image)
    for (layer, found), right in zip(reading.layers.items(), expected, strict=True):
        np.testing.assert_allclose(found, right, rtol=1e-4, atol=1e-4, err_msg=layer)
    np.testing.assert_allclose(network.predict(reading.image[None])[0], expected[-1], atol=1e-5)


def test_the_letter_network_is_the_published_one():
    network = cx.letter_network()
    assert network.parameters == 2_849_562
    assert {stage.name: stage.shape for stage in network.stages} == {
        **{"conv1": (26, 26, 32), "relu1": (26, 26, 32), "pool1": (13, 13, 32)},
        **{"flatten": (5408,), "norm1": (5408,), "dense1": (512,), "relu2": (512,)},
        **{"dense2": (128,), "relu3": (128,), "dense3": (26,), "softmax": (26,)},
    }
    assert isinstance(network.model.conv1, nnx.Conv)


def test_the_digit_network_is_the_published_one_with_either_kernel():
    assert cx.digit_network().parameters == 85_670
    for kernel, side in ((5, 8), (4, 9)):
        shapes = {stage.name: stage.shape for stage in cx.digit_network(kernel).stages}
        assert (shapes["conv2"], shapes["pool2"]) == ((side, side, 40), (4, 4, 40))


def test_multiplications_are_counted():
    counts = [stage.multiplications for stage in cx.digit_network().stages]
    assert sum(counts) == 24 * 24 * 20 * 25 + 8 * 8 * 40 * 500 + 640 * 100 + 100 * 10


@pytest.mark.parametrize(
    ("name", "strokes", "label"),
    [("digits", SEVEN, "7"), ("letters", CAPITAL_A, "A"), ("letters-deep", CAPITAL_A, "A")],
)
def test_size_and_place_do_not_change_the_answer(name, strokes, label):
    network = cx.pretrained(name)
    first = network.read(cx.Drawing(strokes))
    assert first.label == label
    for scale, shift in ((0.01, 0), (900, 0), (20, 5000)):
        moved = network.read(cx.Drawing([np.array(line) * scale + shift for line in strokes]))
        np.testing.assert_allclose(moved.probabilities, first.probabilities, atol=1e-4)


@pytest.mark.parametrize("nothing", [None, cx.Drawing([]), cx.Drawing([[]]), np.zeros((50, 50))])
def test_reading_nothing_is_refused(nothing):
    with pytest.raises(cx.InputError):
        cx.pretrained("digits").read(nothing)


def test_the_shipped_digit_network_reads_the_mnist_sample_and_knows_how_well():
    evaluation = cx.pretrained("digits").evaluate(cx.load_dataset("digits-starter").test)
    assert evaluation.accuracy >= 0.992
    assert evaluation.calibration_error < 0.02


@pytest.mark.parametrize("name", ["digits", "letters", "letters-deep"])
def test_shipped_first_maps_are_alive_and_leave_paper_pale(name):
    maps = cx.pretrained(name).read(cx.Drawing(CAPITAL_A)).layers["conv1"]
    scales = np.abs(maps).max(axis=(0, 1))
    assert (np.abs(maps[0, 0]) < 0.15 * scales).all()
    assert (maps.max(axis=(0, 1)) > 0.15 * scales).all()


def test_changing_one_pretrained_network_leaves_the_next_alone():
    cx.pretrained("digits").weights["conv1"]["bias"] += 100
    assert cx.pretrained("digits").weights["conv1"]["bias"].max() < 100


@pytest.mark.parametrize("count", [0, 1, 129])
def test_predict_takes_any_number_of_images_on_either_scale(count):
    network, images = cx.pretrained("digits"), cx.load_dataset("digits-starter").test.images[:count]
    singly = [network.read(image, frame=False).probabilities for image in images]
    for scaled in (images, images / 255, images.astype(float)):
        np.testing.assert_allclose(network.predict(scaled), np.reshape(singly, (-1, 10)), atol=1e-5)


def test_bad_images_and_foreign_classes_are_refused():
    network = cx.Network(TINY, DIGITS)
    for images in (np.zeros((28, 28)), np.full((1, 28, 28), np.nan), np.full((1, 28, 28), -1)):
        with pytest.raises(cx.InputError):
            network.predict(images)
    with pytest.raises(cx.InputError, match="not the network's"):
        network.evaluate(cx.load_dataset("letters-starter").test)
    with pytest.raises(cx.InputError, match=r"data\.test"):
        network.evaluate(cx.load_dataset("digits-starter"))


def test_an_evaluation_worked_out_on_paper():
    evaluation = Evaluation(np.array([[0.9, 0.1], [0.9, 0.1], [0.3, 0.7]]), np.array([0, 1, 1]))
    assert evaluation.accuracy == pytest.approx(2 / 3)
    assert evaluation.calibration_error == pytest.approx((2 * 0.4 + 0.3) / 3)
    assert evaluation.loss() == pytest.approx(-np.log(0.9 * 0.1 * 0.7) / 3)
    assert evaluation.loss("quadratic") == pytest.approx((0.01 + 0.81 + 0.09) / 3)


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([cx.MaxPool(8), cx.Conv(8, 5)], r"Layer 2, Conv\(8, 5\), gets 3 × 3 × 1 .* does not fit"),
        ([cx.Conv(8, 3), cx.Dense(10)], r"Layer 2, Dense\(10\), gets 26 × 26 × 8 .* Flatten"),
        ([cx.Flatten(), cx.MaxPool()], r"Layer 2, MaxPool\(2\), gets 784 values"),
        ([cx.Flatten(), cx.Dense(9)], r"gives 9 values, but there are 10 classes"),
        ([cx.ReLU, cx.Flatten()], r"Layer 1, .* is not a layer"),
        ([cx.Flatten(), cx.Dense(900_000), cx.Dense(10)], r"the limit is 50,000,000"),
        ([cx.Conv(10**9, 3)], r"over 1,000,000 values"),
        ([], r"End with Flatten\(\), Dense\(10\)"),
    ],
)
def test_an_impossible_stack_names_the_layer_and_the_shape(layers, message):
    with pytest.raises(cx.InputError, match=message):
        cx.Network(layers, DIGITS)


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [(cx.Conv, (0, 3)), (cx.Conv, (8, 2.5)), (cx.Dropout, (1,)), (cx.BatchNorm, (32,))],
)
def test_a_layer_checks_its_numbers(kind, arguments):
    with pytest.raises(cx.InputError, match=kind.__name__):
        kind(*arguments)


def test_importing_loads_nothing_heavy_and_use_changes_no_setting():
    script = """
import os, sys
import cnn_explorable as cx
assert not {"jax", "numpy", "ipywidgets"} & set(sys.modules)
import flax.nnx, jax
before = dict(jax.config.values), dict(os.environ)
cx.Explorer(cx.pretrained("digits")), cx.train
assert before == (dict(jax.config.values), dict(os.environ))
assert not {"tensorflow_datasets", "plotly", "scipy.ndimage"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
