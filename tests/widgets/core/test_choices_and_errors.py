"""A click keeps a choice, and an error shows for as long as its cause does."""

import asyncio
import io

import pytest
from PIL import Image
from samples import SEVEN

import cnn_explorable as cx

DIGITS = cx.pretrained("digits")


@pytest.mark.parametrize(
    ("make", "picture", "clicked", "passed"),
    [
        (lambda: cx.Explorer(DIGITS), 0, (230, 90), (120, 330)),
        (lambda: cx.Explorer(DIGITS, layout="sheet"), 0, (90, 90), (150, 150)),
        (lambda: cx.Backprop(DIGITS), 0, (230, 90), (120, 330)),
        (lambda: cx.PixelGrid(DIGITS), 1, (90, 90), (300, 300)),
        (lambda: cx.PixelGrid(DIGITS, view="colour"), 1, (60, 90), (300, 150)),
        (lambda: cx.FeatureMaps(DIGITS), 3, (30, 60), (100, 150)),
        (lambda: cx.PoolingComparison(DIGITS), 2, (30, 60), (100, 150)),
        (lambda: cx.DenseLayers(DIGITS), 0, (90, 90), (150, 150)),
        (lambda: cx.Softmax(DIGITS), 1, (300, 90), (500, 90)),
        (lambda: cx.Saliency(DIGITS), 1, (90, 90), (150, 150)),
    ],
)
def test_a_click_keeps_a_choice(make, picture, clicked, passed):
    widget = make()
    untouched = widget.summary()
    widget.on_point(picture, clicked)
    widget.on_click(picture, clicked)
    chosen = widget.summary()
    widget.on_point(picture, passed)
    widget.on_point(picture, None)
    assert widget.summary() == chosen != untouched


def test_an_error_outlasts_pointing_and_goes_with_the_next_thing_that_works():
    widget = cx.DenseLayers(DIGITS)
    _, neuron, _ = widget.children[3].children
    neuron.value = 500
    widget._views[0].pointer.point = [0.2, 0.5]
    assert "from 0 to 99" in widget.state.problem
    assert neuron.value == widget.neuron < 100
    neuron.value = 5
    assert (widget.state.problem, widget.neuron) == ("", 5)


@pytest.mark.parametrize("kind", [cx.Pad, cx.LineReader])
@pytest.mark.parametrize("good", [True, False])
def test_the_pad_says_while_it_reads_a_photo(kind, good):
    photo = cx.sample_receipt() if good else Image.new("L", (60, 60), 255)
    photo.save(file := io.BytesIO(), "PNG")

    async def scene():
        widget = kind(DIGITS)
        widget.show(cx.Drawing(SEVEN))
        part = {"name": "a.png", "size": 1, "start": 0, "last": True}
        widget.pad.photo._receive(None, part, [file.getvalue()])
        assert "cx-working" in widget.pad._dom_classes
        await widget.jobs.wait()
        assert "cx-working" not in widget.pad._dom_classes
        assert bool(widget.state.problem) != good

    asyncio.run(scene())
