import secrets
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import nbformat
import numpy as np
import pytest
from browser.lab import (
    card_in,
    command,
    draw,
    expect,
    in_kernel,
    pixels,
    place,
    press,
    wait_for_kernel,
)
from PIL import Image, ImageDraw
from samples import CAPITAL_A, SEVEN

import cnn_explorable as cx
from cnn_explorable.explain.cells import Region
from cnn_explorable.pictures.marks import Cells
from cnn_explorable.pictures.network.layout import layers_sheet
from cnn_explorable.pictures.png import render

CHAPTER = Path(__file__).parents[2] / "notebooks/00_start_here.ipynb"
CELLS = [
    'import cnn_explorable as cx\ndigits = cx.Explorer(cx.pretrained("digits"), layout="sheet")',
    "digits",
    'letters = cx.Explorer(cx.pretrained("letters"), layers="conv1")\nletters',
]
NETWORK = cx.pretrained("digits")
SHEET = layers_sheet(NETWORK, [stage.name for stage in NETWORK.stages])


@pytest.fixture(scope="module")
def opened(lab):
    screen = {"viewport": {"width": 1440, "height": 2000}, "has_touch": True}
    with lab.notebook(CELLS, **screen) as page:
        expect(page.locator(".cx-card").nth(1)).to_contain_text("Read as A")
        yield page
        assert page.errors == []


@pytest.fixture
def card(opened):
    """The digit explorer, with an empty pad."""
    card = opened.locator(".cx-card").first
    press(card, "Clear")
    expect(card.get_by_role("status")).to_have_text("Nothing to read yet.")
    in_kernel(opened, "setattr(digits, 'pinned', None)")
    return card


def strokes(card):
    return in_kernel(card.page, "[stroke.tolist() for stroke in digits.pad.strokes]")


def on_cell(card, cell):
    x, y, width, height = SHEET.rect(Region.of(cell))
    shares = (x + width / 2) / SHEET.width, (y + height / 2) / SHEET.height
    return place(card.locator(".cx-layers"), *shares)


def assert_painted(card):
    """The canvas holds the colours that the PNG painter gives for the strokes on the pad."""
    card.page.wait_for_timeout(500)
    picture = SHEET.picture(SHEET.panels(NETWORK.read(cx.Drawing(strokes(card)))), None)
    expected = np.asarray(render(picture), int)
    for _ in range(20):
        address = card.locator(".cx-layers canvas").evaluate("canvas => canvas.toDataURL()")
        painted = np.asarray(Image.open(urlopen(address)), int)
        areas = [
            np.s_[
                round(2 * m.rect.y) : round(2 * m.rect.bottom),
                round(2 * m.rect.x) : round(2 * m.rect.right),
            ]
            for panel in picture.panels[:-2]  # the last two have numbers written on their cells
            for m in panel.marks
            if isinstance(m, Cells)
        ]
        opaque = np.concatenate([painted[area][..., 3].ravel() == 255 for area in areas])
        close = np.concatenate(
            [(abs(painted[a][..., :3] - expected[a]).max(-1) < 12).ravel() for a in areas]
        )
        if opaque.mean() > 0.8 and close[opaque].mean() > 0.97:
            return
        card.page.wait_for_timeout(500)
    pytest.fail(f"{opaque.mean():.1%} of cells painted, {close[opaque].mean():.1%} of those right")


def test_a_seven_is_read_during_the_stroke_and_every_layer_is_painted(card):
    draw(card, SEVEN, lift=False)
    expect(card.get_by_role("status")).to_contain_text("Read as 7")
    card.page.mouse.up()
    assert_painted(card)
    expect(card.page.locator(".cx-card").nth(1)).to_contain_text("Read as A")


@contextmanager
def busy_kernel(page):
    name = secrets.token_hex(4)
    gate = f"import pathlib, time\nwhile not pathlib.Path('{name}').exists(): time.sleep(0.02)"
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    page.evaluate(f"code => {{ {kernel}.requestExecute({{code}}) }}", gate)
    yield
    file = {"type": "file", "format": "text", "content": ""}
    page.evaluate("parts => jupyterapp.serviceManager.contents.save(...parts)", [name, file])


