import asyncio
import base64
import re
from decimal import Decimal

import numpy as np
import pytest

import cnn_explorable as cx
from cnn_explorable.pictures.marks import Outline, Text


@pytest.fixture(scope="module")
def digits():
    return cx.pretrained("digits")


@pytest.fixture
def reader(digits):
    return cx.LineReader(digits, cx.Drawing([]))


def write(reader, text):
    """As the browser reports a page."""
    strokes = [np.rint(250 * s + 100).astype(int).tolist() for s in cx.write_lines(text).strokes]
    reader.pad.paper.page = {"strokes": strokes, "sample": False}


def upload(reader, content):
    part = {"name": "photo", "size": len(content), "start": 0, "last": True}
    reader.pad.photo._receive(None, part, [content])


def fields(reader):
    return [row.field.value for row in reader.fields.rows[: len(reader.writing.lines)]]


def test_it_starts_on_the_receipt_and_marks_doubts_by_more_than_colour():
    reader = cx.LineReader()
    assert reader.writing.total == Decimal("168.40")
    marks = reader.views.page.picture.panels[0].marks
    doubts = [c.label for c in reader.writing.characters if c.doubtful]
    asked = [m.text for m in marks if isinstance(m, Text) and m.text.endswith("?")]
    assert asked == [f"{label}?" for label in doubts] != []
    assert sum(isinstance(m, Outline) and m.width > 2 for m in marks) == len(doubts)
    bundle, _ = reader._repr_mimebundle_()
    assert bundle["text/plain"] == "<LineReader>"
    assert bundle["image/png"].startswith(b"\x89PNG")

    reader.correct(0, "2.50")
    write(reader, "3")
    assert fields(reader) == ["3"]
    reader.show(cx.sample_receipt())
    assert reader.writing.total == Decimal("158.40")


def test_a_correction_follows_its_line_while_the_writing_grows(reader):
    write(reader, "\n25")
    reader.fields.rows[0].field.value = "28"
    write(reader, "3\n25")
    assert fields(reader) == ["3", "28"]
    write(reader, "3\n25.5")
    assert fields(reader) == ["3", "28.5"]
    assert reader.writing.total == Decimal("31.5")


def test_a_correction_is_set_aside_by_clear_and_comes_back_with_undo(reader):
    write(reader, "25")
    reader.correct(0, "<b>28</b>")
    write(reader, "")
    assert reader.writing is None
    write(reader, "26")
    assert fields(reader) == ["26"]
    assert "&lt;b&gt;28" in reader.fields._earlier.value
    write(reader, "25")
    assert fields(reader) == ["<b>28</b>"]
    assert "<b>28" not in reader.fields.rows[0]._note.value


def test_a_bad_photo_is_reported_and_loses_nothing(reader):
    write(reader, "25")
    reader.correct(0, "28")
    page = reader.pad.paper.page
    upload(reader, b"not a picture")
    assert "not an image" in reader.state.problem
    assert (reader.writing.text, reader.pad.paper.page) == ("28", page)


def test_the_link_holds_the_csv_with_the_corrections_and_the_decimal_mark(reader):
    write(reader, "2,500")
    assert "No total until line 1" in reader.fields._total.value
    reader._mark_menu.value = ","
    reader.correct(0, "2,750")
    content = base64.b64decode(re.search('base64,(.*?)"', reader.fields.link.value)[1])
    assert content.decode("utf-8-sig").splitlines()[1:] == ["1;2,750;2,750;", "total;;2,750;"]
    assert "(1 kB)" in reader.fields.link.value
    with pytest.raises(cx.InputError, match="decimal mark"):
        reader.decimal_mark = ";"


def test_the_pointer_and_keys_choose_a_character_for_other_widgets(reader):
    write(reader, "23\n4.5")
    box = reader.views.layout.boxes[0][1]
    reader.views.point_at_page((box.x + 3, box.y + 3))
    assert reader.views.chosen == (0, 1)
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        reader.views.press(key)
    assert reader.views.chosen == (1, 2)
    assert reader.state.reading.label == "5"


def test_another_network_reads_the_same_writing(reader):
    write(reader, "AXE")
    reader._network_menu.value = "letters"
    assert (reader.writing.text, reader.fields._total.value) == ("AXE", "")


def test_a_slow_reading_does_not_replace_a_newer_one(reader):
    async def both():
        write(reader, "25")
        reader.show(cx.write_lines("3"))
        await reader.jobs.wait()

    asyncio.run(both())
    assert reader.writing.text == "3"
