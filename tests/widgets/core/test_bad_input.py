import io

import pytest
from PIL import Image
from samples import SEVEN, TINY, scrambled

import cnn_explorable as cx
from cnn_explorable.ink.drawing import MAX_POINTS


def blank_png():
    Image.new("L", (60, 60), 255).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture(scope="module")
def explorer():
    return cx.Explorer(scrambled(TINY))


@pytest.mark.parametrize(
    ("content", "size", "cause"),
    [(blank_png(), 1, "blank"), (blank_png()[:50], 1, "damaged"), (b"", 10**9, "over 100 MB")],
    ids=["blank", "cut short", "too large"],
)
def test_a_bad_upload_is_explained_and_the_drawing_stays(explorer, content, size, cause):
    explorer.show(drawing := cx.Drawing(SEVEN))
    reading, page = explorer.reading, explorer.pad.paper.page
    part = {"name": "a.png", "size": size, "start": 0, "last": True}
    explorer.pad.photo._receive(None, part, [memoryview(content)])
    assert cause in explorer.state.problem
    assert (explorer.state.source, explorer.reading) == (drawing, reading)
    assert explorer.pad.paper.page == page


def test_too_long_a_stroke_is_explained_and_the_reading_stays(explorer):
    reading = explorer.reading
    explorer.pad.paper.page = {"strokes": [[[1, 1]] * (MAX_POINTS + 1)], "sample": False}
    assert "at most 100,000 points" in explorer.state.problem
    assert explorer.reading is reading
