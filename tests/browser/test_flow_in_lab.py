"""The flow, Backprop, Adversary and Embedding on a laptop, by pointer and by keyboard."""

import re

import nbformat
import pytest
from browser.lab import card_in, command, draw, expect, in_kernel, pixels, place, press
from samples import SEVEN

CELLS = [
    "from cnn_explorable.explain.cells import Region\n"
    'import cnn_explorable as cx\ndigits = cx.pretrained("digits")\n(flow := cx.Explorer(digits))',
    "(backprop := cx.Backprop(digits))",
    "(adversary := cx.Adversary(digits))",
    "(embedding := cx.Embedding(digits))",
]
ONE = [[(0.5, 0.1), (0.5, 0.9)]]
COUNT_IMAGES = """() => {
    const [toBlob, toBitmap] = [URL.createObjectURL, createImageBitmap];
    [window.blobs, window.bitmaps] = [0, []];
    URL.createObjectURL = (blob) => (blobs++, toBlob(blob));
    createImageBitmap = (blob) => toBitmap(blob).then((image) => (bitmaps.push(image), image));
}"""


@pytest.fixture(scope="module")
def page(lab):
    with lab.notebook(CELLS, viewport={"width": 1360, "height": 900}) as page:
        yield page
        assert page.errors == []


def point_at(card, widget, rect):
    """`rect` is Python for a place in the first picture."""
    x, y = in_kernel(card.page, f"{rect}.middle")
    width, height = in_kernel(card.page, f"{widget}._views[0].picture[:2]")
    card.page.mouse.move(*place(card.locator(".cx-pointer").first, x / width, y / height))


def test_the_flow_fits_a_laptop_and_answers_the_pen_the_pointer_and_a_walk(page):
    card = card_in(page, 0)
    status, lines = card.get_by_role("status"), card.locator(".cx-beside svg")
    expect(status).to_contain_text("Read as 7")
    box, before = card.bounding_box(), lines.inner_html()
    assert box["width"] <= 928
    assert box["height"] <= 560
    draw(card, ONE, lift=False)
    expect(status).to_contain_text("score for 1")
    assert lines.inner_html() != before
    page.mouse.up()

    point_at(card, "flow", "flow._flow.tile_of(cx.Cell('conv2', (0, 0, 9)))")
    expect(lines).to_contain_text("filter 9")
    cell = "'conv2', (7, 1, 9), (7, 1, 9)"
    point_at(card, "flow", f"flow._enlargement.rect_of(Region({cell}))")
    expect(status).to_contain_text("conv2, map 9, row 7, column 1")
    assert card.bounding_box()["height"] == box["height"]

    press(card, "Walk through")
    expect(card.get_by_role("note")).to_contain_text("2 of 12. Convolution")
    press(card, "Stop")
    expect(card.get_by_role("note")).to_have_count(0)


def test_backprop_steps_back_learns_and_undoes(page):
    card = card_in(page, 1)
    status = card.get_by_role("status")
    draw(card, SEVEN)
    choice = card.get_by_label("It should be")
    choice.dispatch_event("pointerdown")  # as a person's would, it sends the stroke's end first
    choice.select_option(label="2")
    expect(status).to_contain_text("It should be 2. Loss")
    before = status.inner_text()
    press(card, "Learn once")
    expect(status).to_contain_text("step 1")
    earlier, later = re.search(r"Loss ([\d.]+) → ([\d.]+)", status.inner_text()).groups()
    assert float(later) < float(earlier)
    press(card, "Undo step")
    expect(status).to_have_text(before)
    for rule in ("probability − its target", "transposed", "gate"):
        press(card, "Step back")
        expect(status).to_contain_text(rule)
    violet = (abs(pixels(card.locator(".cx-sizes")) - (0x7A, 0x3C, 0xC8)).max(axis=-1) < 9).mean()
    assert violet > 0.03


def test_the_adversary_fools_the_network_and_sends_its_result(page):
    card = card_in(page, 2)
    draw(card, ONE)
    card.get_by_label("Make it say").select_option(label="4")
    expect(card.get_by_role("status")).to_contain_text(
        re.compile("Read as 1.*Now read as 4.*noise, 1")
    )
    card.locator(".cx-pointer").first.press("Enter")
    expect(card.locator(".cx-caption")).to_contain_text("read as 4")
    assert in_kernel(page, "adversary.reading.label") == "4"
    press(card, "blank paper")
    expect(card.get_by_role("status")).to_contain_text("grown from blank paper. Now read as 4")


def test_the_embedding_moves_the_drawings_dot_and_opens_an_image(page):
    card = card_in(page, 3)
    status, dot = card.get_by_role("status"), card.locator(".cx-beside svg path").first
    expect(status).to_contain_text("Placed by relu3")
    before = dot.get_attribute("d")
    draw(card, ONE, lift=False)
    expect(dot).not_to_have_attribute("d", before)
    page.mouse.up()
    press(card, "Later →")
    expect(status).to_contain_text("Placed by dense2")
    for key in ("ArrowRight", "Enter"):
        card.locator(".cx-pointer").first.press(key)
    expect(card.locator(".cx-caption")).to_contain_text("Dot 0, labelled")


def test_after_a_click_on_a_picture_the_notebooks_keys_still_work(page, lab):
    card = card_in(page, 0)
    path = lab.folder / page.evaluate("jupyterapp.shell.currentWidget.context.path")
    card.locator(".cx-pointer").first.click()
    page.keyboard.press("Control+s")
    assert any(
        page.wait_for_timeout(300) or nbformat.read(path, 4).cells[0].outputs for _ in range(50)
    )
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[5]:")


def test_the_browser_keeps_no_image_of_a_frame(page):
    card = card_in(page, 0)
    page.evaluate(COUNT_IMAGES)
    for strokes, label in ((ONE, "1"), (SEVEN, "7")) * 3:
        press(card, "Clear")
        draw(card, strokes)
        expect(card.get_by_role("status")).to_contain_text(f"Read as {label}")
    closed = "bitmaps.every(image => !image.width)"
    page.wait_for_function(f"blobs === 0 && bitmaps.length >= 6 && {closed}")


def test_in_the_dark_theme_it_is_dark_with_zero_as_the_background(page):
    card = card_in(page, 0)
    command(page, "apputils:change-theme", theme="JupyterLab Dark")
    try:
        for cell in (2, 0):
            expect(card_in(page, cell).locator(".cx-beside .cx-dark")).to_be_visible()
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        press(card, "Clear")
        expect(card.get_by_role("status")).to_have_text("Nothing to read yet.")
        page.wait_for_timeout(500)
        assert (pixels(card).max(axis=-1) < 48).mean() > 0.9
        assert in_kernel(page, "flow.picture().getpixel((0, 0))") == [255, 255, 255]
    finally:
        command(page, "apputils:change-theme", theme="JupyterLab Light")
