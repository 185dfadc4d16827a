import loops
import numpy as np
import pytest
from PIL import ImageColor
from pointing import marks, texts
from samples import TINY, scrambled

import cnn_explorable as cx
from cnn_explorable.pictures.colours import INK, ORANGE, PALETTE, signed_shades
from cnn_explorable.pictures.marks import Box, number
from cnn_explorable.pictures.png import render

DIGITS = cx.pretrained("digits")


def test_pooling_starts_from_the_networks_own_window_and_shows_its_numbers():
    widget = cx.PoolingComparison(scrambled(TINY))
    assert (widget.layer, widget.size) == ("relu1", 4)
    widget.pinned = cx.Cell("relu1", (4, 8, channel := widget.maps[1]))
    widget.on_key(2, "ArrowRight")
    value = widget.reading.layers["pool1"][1, 3, channel]
    assert f"block at row 1, column 3: max {number(value)}" in widget.summary()


def test_the_picture_holds_each_version_and_a_dot_on_the_winner():
    widget = cx.PoolingComparison(DIGITS)
    widget.size, channel = 3, widget.maps[0]
    maps = loops.forward(DIGITS, widget.reading.image)[1][..., channel, None]
    row, column, _ = np.unravel_index(maps.argmax(), maps.shape)
    painted, cell = render(widget.pictures()[2]._replace(overlay=[])), 7.5

    def colour(version, across=0.5):
        x, y = 194 * version + (column + across) * cell, 26 + (row + 0.5) * cell
        return painted.getpixel((int(2 * x), int(2 * y)))

    average = loops.pool(maps, 3, np.mean)[row // 3, column // 3]
    assert colour(0) == ImageColor.getrgb(INK)
    assert colour(0, across=0.2) == colour(1) == ImageColor.getrgb(ORANGE)
    np.testing.assert_allclose(colour(2), PALETTE[signed_shades(average, maps.max())][0], atol=10)


def test_the_changes_are_those_of_the_shifted_image():
    widget = cx.PoolingComparison(DIGITS)
    widget.size, widget.right = 3, 0
    assert set(widget.changes.values()) == {0}
    widget.on_key(0, "ArrowUp")
    image = widget.reading.image
    moved = np.vstack([image[1:], np.zeros((1, 28))])
    maps = [loops.forward(DIGITS, each)[1] for each in (image, moved)]
    for name, size, rule in (
        ("no pooling", 1, np.max),
        ("max", 3, np.max),
        ("average", 3, np.mean),
    ):
        before, after = (loops.pool(each, size, rule) for each in maps)
        share = abs(after - before).sum() / before.sum()
        assert widget.changes[name] == pytest.approx(share, abs=1e-4)
        assert f"{share:.0%}" in texts(widget)


def test_changes_over_100_percent_have_bars_of_their_own_lengths():
    widget = cx.PoolingComparison(DIGITS)
    widget.set_together(right=4, down=4)
    shares = np.array(list(widget.changes.values()))
    bars = [box.rect.width for box in marks(widget.pictures()[0], Box) if box.colour == ORANGE]
    assert shares.min() > 1
    np.testing.assert_allclose(np.array(bars) / max(bars), shares / shares.max(), atol=0.01)
