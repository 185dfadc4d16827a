import psutil
import pytest
from browser.lab import draw, expect, in_kernel, place
from samples import CAPITAL_A

NAMES = (
    *("PixelGrid", "Convolution", "FilterGallery", "FeatureMaps", "PoolingComparison"),
    *("DenseLayers", "Softmax", "Saliency", "Mistakes", "Teach"),
)
CELLS = [
    "import os, cnn_explorable as cx\npad = cx.Pad()\npad",
    *(f"cx.{name}(pad)" for name in NAMES),
]
FAILURES = ".cx-problem, [data-mime-type='application/vnd.jupyter.stderr']"


@pytest.fixture(scope="module")
def page(lab):
    with lab.notebook(CELLS, viewport={"width": 1440, "height": 900}) as page:
        yield page
        assert page.locator(FAILURES).all_inner_texts() == []
        assert page.errors == []


def card(page, number):
    page.evaluate("n => jupyterapp.shell.currentWidget.content.scrollToItem(n, 'start')", number)
    return page.locator(f"[data-windowed-list-index='{number}'] .cx-card")


@pytest.mark.slow
def test_one_pad_drives_ten_widgets_and_200_strokes_leave_memory_flat(page):
    pad, kernel, used = card(page, 0), psutil.Process(in_kernel(page, "os.getpid()")), []
    for turn in range(120):
        pad.get_by_role("button", name="Clear").dispatch_event("click")
        draw(pad, [[(x + turn / 1000, y) for x, y in line] for line in CAPITAL_A], steps=1)
        if turn in (19, 119):
            expect(pad.get_by_role("status")).to_contain_text("Read as A")
            used.append(kernel.memory_info().rss)
    assert used[1] - used[0] < 50e6


@pytest.mark.parametrize("number", range(1, len(CELLS)), ids=NAMES)
def test_it_is_painted_and_described_and_the_wheel_still_scrolls(page, number):
    widget = card(page, number)
    expect(widget.get_by_role("status")).not_to_be_empty()
    view = widget.locator(".cx-beside .cx-view").first
    inked = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    page.wait_for_function(inked, arg=view.locator("canvas").element_handle())
    page.mouse.move(*place(view, 0.5, 0.5))
    top = view.bounding_box()["y"]
    page.mouse.wheel(0, -60)
    moved = "([view, top]) => view.getBoundingClientRect().y > top + 30"
    page.wait_for_function(moved, arg=[view.element_handle(), top])
