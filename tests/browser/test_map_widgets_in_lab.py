import pytest
from browser.lab import draw, expect, in_kernel, place
from samples import SEVEN

CELLS = [
    'import cnn_explorable as cx\ndigits = cx.pretrained("digits")\n'
    "maps = cx.FeatureMaps(digits)\nmaps",
    "pooling = cx.PoolingComparison(digits)\npooling",
    "gallery = cx.FilterGallery(digits)\ngallery",
]


@pytest.fixture(scope="module")
def page(lab):
    with lab.notebook(CELLS, viewport={"width": 1440, "height": 3200}, has_touch=True) as page:
        expect(page.locator(".cx-card").nth(2)).to_contain_text("Read as 7")
        yield page
        assert page.errors == []


def redrawn(page, number):
    """The card, with a seven drawn on its pad, and its line for screen readers."""
    card = page.locator(".cx-card").nth(number)
    status = card.get_by_role("status")
    card.get_by_role("button", name="Clear").click()
    expect(status).to_contain_text("Nothing to read")
    draw(card, SEVEN)
    expect(status).not_to_contain_text("Nothing to read")
    return card, status


def test_feature_maps(page):
    five = in_kernel(page, "maps.maps")
    card, status = redrawn(page, 0)
    expect(status).to_contain_text(f"showing maps {', '.join(map(str, five))}.")
    card.get_by_label("Layer").select_option(label="conv2")
    expect(status).to_contain_text("14 × 14 of the input")
    first, large = in_kernel(page, "maps.maps[0]"), card.get_by_label("The chosen maps")
    page.mouse.move(*place(large, 0.01, 0.085))
    expect(status).to_contain_text(f"conv2, map {first}, row 0, column 0")
    page.touchscreen.tap(*place(large, 0.01, 0.085))
    page.keyboard.press("ArrowDown")
    expect(status).to_contain_text(f"conv2, map {first}, row 1, column 0")

    card.get_by_role("button", name="All maps").click()
    expect(status).to_contain_text("showing maps 0, 1, 2, 3, 4, 5,")
    page.touchscreen.tap(*place(card.get_by_label("Every map"), 0.01, 0.55))
    expect(status).to_contain_text("showing maps 1, 2, 3, 4, 5,")
    card.get_by_role("button", name="Shared scale").click()
    card.get_by_label("Overlay map").select_option(label="3")
    card.get_by_role("button", name="Five different").click()
    expect(status).to_contain_text(f"showing maps {first},")
    expect(status).not_to_contain_text("37, 38, 39")
    assert in_kernel(page, "[maps.shared_scale, maps.overlaid[0]]") == [True, 3]


def test_pooling_comparison(page):
    card, status = redrawn(page, 1)
    card.get_by_label("Window").select_option(label="3 × 3")
    expect(status).to_contain_text("3 × 3 block")
    page.touchscreen.tap(*place(card.get_by_label("Two maps, pooled"), 0.225, 0.075))
    page.keyboard.press("ArrowRight")
    expect(status).to_contain_text("block at row 0, column 1")
    right, _, noise = card.get_by_role("slider").all()
    right.press("ArrowLeft")
    expect(status).to_contain_text("not at all: no pooling 0%, max 0%, average 0%")
    noise.press("ArrowRight")
    expect(status).to_contain_text("noise 0.02")
    expect(status).not_to_contain_text("max 0%")


def test_filter_gallery(page):
    card, status = redrawn(page, 2)
    expect(status).to_contain_text("Read as 7")
    filters = card.get_by_label("The filters")
    page.mouse.move(*place(filters, 0.55, 0.2))
    expect(status).to_contain_text("conv1, filter 0.")
    in_kernel(page, "setattr(gallery, 'filter', 5)")
    page.touchscreen.tap(*place(filters, 0.55, 0.2))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(status).to_contain_text("filter 1. 1 filter off")
    card.get_by_role("button", name="Only this one on").click()
    expect(status).to_contain_text("19 filters off")
    accuracy = "gallery.changed_network.evaluate(cx.local_dataset('digits').validation).accuracy"
    expect(status).to_contain_text(f"Accuracy {in_kernel(page, accuracy):.1%}")
    card.get_by_role("button", name="All on").click()
    expect(status).to_contain_text("all filters on. Read as 7")
