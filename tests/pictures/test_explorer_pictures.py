from itertools import combinations

import numpy as np
import pytest
from PIL import ImageColor
from samples import EVERY_NETWORK, SEVEN, any_network

import cnn_explorable as cx
from cnn_explorable.explain.arithmetic import explain
from cnn_explorable.explain.cells import Region, values_of
from cnn_explorable.pictures.colours import BLUE, INK, ORANGE, PAPER
from cnn_explorable.pictures.marks import Text, number, percent
from cnn_explorable.pictures.network.diagram import diagram
from cnn_explorable.pictures.network.inspector import inspector
from cnn_explorable.pictures.network.layout import ends_sheet, layers_sheet
from cnn_explorable.pictures.png import render


def sheets(network):
    return ends_sheet(network), layers_sheet(network, [stage.name for stage in network.stages])


def some_cells(network, reading):
    rng = np.random.default_rng(0)
    kernels = [f"{s.name}.kernel" for s in network.stages if isinstance(s.layer, cx.Conv)]
    for layer in ("input", *reading.layers, *kernels):
        shape = values_of(network, reading, layer).shape
        for index in (np.subtract(shape, 1), *rng.integers(shape, size=(15, len(shape)))):
            yield cx.Cell(layer, tuple(index.tolist()))


def texts(picture):
    return [mark for panel in picture.panels for mark in panel.marks if isinstance(mark, Text)]


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_every_number_is_where_the_pointer_finds_it_in_its_own_colour(name):
    network = any_network(name)
    reading = network.read(cx.Drawing(SEVEN))
    painted = [(s, render(s.picture(s.panels(reading), None))) for s in sheets(network)]
    for cell in some_cells(network, reading):
        ((sheet, image),) = [pair for pair in painted if pair[0].rect(Region.of(cell))]
        x, y, width, height = sheet.rect(Region.of(cell))
        assert sheet.cell_at(x + width / 2, y + height / 2) == cell
        if cell.layer == "softmax" or width < 1.5:
            continue
        values = values_of(network, reading, cell.layer)
        peers = values if values.ndim == 1 else values[..., cell.index[-1]]
        share = values[cell.index] / (1 if cell.layer == "input" else np.abs(peers).max() or 1)
        full = INK if cell.layer == "input" else ORANGE if share > 0 else BLUE
        colour = abs(share) * np.array(ImageColor.getrgb(full))
        colour += (1 - abs(share)) * np.array(ImageColor.getrgb(PAPER))
        if cell.layer == "input" and reading.image.ndim == 3:
            colour = 255 * share * np.eye(3)[cell.index[2]]
        found = image.getpixel((int(2 * x + width), int(2 * y + min(height, 4))))
        np.testing.assert_allclose(found, colour, atol=6, err_msg=str(cell))


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_panels_never_overlap_or_move(name):
    network = any_network(name)
    for sheet in sheets(network):
        rects = [panel.rect for panel in sheet.panels(network.read(cx.Drawing(SEVEN)))]
        assert rects == [panel.rect for panel in sheet.panels(None)]
        for a, b in combinations(rects, 2):
            across, down = (
                min(a.right, b.right) - max(a.x, b.x),
                min(a.bottom, b.bottom) - max(a.y, b.y),
            )
            assert min(across, down) < 0.01, (a, b)


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_the_inspector_shows_any_value_and_no_words_collide(name):
    network = any_network(name)
    reading = network.read(cx.Drawing(SEVEN))
    for cell in list(some_cells(network, reading))[::4]:
        shown = texts(inspector(network, explain(network, reading, cell), "hint"))
        value = values_of(network, reading, cell.layer)[cell.index]
        assert shown[-1].text == (percent if cell.layer == "softmax" else number)(value)
        spans = [
            (t.x - t.width * {"left": 0, "center": 0.5, "right": 1}[t.align], t) for t in shown
        ]
        assert all(left >= 0 and left + text.width <= 896 for left, text in spans)
        for (a_left, a), (b_left, b) in combinations(spans, 2):
            apart = max(a_left, b_left) >= min(a_left + a.width, b_left + b.width)
            assert apart or abs(a.y - b.y) > 9, (cell, a, b)


def test_numbers_read_well():
    assert [number(v) for v in (-0.001, -1.234, 56.78, 1234.5)] == ["0.00", "−1.23", "56.8", "1234"]
    assert [percent(v) for v in (1e-9, 0.5, 1)] == ["<0.1%", "50.0%", ">99.9%"]


def test_a_diagram_names_the_shapes():
    network = cx.digit_network()
    labels = {text.text for text in texts(diagram(network.stages))}
    assert {
        "28 × 28",
        "24 × 24 × 20",
        "12 × 12 × 20",
        "8 × 8 × 40",
        "640",
        "conv2, relu2",
    } <= labels