def test_a_click_elsewhere_does_not_overtake_the_stroke_before_it(card):
    with busy_kernel(card.page):
        draw(card, SEVEN)
        card.get_by_role("button", name="Random").click()
    expect(card.locator(".cx-caption")).to_contain_text("labelled")
    in_kernel(card.page, "0")  # by this reply, a late report would be on its way
    assert not in_kernel(card.page, "isinstance(digits.state.source, cx.Drawing)")


def test_ink_does_not_wait_for_a_busy_kernel_and_leaves_no_backlog(card):
    in_kernel(card.page, "[frames := [], digits.state.observe(frames.append, 'reading')]")
    with busy_kernel(card.page):
        draw(card, SEVEN, steps=30)
        assert (pixels(card.locator(".cx-paper canvas")).max(axis=-1) < 60).mean() > 0.04
        expect(card.get_by_role("status")).to_have_text("Nothing to read yet.")
    expect(card.get_by_role("status")).to_contain_text("Read as 7")
    assert in_kernel(card.page, "len(frames)") == 2  # the first point, and the whole stroke


def test_leaving_the_pad_ends_the_stroke(card):
    draw(card, [[(0.5, 0.1), (0.5, 1.3), (1.5, 1.3)]])
    card.page.mouse.move(*place(card.locator(".cx-paper canvas"), 0.9, 0.5), steps=5)
    expect(card.get_by_role("status")).to_contain_text("Read as 1")
    (stroke,) = strokes(card)
    np.testing.assert_allclose(np.array(stroke)[:, 0], 0.5, atol=0.01)


@pytest.mark.parametrize("tool", ["touch", "pen"])
def test_a_finger_or_a_pen_draws(card, tool):
    session, paper = card.page.context.new_cdp_session(card.page), card.locator(".cx-paper canvas")
    points = [place(paper, *point) for point in (*SEVEN[0], SEVEN[0][-1])]
    touch = ["touchStart", "touchMove", "touchMove", "touchEnd"]
    pen = ["mousePressed", "mouseMoved", "mouseMoved", "mouseReleased"]
    for (x, y), kind in zip(points, touch if tool == "touch" else pen, strict=True):
        if tool == "touch":
            touching = [{"x": x, "y": y}] * (kind != "touchEnd")
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touching})
        else:
            held = {"button": "left", "buttons": 1, "pointerType": "pen"}
            session.send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **held})
    expect(card.get_by_role("status")).to_contain_text("Read as 7")


def test_undo_takes_back_a_stroke_a_clear_and_an_example(card):
    status = card.get_by_role("status")
    draw(card, [*SEVEN, [(0.1, 0.9), (0.9, 0.9)]])
    expect(status).to_contain_text("Read as 2")
    for button in (None, "Clear", "Example"):
        if button:
            press(card, button)
            expect(status).not_to_contain_text("Read as 7")
        press(card, "Undo")
        expect(status).to_contain_text("Read as 7")


def test_the_eraser_cuts_a_stroke_and_python_reads_the_drawing(card):
    in_kernel(card.page, "[pad := cx.Pad(digits)] and None")
    draw(card, [[(0.5, 0.1), (0.5, 0.9)]], steps=1)
    press(card, "Eraser")
    draw(card, [[(0.2, 0.5), (0.8, 0.5)]], steps=1)
    press(card, "Eraser")
    card.page.wait_for_timeout(1000)
    upper, lower = in_kernel(card.page, "[s[[0, -1], 1].tolist() for s in pad.drawing.strokes]")
    assert upper + lower == pytest.approx([100, 430, 570, 900], abs=20)


