import math
from types import SimpleNamespace

import loops
import numpy as np
import pytest
from samples import SEVEN, SHAPED, UNUSUAL, any_network, noise_for, random_layers, scrambled

import cnn_explorable as cx

IMAGE = np.random.default_rng(0).random((28, 28), np.float32)  # with no ties for max pooling


def assert_close(found, expected):
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, atol=2e-4 * np.abs(expected).max() + 1e-12)


@pytest.mark.parametrize("name", ["digits", *UNUSUAL, *SHAPED, 1, 2, 3])
def test_they_equal_a_backward_pass_in_plain_loops(name):
    network = any_network(name) if isinstance(name, str) else scrambled(random_layers(name))
    image = noise_for(network)
    found, (layers, weights) = (
        network.gradients(image, "4", frame=False),
        loops.backward(network, image, "4"),
    )
    probability = loops.forward(network, image)[-1][4]
    assert found.loss == pytest.approx(-math.log(probability), rel=1e-4)
    assert_close(found.image, layers.pop("input").reshape(image.shape))
    assert_close(found.layers["softmax"], -np.eye(10)[4] / probability)
    assert list(found.layers) == list(network.read(image, frame=False).layers)
    for layer, expected in layers.items():
        assert_close(found.layers[layer], expected)
    assert {layer: set(own) for layer, own in found.weights.items()} == {
        layer: set(own) for layer, own in weights.items()
    }
    for layer, own in weights.items():
        for part, expected in own.items():
            assert_close(found.weights[layer][part], expected)


@pytest.mark.parametrize("name", ["every kind", "no dense"])
def test_they_equal_finite_differences(name):
    network, rng, tiny = any_network(name), np.random.default_rng(1), 1e-6
    found = network.gradients(IMAGE, "2", frame=False)

    def loss(image, weights):
        return -math.log(
            loops.forward(
                SimpleNamespace(layers=network.layers, stages=network.stages, weights=weights),
                image,
            )[-1][2]
        )

    base, direction = loss(IMAGE, network.weights), rng.normal(size=(28, 28))
    slope = (loss(IMAGE + tiny * direction, network.weights) - base) / tiny
    assert (found.image * direction).sum() == pytest.approx(slope, rel=2e-3)
    for layer, own in found.weights.items():
        for part, gradient in own.items():
            direction, arrays = rng.normal(size=gradient.shape), network.weights[layer]
            moved = {layer: arrays | {part: np.asarray(arrays[part]) + tiny * direction}}
            slope = (loss(IMAGE, network.weights | moved) - base) / tiny
            assert (gradient * direction).sum() == pytest.approx(slope, rel=2e-3)


def test_a_drawing_is_framed_as_for_reading_and_a_sure_answer_keeps_its_tiny_loss():
    network, drawing = cx.pretrained("digits"), cx.Drawing(SEVEN)
    found, reading = network.gradients(drawing, 7), network.read(drawing)
    others = np.delete(reading.probabilities, 7).sum()
    assert 0 < found.loss == pytest.approx(others, rel=1e-2)
    assert found.layers["dense2"][7] == pytest.approx(-others, rel=1e-3)
    with pytest.raises(cx.InputError, match="No class is called 'A'"):
        network.gradients(drawing, "A")


def test_activations_are_one_layer_of_each_reading():
    network, images = any_network("every kind"), cx.local_dataset("digits").test.images[:130]
    for layer in ("conv1", "pool2", "softmax"):
        found = network.activations(images, layer)
        assert len(found) == 130
        for row in (0, 129):
            assert_close(found[row], network.read(images[row], frame=False).layers[layer])
    with pytest.raises(cx.InputError, match="No layer is called 'conv9'"):
        network.activations(images, "conv9")
    with pytest.raises(cx.InputError, match="at a time"):
        cx.pretrained("digits").activations(np.zeros((30_000, 28, 28), np.uint8), "conv1")
