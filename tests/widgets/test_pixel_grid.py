import asyncio

import numpy as np
from PIL import Image, ImageDraw
from pointing import draw, marks, middle_of, words
from samples import SEVEN

import cnn_explorable as cx
from cnn_explorable.pictures.marks import Text
from cnn_explorable.widgets.pixel_grid.colour_picture import TILES
from cnn_explorable.widgets.pixel_grid.numbers_picture import number_tiles

DIGITS = cx.pretrained("digits")


def photo_of_seven():
    photo = Image.new("RGB", (300, 300), (240, 230, 200))
    ImageDraw.Draw(photo).line([(80, 60), (220, 60), (130, 250)], (10, 20, 160), 14)
    return photo


def test_all_784_numbers_are_written_and_any_can_be_pointed_at():
    grid = cx.PixelGrid(DIGITS)
    texts = [t for t in marks(grid.pictures()[1], Text) if number_tiles(28).tile(0).holds(t.x, t.y)]
    written = np.reshape([float(text.text) for text in texts], (28, 28))
    np.testing.assert_allclose(written, grid.reading.image, atol=0.00501)
    grid.on_point(1, middle_of(number_tiles(28), 9, 27, 0))
    for key in ("ArrowRight", "ArrowDown"):
        grid.on_key(1, key)
    assert grid.pixel == (10, 27)


def test_framing_off_leaves_the_ink_where_it_was_drawn_even_for_a_follower():
    explorer = cx.Explorer(DIGITS, layers=[])
    grid = cx.PixelGrid(explorer)
    draw(explorer, [[(0.6 + x / 3, y / 3) for x, y in SEVEN[0]]])
    grid.framing = "off"
    image = grid.seen.image
    assert image[:10, 17:].sum() == image.sum() > 5
    np.testing.assert_array_equal(
        grid.seen.probabilities, DIGITS.read(image, frame=False).probabilities
    )
    assert grid.seen.probabilities[7] < 0.5 < explorer.reading.probabilities[7]


def test_a_data_set_image_is_never_reframed():
    grid = cx.PixelGrid(DIGITS, view="framing")
    grid.pick(index=3)
    grid.framing = "off"
    assert grid.seen is grid.reading
    assert "came framed" in words(grid)


def test_the_photo_is_made_up_until_the_learner_gives_one():
    grid = cx.PixelGrid(DIGITS, view="colour")
    assert "made-up" in words(grid)
    grid.show(photo_of_seven())
    grid.on_click(1, middle_of(TILES, 11, 28, 2))
    assert "made-up" not in words(grid)
    assert "Your photo, row 11, column 28: red 10, green 20, blue 160, brightness 33" in (
        grid.summary()
    )


def test_a_photo_that_opens_late_does_not_replace_a_newer_drawing():
    async def scene():
        grid = cx.PixelGrid(DIGITS, view="colour")
        grid.show(photo_of_seven())
        assert "opening your photo" in words(grid)
        draw(grid, SEVEN)
        await grid.jobs.wait()
        assert "made-up" in words(grid)

    asyncio.run(scene())
