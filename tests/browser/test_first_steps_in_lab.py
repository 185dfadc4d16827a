"""PixelGrid, Convolution and Softmax."""

import numpy as np
import pytest
from browser.lab import draw, expect, in_kernel, place, press
from PIL import Image, ImageDraw
from samples import SEVEN

from cnn_explorable.explain.sliding import Slide
from cnn_explorable.widgets.convolution.picture import SlideLayout
from cnn_explorable.widgets.pixel_grid.colour_picture import TILES
from cnn_explorable.widgets.pixel_grid.numbers_picture import number_tiles

CELLS = [
    'import cnn_explorable as cx\nnet = cx.pretrained("digits")\n(window := cx.Convolution(net))',
    "grid = cx.PixelGrid(net)\ngrid",
    "softmax = cx.Softmax(net)\nsoftmax",
    'from IPython.display import HTML\nHTML("<div id=far style=margin-top:6000px>end</div>")',
]


@pytest.fixture(scope="module")
def page(lab):
    with lab.notebook(CELLS, viewport={"width": 1440, "height": 1300}, has_touch=True) as page:
        page.wait_for_function(
            "jupyterapp.shell.currentWidget.content.widgets.every(c => c.model.executionCount)"
        )
        yield page
        assert page.errors == []


def card_in(page, cell):
    page.evaluate("n => jupyterapp.shell.currentWidget.content.scrollToItem(n, 'start')", cell)
    card = page.locator(f"[data-windowed-list-index='{cell}'] .cx-card")
    expect(card.get_by_role("status")).not_to_be_empty()
    card.locator(".cx-paper").hover()  # waits for the scrolling to end
    return card


def spot(card, picture, x, y):
    """The page position of a point in a picture's own pixels."""
    view = card.locator(".cx-view").nth(picture)
    width, height = view.locator("canvas").evaluate("canvas => [canvas.width, canvas.height]")
    return place(view, 2 * x / width, 2 * y / height)


def cell(card, picture, tiles, *index):
    x, y, width, height = tiles.rect(index, index)
    return spot(card, picture, x + width / 2, y + height / 2)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=8)
    page.mouse.up()


def places_in_a_second(page):
    places = set()
    for _ in range(4):
        places.add(tuple(in_kernel(page, "window.position")))
        page.wait_for_timeout(300)
    return len(places)


def test_convolution(page):
    card, layout = card_in(page, 0), SlideLayout.of(Slide(np.zeros((28, 28)), np.zeros((3, 3))))
    status = card.get_by_role("status")
    drag(page, cell(card, 0, layout.image, 3, 3, 0), cell(card, 0, layout.image, 12, 16, 0))
    expect(status).to_contain_text("Row 11, column 15")
    page.keyboard.press("ArrowDown")
    expect(status).to_contain_text("Row 12, column 15")

    page.touchscreen.tap(*cell(card, 0, layout.filter, 2, 0, 0))
    card.get_by_label("weight [2, 0]").fill("2.5")
    page.keyboard.press("Enter")
    expect(status).to_contain_text("Filter own")
    assert in_kernel(page, "window.weights[2]") == [2.5, 0, 0]
    card.get_by_role("combobox", name="filter").select_option(label="learned 4")
    expect(status).to_contain_text("Filter 4, a map of 24 × 24")
    card.get_by_label("padding").fill("2")
    page.keyboard.press("Enter")
    expect(status).to_contain_text("28 × 28")

    press(card, "Play")
    expect(status).to_contain_text("Playing")
    assert places_in_a_second(page) > 1
    page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(3, 'end')")
    page.wait_for_timeout(1500)
    assert in_kernel(page, "window.playing")
    assert places_in_a_second(page) == 1
    card_in(page, 0)
    assert places_in_a_second(page) > 1
    press(card, "Pause")
    expect(status).to_contain_text("Row")
    assert places_in_a_second(page) == 1


def test_pixel_grid(page, tmp_path):
    card = card_in(page, 1)
    status = card.get_by_role("status")
    draw(card, [[(x / 3, y / 3) for x, y in SEVEN[0]]])
    page.mouse.move(*cell(card, 1, number_tiles(28), 8, 14, 0))
    expect(status).to_contain_text("Row 8, column 14")
    expect(status).to_contain_text("Framing on: read as 7")
    press(card, "Framing")
    press(card, "off")
    expect(status).to_contain_text("Framing off: read as")
    expect(status).not_to_contain_text("read as 7")

    press(card, "Colour")
    expect(status).to_contain_text("Made-up photo")
    photo = Image.new("RGB", (600, 600), (240, 230, 200))
    ImageDraw.Draw(photo).line([(160, 120), (440, 120), (260, 500)], (10, 20, 160), 30)
    photo.save(tmp_path / "seven.png")
    card.locator("input[type=file]").set_input_files(tmp_path / "seven.png")
    expect(status).to_contain_text("Your photo")
    page.mouse.click(*cell(card, 1, TILES, 11, 28, 1))
    expect(status).to_contain_text("red 10, green 20, blue 160")


def test_softmax(page):
    card = card_in(page, 2)
    status = card.get_by_role("status")
    draw(card, SEVEN)
    expect(status).to_contain_text("Read as 7")
    page.mouse.move(*spot(card, 1, 220, 120))
    expect(status).to_contain_text("2: score")
    drag(page, spot(card, 1, 310, 130), spot(card, 1, 330, 10))
    expect(status).to_contain_text("Read as 3, with your changes")
    page.keyboard.press("ArrowRight")
    expect(status).to_contain_text("4: score")
    press(card, "Tie the top two")
    page.touchscreen.tap(*spot(card, 1, 670, 120))
    expect(status).to_contain_text("7: score")
    first, second = sorted(in_kernel(page, "softmax.probabilities.tolist()"))[-2:]
    assert first == second
    press(card, "Reset")
    expect(status).to_contain_text("Read as 7. 7: score")
