import io

import numpy as np
import pytest
from PIL import Image, ImageColor

import cnn_explorable as cx
from cnn_explorable.pictures.array_grid import array_grid_picture
from cnn_explorable.pictures.colours import BLUE, INK, ORANGE, PAPER
from cnn_explorable.pictures.marks import SHARPNESS, Cells, Text
from cnn_explorable.pictures.png import MARGIN


def marks(shown, kind):
    (panel,) = array_grid_picture(shown.grids, shown.columns).panels
    return [mark for mark in panel.marks if isinstance(mark, kind)]


def first_row(shown):
    """The colours that a reader sees along the top of the first array."""
    image = Image.open(io.BytesIO(shown._repr_mimebundle_()[0]["image/png"])).convert("RGB")
    grid = marks(shown, Cells)[0]
    xs = grid.rect.x + (np.arange(grid.columns) + 0.1) * grid.rect.width / grid.columns
    return [image.getpixel(tuple(SHARPNESS * (MARGIN + np.r_[x, grid.rect.y + 1]))) for x in xs]


@pytest.mark.parametrize(
    ("array", "kind", "colours"),
    [
        ([[-2, 0, 2]], None, [BLUE, PAPER, ORANGE]),
        (np.uint8([[0, 255]]), None, [PAPER, INK]),
        ([[0, 1]], "ink", [PAPER, INK]),
        ([[0, 255]], "light", ["black", "white"]),
        (np.uint8([[[255, 0, 0], [1, 2, 3]]]), None, ["red", "#010203"]),
        (np.zeros((2, 2)), None, [PAPER, PAPER]),
    ],
)
def test_each_kind_has_its_colours(array, kind, colours):
    assert first_row(cx.show(array, kind=kind)) == list(map(ImageColor.getrgb, colours))


def test_a_small_array_has_its_label_its_numbers_and_its_scale():
    shown = cx.show({"<b>edge": [[-1.5, 0], [1, 0.25]]})
    texts = [text.text for text in marks(shown, Text)]
    assert texts == ["<b>edge", "−1.50", "0.00", "1.00", "0.25", "−1.5", "1.5"]
    assert repr(shown) == "<Picture>"


def test_a_narrow_colour_bar_has_one_label():
    shown = cx.show([[[-0.1234]]] * 16, columns=16)
    assert [text.text for text in marks(shown, Text) if text.text] == ["±0.12"]


def test_stacks_of_images_and_of_maps_are_split_and_may_share_a_scale():
    maps = np.ones((26, 26, 3)) * [1, -2, 4]
    assert [plate.scale for plate in cx.show(maps).grids] == [1, 2, 4]
    assert [plate.scale for plate in cx.show(maps, shared_scale=True).grids] == [4, 4, 4]
    assert [plate.kind for plate in cx.show(np.zeros((40, 28, 28))).grids] == ["ink"] * 40
    assert cx.show(np.zeros((40, 28, 28))).picture().width <= 928 * SHARPNESS


@pytest.mark.parametrize(
    ("arrays", "options", "words"),
    [
        ("seven.png", {}, "finite numbers"),
        ([[1, np.nan]], {}, "finite numbers"),
        ([[1, 2], [3]], {}, "not arrays"),
        (np.zeros((3, 3, 3)), {}, "give a list"),
        (np.zeros((3, 3, 1, 8)), {}, "must have the shape"),
        (np.zeros((300, 2, 2)), {}, "Show a part"),
        (np.zeros((99, 99)), {"numbers": True}, "do not fit"),
        ([[1]], {"labels": ["a", "b"]}, "one label"),
        ([[1]], {"kind": "grey"}, "one of"),
        ([[1]], {"columns": 0}, "columns"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_the_cure(arrays, options, words):
    with pytest.raises(cx.InputError, match=words):
        cx.show(arrays, **options)
