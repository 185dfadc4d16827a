import loops
import numpy as np
import pytest
from samples import SEVEN, any_network

import cnn_explorable as cx
from cnn_explorable.explain.sliding import PRESETS, Slide, learned_filters


@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(3, 1, 0), (3, 2, 1), (4, 3, 2), (1, 5, 0), (30, 1, 1)]
)
def test_a_map_is_what_plain_loops_give(size, stride, padding):
    rng = np.random.default_rng(0)
    image, weights = rng.random((28, 28)), rng.normal(size=(size, size))
    expected = loops.convolve(image[..., None], weights[..., None, None], [0.3], stride, padding)
    np.testing.assert_allclose(Slide(image, weights, 0.3, stride, padding).map, expected[..., 0])


@pytest.mark.parametrize(
    ("name", "edge"),
    [("top", (10, 14)), ("left", (14, 10)), ("bottom", (18, 14)), ("right", (14, 18))],
)
def test_each_edge_finder_peaks_on_its_edge_of_a_square(name, edge):
    image = np.zeros((28, 28))
    image[10:19, 10:19] = 1
    found = Slide(image, np.array(PRESETS[name]), padding=1).map
    assert found[edge] == found.max() == 3
    assert np.count_nonzero(found == 3) == 7


def test_a_window_is_centred_on_the_pointer_and_kept_on_the_image():
    slide = Slide(np.zeros((28, 28)), np.ones((3, 3)), stride=2)
    assert slide.place_over(5.5, 9.5) == (2, 4)
    assert slide.place_over(-40, 99) == (0, 12)


def test_only_a_first_layer_has_filters_that_read_the_image():
    assert learned_filters(any_network("no dense")) == []
    network = any_network("every kind")
    reading = network.read(cx.Drawing(SEVEN))
    maps = [
        Slide(reading.image, each.weights, each.bias, each.stride, each.padding).map
        for each in learned_filters(network)
    ]
    np.testing.assert_allclose(np.stack(maps, axis=-1), reading.layers["conv1"], atol=1e-5)
