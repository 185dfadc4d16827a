"""The Explorer's flow, and what Backprop shares with it."""

import re
from itertools import combinations

import numpy as np
import pytest
from pointing import draw, marks, on_screen, tick, words
from samples import DIGITS, EVERY_NETWORK, SEVEN, any_network, scrambled

import cnn_explorable as cx
from cnn_explorable.explain.cells import Region
from cnn_explorable.pictures.colours import BLUE, ORANGE
from cnn_explorable.pictures.marks import Curve, Rect, Text, Veil

DEEP = [*[cx.Conv(4, 3, padding=1), cx.BatchNorm(), cx.ReLU()] * 9, cx.Flatten(), cx.Dense(10)]
WIDE = [cx.Conv(300, 5, stride=3), cx.ReLU(), cx.MaxPool(4), cx.Flatten(), cx.Dense(2000)]


def network_called(name):
    if name == "wide":
        return scrambled([*WIDE, cx.ReLU(), cx.Dense(120)], [f"class {n}" for n in range(120)])
    return scrambled(DEEP, DIGITS) if name == "deep" else any_network(name)


def overlay(widget, kind):
    return [mark for mark in widget._views[0].picture.overlay if isinstance(mark, kind)]


def column_of(widget, layer):
    return widget._flow.column_of(layer)


@pytest.fixture
def explorer():
    return cx.Explorer(cx.pretrained("digits"))


@pytest.mark.parametrize("kind", ["Explorer", "Backprop"])
@pytest.mark.parametrize("name", [*EVERY_NETWORK, "deep", "wide"])
def test_any_network_fits_any_width_and_takes_any_input(name, kind):
    widget, rng = getattr(cx, kind)(network_called(name)), np.random.default_rng(0)
    for room in (896, 290, 720, 1200):
        on_screen(widget, room)
        flow = widget._views[0].picture
        assert flow.width == room
        assert room < 700 or flow.height < 400
        for one, other in combinations((panel.rect for panel in flow.panels), 2):
            assert not one.grown(-0.5).holds(*other.grown(-1)[:2]), (one, other)
        for _ in range(8):
            place = tuple(rng.random(2) * (room, flow.height))
            getattr(widget, rng.choice(["on_point", "on_click"]))(0, place)
            widget.on_key(
                0, rng.choice(["Enter", "Backspace", "ArrowRight", "ArrowDown", "ArrowUp"])
            )
            for view in widget._views[:2]:
                for text in marks(view.picture, Text):
                    left = text.x - text.width * {"left": 0, "center": 0.5, "right": 1}[text.align]
                    assert -1 <= left <= room + 1 - text.width, text
    widget.show(None)
    assert widget.summary() == "Nothing to read yet."


@pytest.mark.parametrize("name", [*EVERY_NETWORK, "deep"])
def test_enter_reaches_every_layer_and_every_filter(name):
    explorer, seen = cx.Explorer(network_called(name)), set()
    for _ in explorer._shapes:
        explorer.on_key(0, "Enter")
        seen.add(explorer.pinned.layer)
    assert seen == set(explorer._shapes)


def test_left_alone_the_lines_trace_the_answer_back_to_the_input(explorer):
    for strokes, label in ((SEVEN, 7), ([[(0.5, 0.1), (0.5, 0.9)]], 1)):
        draw(explorer, strokes)
        reading, flow = explorer.reading, explorer._flow
        products = reading.layers["relu3"] * explorer.network.weights["dense2"]["kernel"][:, label]
        lines = [line for line in overlay(explorer, Curve) if line.colour in (ORANGE, BLUE)]
        bar = flow.tile_of(cx.Cell("softmax", (label,)))
        found = {
            line.controls[0]: line.colour
            for line in lines
            if line.controls[3] == (bar.x, bar.middle[1])
        }
        largest = np.argsort(-np.abs(products))[:5].tolist()
        tiles = [flow.tile_of(cx.Cell("relu3", (neuron,))) for neuron in largest]
        assert found == {
            (tile.right, tile.middle[1]): ORANGE if products[neuron] > 0 else BLUE
            for neuron, tile in zip(largest, tiles, strict=True)
        }
        assert flow.input.tile(0).grown(1).holds(*lines[-1].controls[0])


