import pytest
from browser.lab import draw, expect, in_kernel, place, press
from samples import SEVEN

from cnn_explorable.pictures.colours import PALETTE

NAMES = {"dense": "DenseLayers", "saliency": "Saliency", "mistakes": "Mistakes", "teach": "Teach"}
CELLS = [
    f'import cnn_explorable as cx\n{name} = cx.{kind}(cx.pretrained("digits"))\n{name}'
    for name, kind in NAMES.items()
]


@pytest.fixture(scope="module")
def cards(lab):
    with lab.notebook(CELLS, viewport={"width": 1440, "height": 4200}, has_touch=True) as page:
        cards = {name: page.locator(".cx-card").nth(number) for number, name in enumerate(NAMES)}
        expect(cards["teach"]).to_contain_text("Read as 7", timeout=90_000)
        yield cards
        assert page.errors == []


def on(card, label, x, y):
    return place(card.get_by_role("application", name=label), x, y)


def test_dense_layers_follows_a_value_and_opens_a_neuron(cards):
    card = cards["dense"]
    status, page = card.get_by_role("status"), card.page
    page.mouse.move(*on(card, "The neuron’s weights", 0.01, 0.13))
    expect(status).to_contain_text("flatten, value 0")
    page.touchscreen.tap(*on(card, "The layers", 0.35, 0.86))
    expect(status).to_contain_text("dense2, score for 3")
    page.keyboard.press("ArrowRight")
    expect(card.get_by_label("Neuron", exact=True)).to_have_value("4")
    press(card, "random")
    expect(status).to_contain_text("With random weights")


def test_saliency_weighs_a_drawing_for_any_class(cards):
    card = cards["saliency"]
    status, page = card.get_by_role("status"), card.page
    draw(card, SEVEN)
    page.mouse.click(*on(card, "The input and the answer", 0.51, 0.8))
    expect(status).to_contain_text("log odds of 1 from")
    page.touchscreen.tap(*on(card, "The ink for", 105 / 896, 131 / 392))
    expect(status).to_contain_text("Row 8, column 10")
    page.keyboard.press("ArrowDown")
    expect(status).to_contain_text("Row 9, column 10")
    shades = "saliency._views[1].picture.panels[1].marks[0].shades"
    expected = PALETTE[in_kernel(page, f"{shades}[85 * 896 + 721]")].tolist()
    painted = """([canvas, colour]) => colour.every(
        (part, i) => canvas.getContext("2d").getImageData(1442, 262, 1, 1).data[i] === part)"""
    page.wait_for_function(painted, arg=[card.locator("canvas").last.element_handle(), expected])


def test_mistakes_sends_edits_charts_and_quizzes(cards):
    card = cards["mistakes"]
    status, page = card.get_by_role("status"), card.page
    page.mouse.click(*on(card, "The mistakes", 0.14, 0.32))
    expect(status).to_contain_text("2 read as 2")
    page.mouse.click(*on(card, "The mistakes", 0.57, 0.15))
    expect(status).to_contain_text("Read as 2")
    page.mouse.move(*on(card, "The image to edit", 0.06, 0.12))
    page.mouse.down()
    page.mouse.move(*on(card, "The image to edit", 0.35, 0.12), steps=5)
    page.mouse.up()
    press(card, "By class")
    expect(status).to_contain_text("A chart shows each class.")
    assert in_kernel(page, "mistakes.reading.image[0, 2:25].tolist()") == [1] * 23
    press(card, "Quiz")
    expect(status).to_contain_text("after 0 of 10")
    page.wait_for_timeout(300)  # the picture takes its new height
    page.touchscreen.tap(*on(card, "The mistakes", 0.35, 0.92))
    expect(status).to_contain_text("after 1 of 10")


def test_teach_corrects_a_drawing_and_undoes_it(cards):
    card = cards["teach"]
    status = card.get_by_role("status")
    draw(card, SEVEN)
    card.get_by_label("It should be").select_option(label="1")
    press(card, "Teach it")
    expect(status).to_contain_text("Read as 1. Last lesson")
    expect(status).to_contain_text("newly wrong")
    press(card, "Undo lesson")
    expect(status).to_contain_text("Read as 7. Draw something")
