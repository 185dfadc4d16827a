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
    reader.pad.paper.page = {"strokes": strokes_of(text), "sample": False}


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


def strokes_of(text):
    return [np.rint(250 * s + 100).astype(int).tolist() for s in cx.write_lines(text).strokes]


@pytest.mark.parametrize(
    ("before", "typed", "after", "expected"),
    [
        ("12.50 3.75 4.20", "12.50 3.15 4.20", "12.50 3.75 9.95", "12.50 3.15 9.95"),
        ("12.50 3.75 4.20", "12.50 3.15 4.20", "12.50 3.75", "12.50 3.15"),
        ("12.50 3.75 4.20", "12.60 3.75 4.28", "12.50 3.75 9.95", "12.60 3.75 9.95"),
        ("25 34", "2534", "25 34 6", "2534 6"),
        ("2534", "", "2534 6", " 6"),
        ("25", "Milk 25", "256", "Milk 256"),
    ],
)
def test_a_correction_never_hides_later_ink(reader, before, typed, after, expected):
    write(reader, before)
    reader.correct(0, typed)
    assert reader.writing.text == typed
    write(reader, after)
    assert reader.writing.text == expected


def test_whatever_is_typed_is_shown_as_typed(reader):
    write(reader, "12.50 3.75 4")
    rng = np.random.default_rng(0)
    for _ in range(200):
        typed = "".join(rng.choice([*"12.50 3.75 4x "], rng.integers(18)))
        reader.correct(0, typed)
        assert reader.writing.text == typed


def test_a_stroke_within_a_corrected_character_sets_the_correction_aside(reader):
    write(reader, "20")
    reader.correct(0, "26")
    left, top, right, bottom = reader.writing.characters[1].box
    bar = [[round(x), round((top + bottom) / 2)] for x in (left + 20, right - 20)]
    reader.pad.paper.page = {"strokes": [*strokes_of("20"), bar], "sample": False}
    assert reader.writing.text == reader.writing.lines[0].read
    assert "26" in reader.fields._earlier.value


def test_ink_written_after_a_correction_is_still_checked(reader):
    write(reader, "2.50 3.75")
    reader.correct(0, "2.50 3.15")
    write(reader, "2.50 3.75 995")
    assert "995 has no point" in reader.writing.checks[0]


def test_a_clicked_character_is_kept_when_the_pointer_has_passed_others(reader):
    write(reader, "234")
    view, (_, second, third) = reader.views.page, reader.views.layout.boxes[0]
    shares = [
        [(b.x + 9) / view.picture.width, (b.y + 9) / view.picture.height] for b in (second, third)
    ]
    view._receive({"click": shares[0]})
    for view.pointer.point, chosen in ((shares[1], (0, 2)), (None, (0, 1))):
        assert reader.views.chosen == chosen
