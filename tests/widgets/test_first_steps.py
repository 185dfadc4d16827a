"""PixelGrid, Convolution and Softmax."""

import asyncio
import math

import numpy as np
import pytest
from PIL import Image, ImageDraw
from samples import EVERY_NETWORK, SEVEN, any_network

import cnn_explorable as cx
from cnn_explorable.explain.sliding import PRESETS
from cnn_explorable.pictures.channels import TILES
from cnn_explorable.pictures.convolution import Bench
from cnn_explorable.pictures.marks import Box, Text
from cnn_explorable.pictures.pixel_numbers import GRID

DIGITS = cx.pretrained("digits")


def draw(widget, strokes):
    points = [[[round(1000 * x), round(1000 * y)] for x, y in stroke] for stroke in strokes]
    widget.pad.paper.set_state({"page": {"strokes": points, "sample": False}})


def middle(tiles, *index):
    x, y, width, height = tiles.rect(index, index)
    return x + width / 2, y + height / 2


def marks(picture, kind):
    return [mark for panel in picture.panels for mark in panel.marks if isinstance(mark, kind)]


def words(widget):
    return " ".join(text.text for view in widget._views for text in marks(view.picture, Text))


def beat(widget):
    widget._metronome.pointer.width += 1


def photo_of_seven():
    photo = Image.new("RGB", (300, 300), (240, 230, 200))
    ImageDraw.Draw(photo).line([(80, 60), (220, 60), (130, 250)], (10, 20, 160), 14)
    return photo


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
    else:
        assert "does not begin with a convolution" in words(window)
    assert {widget.picture().width for widget in (grid, window, softmax)} == {1856}

    draw(grid, [[(0.3, 0.3)]])
    draw(grid, [])
    for grid.view in ("numbers", "colour", "framing"):
        grid.on_key(1, "ArrowLeft")
        assert grid.summary() == "Nothing to read yet."
    assert np.ptp(window.map) == 0
    np.testing.assert_allclose(softmax.probabilities, 1 / len(network.classes))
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


def test_all_784_numbers_are_written_and_any_can_be_pointed_at():
    grid = cx.PixelGrid(DIGITS)
    texts = [t for t in marks(grid.pictures()[1], Text) if GRID.tile(0).holds(t.x, t.y)]
    written = np.reshape([float(text.text) for text in texts], (28, 28))
    np.testing.assert_allclose(written, grid.reading.image, atol=0.00501)
    grid.on_point(1, middle(GRID, 9, 27, 0))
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
    grid.on_click(1, middle(TILES, 11, 28, 2))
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


def test_dragging_the_window_fills_the_map_and_shows_the_products():
    window = cx.Convolution(DIGITS, filter="left")
    image = Bench.of(window.slide).image
    window.on_drag(0, middle(image, 0, 0, 0), middle(image, 15, 15, 0))
    assert (window.position, window.whole) == ((14, 14), False)
    products = window.reading.image[14:17, 14:17] * PRESETS["left"]
    texts = [text.text.replace("−", "-") for text in marks(window.pictures()[1], Text)]
    end = texts.index("9 products")
    assert products.any()
    np.testing.assert_allclose(np.array(texts[end - 9 : end], float), products.flat, atol=0.0051)
    assert float(texts[-1]) == pytest.approx(products.sum(), abs=0.0051)
    drawn = window.pictures()[0].panels[2].marks[-4]
    assert np.count_nonzero(list(drawn.shades)) == 14 * 26 + 15


def test_a_weight_is_dragged_from_its_first_value_and_the_preset_comes_back():
    window = cx.Convolution(DIGITS)
    x, y = middle(Bench.of(window.slide).filter, 2, 0, 0)
    window.on_click(0, (x, y))
    window._value.value = 0.25
    assert window.weights[2] == (0.25, 0, 0)
    for rise in (10, 60, 20):
        window.on_drag(0, (x, y), (x, y - rise))
    assert (window.filter, window.weights[2]) == ("own", (0.75, 0, 0))
    window.filter = "top"
    assert window.weights[2] == (0, 0, 0)


def test_grey_weights_are_black_grey_and_white():
    window = cx.Convolution(DIGITS)
    window.grey = True
    boxes = [mark for mark in window.pictures()[0].panels[1].marks if isinstance(mark, Box)]
    assert [box.colour for box in boxes[::3]] == ["#000000", "#ffffff", "#808080"]


def test_play_moves_only_on_a_beat_and_stops_after_one_pass():
    window = cx.Convolution(DIGITS)
    window.stride, window.speed, window.playing = 4, 30, True
    places = [window.position]
    for _ in range(49):
        beat(window)
        places.append(window.position)
    assert places == sorted(places)
    assert (places[0], places[-1], window.playing) == ((0, 0), (6, 6), False)
    assert len(set(places)) > 4
    assert "cx-beating" not in window._metronome._dom_classes


def test_a_dragged_score_changes_the_shares_until_the_input_changes():
    softmax = cx.Softmax(DIGITS)
    own = softmax.reading.layers["dense2"].tolist()
    softmax.on_drag(1, (310, 120), (800, -500))
    own[3] = softmax._columns.limit
    powers = [math.exp(score) for score in own]
    np.testing.assert_allclose(softmax.probabilities, np.array(powers) / sum(powers))
    assert softmax.summary().startswith("Read as 3, with your changes")
    assert softmax.reading.layers["dense2"][3] < own[3]
    draw(softmax, SEVEN)
    assert softmax.edits == {}


def test_softmax_leaves_a_shared_input_alone():
    explorer = cx.Explorer(DIGITS, layers=[])
    reading = explorer.reading
    assert cx.Softmax(explorer).reading is reading