def test_the_pointer_can_go_on_into_a_maps_enlargement_and_its_filter(explorer):
    explorer.on_point(0, explorer._flow.tile_of(cx.Cell("conv2", (0, 0, 7))).middle)
    assert explorer.pointed == cx.Cell("conv2", (4, 4, 7))
    enlargement = explorer._enlargement
    for cell in (cx.Cell("conv2", (7, 0, 7)), cx.Cell("conv2.kernel", (1, 4, 19, 7))):
        explorer.on_point(0, enlargement.rect_of(Region.of(cell)).middle)
        assert (explorer.pointed, explorer._enlargement) == (cell, enlargement)
    explorer.on_point(0, None)
    assert explorer._enlargement is None


def test_a_folded_column_shows_the_most_active_maps_and_a_click_the_rest():
    explorer = cx.Explorer(network_called("wide"))
    column = column_of(explorer, "conv1")
    activity = np.abs(explorer.reading.layers["conv1"]).sum(axis=(0, 1))
    most_active = set(np.argsort(-activity)[: column.grid.count].tolist())
    assert len(most_active - set(column.units)) <= 5  # which give way to the ends of lines
    assert f"+{300 - column.grid.count} more" in words(explorer)
    seen = set(column.units)
    for _ in range(300 // column.grid.count + 1):
        explorer.on_click(0, column.foot.middle)
        seen |= set(column.units)
    assert len(seen) >= 295
    explorer.pinned = cx.Cell("conv1", (0, 0, int(activity.argmin())))
    assert activity.argmin() in column.units


def test_a_walk_plays_each_layer_with_a_sentence_and_waits_while_one_points(explorer):
    explorer._walk.click()
    sentences = {}
    while explorer.step:
        sentences[explorer.step] = explorer.sentence.value
        hidden = [veil for veil in overlay(explorer, Veil) if veil.opacity > 0.9]
        assert bool(hidden) == (explorer.step not in ("dense2", "softmax"))
        for _ in range(40):
            tick(explorer)
    assert list(sentences) == ["input", *explorer.reading.layers]
    assert re.search("3 of 12. ReLU turns", sentences["relu1"])
    assert not explorer._timer.running

    explorer._walk.click()
    explorer.pointed = cx.Cell("input", (3, 3, 0))
    for _ in range(40):
        tick(explorer)
    assert explorer.step == "input"


def test_both_layouts_keep_the_choice_and_agree_on_it(explorer):
    explorer.pinned = cx.Cell("pool1", (3, 4, 5))
    summary, short = explorer.summary(), explorer.picture().height
    explorer._switch.click()
    assert (explorer.view, explorer.summary()) == ("sheet", summary)
    assert explorer.picture().height > 2 * short
    with pytest.raises(cx.InputError, match="layout must be one of 'flow', 'sheet'"):
        cx.Explorer(layout="tall")


@pytest.mark.parametrize("name", ["digits", "letters"])
def test_on_a_phone_it_runs_downwards_with_every_class_and_room_for_a_finger(name):
    explorer = cx.Explorer(cx.pretrained(name))
    wide = explorer.picture()
    on_screen(explorer, 300, dark=True)
    columns = explorer._flow.columns
    assert [column.rect.y for column in columns] == sorted({column.rect.y for column in columns})
    assert len(columns[-1].units) == len(explorer.network.classes)
    for column in (each for each in columns if each.is_answer or each.shape[0] > 1):
        assert min(column.grid.across, column.grid.down) >= 40
    assert (
        min(text.size for view in explorer._views[:2] for text in marks(view.picture, Text)) >= 11
    )
    assert explorer.picture() == wide  # a stored picture is always wide and light


def test_a_pixel_outlines_what_it_feeds_in_every_map(explorer):
    explorer.pointed = cx.Cell("input", (10, 2, 0))
    assert "It feeds 5 × 3 cells of each conv1 map." in words(explorer)
    tile, cell = (first := column_of(explorer, "conv1").grid.tile(0)), first.width / 24
    holes = overlay(explorer, Veil)[0].holes
    assert len(holes) == 20
    assert holes[0] == pytest.approx(Rect(tile.x, tile.y + 6 * cell, 3 * cell, 5 * cell))
