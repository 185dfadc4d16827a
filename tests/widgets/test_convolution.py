import numpy as np
import pytest
from pointing import marks, middle_of, tick, words

import cnn_explorable as cx
from cnn_explorable.explain.sliding import PRESETS
from cnn_explorable.pictures.marks import Box, Text
from cnn_explorable.widgets.convolution.picture import SlideLayout

DIGITS = cx.pretrained("digits")


def test_dragging_the_window_fills_the_map_and_shows_the_products():
    window = cx.Convolution(DIGITS, filter="left")
    image = SlideLayout.of(window.slide).image
    window.on_drag(0, middle_of(image, 0, 0, 0), middle_of(image, 15, 15, 0))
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
    x, y = middle_of(SlideLayout.of(window.slide).filter, 2, 0, 0)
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
    assert [box.colour for box in boxes[::3]] == [f"rgb({n},{n},{n})" for n in (0, 255, 128)]


def test_play_moves_only_on_a_tick_and_stops_after_one_pass():
    window = cx.Convolution(DIGITS)
    window.stride, window.speed, window.playing = 4, 30, True
    places = [window.position]
    for _ in range(49):
        tick(window)
        places.append(window.position)
    assert places == sorted(places)
    assert (places[0], places[-1], window.playing) == ((0, 0), (6, 6), False)
    assert len(set(places)) > 4
    assert "cx-ticking" not in window._timer._dom_classes


def test_a_learners_filter_outlasts_the_presets():
    window = cx.Convolution(DIGITS)
    assert "your own" not in dict(window._menu.options)
    window.set_together(weights=[[1, 2], [3, 4]], bias=5)
    for window._menu.value in ("blur", 3, "own"):
        pass
    assert (window.filter, window.weights, window.bias) == ("own", ((1, 2), (3, 4)), 5)


def test_after_a_paused_play_the_next_map_is_whole():
    window = cx.Convolution(DIGITS)
    window.playing = True
    tick(window)
    window.playing = False
    assert not window.whole
    window.show(cx.Drawing([[(0, 0), (1, 1)]]))
    assert window.whole
    window.padding = 2
    assert "padding: 0" not in words(window)
