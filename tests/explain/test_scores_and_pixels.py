import math

import numpy as np
import pytest
from PIL import Image
from samples import any_network

from cnn_explorable.explain.pixels import brightness, halfway_framed, square_photo
from cnn_explorable.explain.scores import reading_of_scores
from cnn_explorable.pictures.rounding import adding_up_to


@pytest.mark.parametrize("shift", [0, -1e4, 1e4])
def test_shares_depend_only_on_differences(shift):
    scores = np.array([math.log(count) for count in range(1, 11)]) + shift
    reading = reading_of_scores(any_network("no convolution"), np.zeros((28, 28)), scores)
    np.testing.assert_allclose(reading.probabilities, np.arange(1, 11) / 55)


def test_a_hundred_squares_are_shared_out_to_the_nearest():
    assert adding_up_to(100, np.array([33.4, 33.3, 33.3]), 0).tolist() == [34, 33, 33]
    for shares in np.random.default_rng(0).dirichlet([0.3] * 26, 200):
        counts = adding_up_to(100, 100 * shares, 0)
        assert counts.sum() == 100
        assert np.abs(counts - 100 * shares).max() < 1


def test_brightness_is_pillows():
    colours = np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8)
    grey = np.asarray(Image.fromarray(colours).convert("L"))
    np.testing.assert_allclose(brightness(colours), grey, atol=0.51)


def test_a_stroke_is_shrunk_in_place_then_centred_then_resized():
    steps = halfway_framed([np.array([[3, 4], [3, 8]]) / 28], pen=2 / 28, size=18, side=28)
    area = 2 * 4 + math.pi  # a bar with round ends
    for name, middle, zoom in [
        ("off", (6, 3), 1),
        ("centred", (14, 14), 1),
        ("resized", (14, 14), 3),
    ]:
        image, places = steps[name], np.arange(28) + 0.5
        assert image.sum() == pytest.approx(area * zoom**2, rel=0.06)
        centre = np.array([image.sum(axis=1), image.sum(axis=0)]) @ places / image.sum()
        np.testing.assert_allclose(centre, middle, atol=0.1)


def test_a_photo_is_squared_on_white_without_being_stretched():
    wide = Image.new("RGBA", (400, 200), (200, 10, 30, 255))
    wide.paste((0, 0, 0, 0), (0, 0, 100, 200))
    photo = square_photo(wide)
    red = (photo == (200, 10, 30)).all(axis=-1)
    assert red.mean() == pytest.approx(3 / 8, abs=0.01)
    assert (photo[~red] == 255).mean() > 0.98