def test_pointing_pinning_and_keys_explain_a_cell(card):
    status, page = card.get_by_role("status"), card.page
    draw(card, SEVEN)
    expect(status).to_contain_text("Read as 7")
    page.mouse.move(*on_cell(card, cx.Cell("conv1", (5, 10, 3))))
    expect(status).to_contain_text("conv1, map 3, row 5, column 10")
    value = NETWORK.read(cx.Drawing(strokes(card))).layers["conv1"][5, 10, 3]
    expect(status).to_contain_text(f"{abs(value):.2f}")
    patch = card.locator(".cx-beside svg rect").last.bounding_box()
    corner = place(card.locator(".cx-beside .cx-view"), (28 + 80) / 672, (26 + 40) / 254)
    assert (patch["x"], patch["y"], patch["width"]) == pytest.approx((*corner, 40), abs=5)

    page.touchscreen.tap(*on_cell(card, cx.Cell("pool2", (1, 2, 7))))
    expect(status).to_contain_text("pool2, map 7, row 1, column 2")
    for key in ("ArrowDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(status).to_contain_text("pool2, map 8, row 2, column 0")
    page.keyboard.press("Escape")
    expect(status).to_contain_text("conv1")


def test_data_set_images_and_photos_are_inputs_too(card, tmp_path):
    card.get_by_role("combobox").select_option(label="4")
    expect(card.locator(".cx-caption")).to_contain_text("labelled 4")
    card.get_by_role("spinbutton").fill("12")
    card.get_by_role("spinbutton").press("Enter")
    expect(card.locator(".cx-caption")).to_contain_text("test image 12,")

    photo = Image.new("RGB", (2200, 1800), "white")  # as a BMP, more than one message holds
    ImageDraw.Draw(photo).line([(700, 400), (1500, 400), (1000, 1400)], "navy", 60)
    photo.save(tmp_path / "seven.bmp")
    (tmp_path / "notes.png").write_text("no picture")
    card.locator("input[type=file]").set_input_files(tmp_path / "seven.bmp")
    expect(card.locator(".cx-caption")).to_have_text("seven.bmp")
    card.locator("input[type=file]").set_input_files(tmp_path / "notes.png")
    expect(card.get_by_role("alert")).to_be_visible()
    expect(card.get_by_role("status")).to_contain_text("Read as 7")


def test_it_survives_a_reload_and_a_rerun(card):
    page = card.page
    draw(card, SEVEN)
    expect(card.get_by_role("status")).to_contain_text("Read as 7")
    command(page, "docmanager:save")
    page.reload()
    wait_for_kernel(page)
    expect(card.get_by_role("status")).to_contain_text("Read as 7")
    assert_painted(card)
    draw(card, [[(0.1, 0.9), (0.9, 0.9)]])
    expect(card.get_by_role("status")).to_contain_text("Read as 2")
    assert_painted(card)

    command(page, "notebook:run-all-cells")
    expect(card.locator(".cx-caption")).to_contain_text("an example")
    draw(card, [[(0.5, 0.1), (0.5, 0.9)]])
    expect(card.get_by_role("status")).to_contain_text("Read as 1")
    assert_painted(card)


def test_the_first_chapter_works_on_a_laptop(lab):
    chapter = nbformat.read(CHAPTER, 4)
    with lab.notebook(chapter, viewport={"width": 1366, "height": 700}) as page:
        page.wait_for_function(
            "jupyterapp.shell.currentWidget.content.widgets.every(c => c.prompt !== '*')"
        )
        cells = [
            n
            for n, cell in enumerate(chapter.cells)
            if "cx.Explorer(" in cell.source and cell.cell_type == "code"
        ]
        for number, drawing, label in zip(cells, (SEVEN, CAPITAL_A), "7A", strict=False):
            card = card_in(page, number)
            card.evaluate("card => card.scrollIntoView()")
            press(card, "Clear")
            expect(card.get_by_role("status")).to_have_text("Nothing to read yet.")
            draw(card, drawing)
            expect(card.get_by_role("status")).to_contain_text(f"Read as {label}")

            expect(card).to_be_in_viewport(ratio=0.99)

        press(card, "Tall sheet")
        expect(card.get_by_role("button", name="One screen")).to_be_visible()
        paper, layers = card.locator(".cx-paper"), card.locator(".cx-layers")
        assert layers.bounding_box()["y"] + 110 - paper.bounding_box()["y"] < 560
        page.mouse.move(*place(card.locator(".cx-beside .cx-view"), 0.5, 0.5))
        page.mouse.wheel(0, 500)
        expect(paper).not_to_be_in_viewport()
        expect(card.locator(".cx-inspector")).to_be_in_viewport(ratio=0.9)
        assert page.errors == []
