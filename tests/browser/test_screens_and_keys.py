"""Every widget on a phone and in half a laptop's window, and under the Tab key."""

import pytest
from browser.lab import card_in, command, draw, expect
from samples import WIDGETS

pytestmark = pytest.mark.slow

CALLS = {name: f"cx.{name}(digits)" for name in WIDGETS} | {
    "Trainer": 'cx.Trainer(digits, cx.local_dataset("digits"))',
    "Collector": "cx.Collector()",
}
CELLS = ['import cnn_explorable as cx\ndigits = cx.pretrained("digits")', *CALLS.values()]
REFLOWING = ("Explorer", "Backprop", "Pad", "Trainer")
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
CONTROLS = "button, select, input, summary, a, .noUi-handle, .cx-pointer, canvas"
MEASURE = """(card, controls) => [...card.querySelectorAll(controls)]
    .filter((each) => each.checkVisibility({visibilityProperty: true}))
    .map((each) => ({
        name: each.textContent || each.className,
        font: parseFloat(getComputedStyle(each).fontSize),
        ...each.getBoundingClientRect().toJSON(),
    }))"""
FOCUS = """(card) => {
    const focused = document.activeElement;
    if (focused === card || !card.contains(focused)) return null;
    const {outlineStyle, outlineWidth} = getComputedStyle(focused);
    const ring = outlineStyle !== "none" && parseFloat(outlineWidth) >= 2;
    return {place: [...card.querySelectorAll("*")].indexOf(focused), tag: focused.tagName, ring};
}"""


def cards(page):
    for cell, name in enumerate(CALLS, 1):
        card = card_in(page, cell)
        page.wait_for_timeout(1000)  # for the kernel to hear of the screen
        yield name, card


def stops(card, key):
    """Where the focus is, after each press, until it leaves the card."""
    found = []
    while (stop := card.evaluate(FOCUS)) and len(found) < 200:
        found.append(stop)
        card.page.keyboard.press(key)
    return found


def cut_off(card):
    room = card.page.locator(".jp-Notebook").bounding_box()
    left, right = room["x"] - 1, room["x"] + room["width"] + 1
    boxes = card.evaluate(MEASURE, CONTROLS)
    return [box["name"] for box in boxes if box["left"] < left or box["right"] > right]


def test_on_a_phone_all_is_whole_and_the_main_widgets_suit_a_finger(lab):
    with lab.notebook(CELLS, **PHONE) as page:
        if not page.evaluate("jupyterapp.shell.leftCollapsed"):
            command(page, "application:toggle-left-area")
        for name, card in cards(page):
            assert cut_off(card) == [], name
            if name in REFLOWING:
                boxes = card.evaluate(MEASURE, "button, select, input")
                small = [b for b in boxes if min(b["width"], b["height"]) < 39.5 or b["font"] < 11]
                assert small == [], name
                for canvas in card.locator(".cx-view canvas:visible").all():
                    assert canvas.evaluate("each => each.width / each.clientWidth") < 2.02, name

        explorer = card_in(page, 1 + list(CALLS).index("Explorer"))
        draw(explorer, [[(0.5, 0.1), (0.5, 0.9)]])
        expect(explorer.get_by_role("status")).to_contain_text("Read as 1")
        flow = explorer.locator(".cx-pointer").first
        for _ in range(12):  # from the scores, round to the first filter and down again
            flow.press("Enter")
            page.wait_for_timeout(300)
            expect(explorer.locator(".cx-chosen")).to_be_in_viewport()


def test_in_half_a_laptop_all_is_whole_and_tab_goes_through_it_and_out(lab):
    with lab.notebook(CELLS, viewport={"width": 820, "height": 900}) as page:
        for name, card in cards(page):
            assert cut_off(card) == [], name
            card.evaluate("card => (card.tabIndex = -1, card.focus())")
            page.keyboard.press("Tab")
            forwards = stops(card, "Tab")
            assert 2 < len({stop["place"] for stop in forwards}) == len(forwards), name
            assert [s for s in forwards if s["tag"] == "CANVAS" or not s["ring"]] == [], name
            card.locator("*").nth(forwards[-1]["place"]).focus()
            assert stops(card, "Shift+Tab") == forwards[::-1], name
