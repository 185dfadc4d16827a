import math

import numpy as np
import pytest
from pointing import draw, words
from samples import EVERY_NETWORK, any_network

import cnn_explorable as cx

DIGITS = cx.pretrained("digits")


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_any_network_can_come_later_and_the_pad_can_be_empty(name):
    grid = cx.PixelGrid(DIGITS, view="framing")
    window, softmax = cx.Convolution(grid, filter=19), cx.Softmax(grid)
    softmax.selected, softmax.edits = "7", {"3": 4}
    grid.state.network = network = any_network(name)
    np.testing.assert_allclose(softmax.probabilities, grid.reading.probabilities, atol=1e-5)
    if isinstance(network.layers[0], cx.Conv):
        window.filter = 0
        np.testing.assert_allclose(window.map, grid.reading.layers["conv1"][..., 0], atol=1e-5)
    elif "conv1" in network.weights and name != "no dense":
        assert "rescaled for pixels" in words(window)
    else:
        assert "does not begin with a convolution" in words(window)
    assert {widget.picture().width for widget in (grid, window, softmax)} == {1856}

    draw(grid, [[(0.3, 0.3)]])
    draw(grid, [])
    for grid.view in ("numbers", "colour", "framing"):
        grid.on_key(1, "ArrowLeft")
        assert grid.summary() == "Nothing to read yet."
    assert np.ptp(window.map) == 0
    blank = network.read(np.zeros(network.input_shape), frame=False)
    np.testing.assert_allclose(softmax.probabilities, blank.probabilities, atol=1e-5)
    assert grid.state.problem == ""


@pytest.mark.parametrize(
    ("kind", "bad"),
    [
        (cx.PixelGrid, {"view": "color", "framing": False, "pixel": (28, 0), "photo_pixel": 3}),
        (cx.Convolution, {"filter": 20, "weights": [[1, 2]], "bias": math.nan, "stride": 0}),
        (cx.Convolution, {"weights": np.ones((29, 29)), "padding": -1, "position": (0, 26)}),
        (cx.Convolution, {"weights": [[math.inf]], "weight": (3, 0), "speed": 0}),
        (cx.Softmax, {"selected": "A", "edits": {"A": 1}}),
        (cx.Softmax, {"edits": {"1": math.nan}}),
    ],
)
def test_bad_values_are_refused_and_change_nothing(kind, bad):
    widget = kind(DIGITS)
    before = widget.pictures()
    for name, value in bad.items():
        with pytest.raises(cx.InputError):
            setattr(widget, name, value)
    assert widget.pictures() == before
