"""Lines in the project's own handwriting must be cut and read as they were written."""

import contextlib
import io
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

import cnn_explorable as cx
from cnn_explorable.cli import main
from cnn_explorable.ink.lines.samples import photograph

PRICES = "12.50 7\n-3,75\n104.68"
MEDIA = {"pen": lambda drawing: drawing, "photo": lambda drawing: photograph(drawing, size=32)}
either_medium = pytest.mark.parametrize("medium", MEDIA.values(), ids=MEDIA)


@pytest.fixture(scope="module")
def digits():
    return cx.pretrained("digits")


@pytest.fixture(scope="module")
def letters():
    return cx.pretrained("letters")


def with_strokes(text, *strokes):
    return cx.Drawing([*cx.write_lines(text).strokes, *strokes])


def transformed(text, matrix):
    return cx.Drawing([stroke @ np.array(matrix) for stroke in cx.write_lines(text).strokes])


def written(page, ink="black", pen=3, text=PRICES, size=32, at=(90, 50)):
    canvas = ImageDraw.Draw(page)
    for stroke in cx.write_lines(text).strokes:
        path = stroke * size + at
        canvas.line(path.ravel().tolist(), ink, pen)
        canvas.circle(path[0].tolist(), pen * 0.6, ink)
    return page


def paper(colour="white", rulings=()):
    page = Image.new("RGB", (360, 260), colour)
    for ruling in rulings:
        ImageDraw.Draw(page).line(ruling, (140, 165, 205))
    return page


def on_a_desk():
    grain = Image.fromarray(np.random.default_rng(0).normal(90, 12, (90, 8)).astype(np.uint8))
    desk = grain.resize((360, 260), Image.Resampling.BICUBIC).convert("RGB")
    ImageDraw.Draw(desk).polygon([(55, 20), (300, 12), (310, 235), (48, 242)], "ivory")
    return written(desk, "navy")


def speckled():
    page = written(paper())
    for place in [(20, 30), (330, 200), (60, 240), (300, 20)]:
        ImageDraw.Draw(page).circle(place, 1.5, "black")
    ImageDraw.Draw(page).point(np.random.default_rng(0).uniform(0, 260, 60).tolist(), "grey")
    return page


def close_cropped(text):
    page = written(paper(), text=text)
    return page.crop(ImageOps.invert(page).getbbox())


Y, X = np.mgrid[:260, :360]
SQUARES = [line for n in range(12, 360, 27) for line in [(0, n, 360, n), (n, 0, n, 260)]]
SCENES = {
    "chalk": lambda: written(paper((30, 60, 40)), "white"),
    "yellow ink": lambda: written(paper(), "yellow"),
    "ballpoint": lambda: written(paper(), "blue", pen=1),
    "marker": lambda: written(paper(), pen=5),
    "transparent": lambda: written(Image.new("RGBA", (360, 260))),
    "hard shadow": lambda: np.asarray(written(paper()).convert("L")) * (1 - 0.55 * (X + Y > 270)),
    "squared": lambda: written(paper("ivory", SQUARES), "navy"),
    "ruled and askew": lambda: photograph(cx.write_lines(PRICES), 32, tilt=-7, ruled=True),
    "on a desk": on_a_desk,
    "speckled": speckled,
    "close-cropped": lambda: close_cropped(PRICES),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_scene_does_not_change_the_lines(digits, scene):
    assert digits.read_line(SCENES[scene]()).text == PRICES


def test_a_close_crop_of_ones_is_not_taken_for_rulings(digits):
    assert digits.read_line(close_cropped("1111")).text == "1111"


def test_the_paper_of_a_full_page_is_not_taken_for_ink(digits):
    text = "\n".join(["2345678"] * 5)
    assert digits.read_line(written(paper(), text=text, size=28, at=(70, 20))).text == text


def test_the_sample_receipt_adds_up_and_its_touching_zeros_are_doubtful(digits):
    writing = digits.read_line(cx.sample_receipt())
    assert writing.text.split() == ["12.50", "3.75", "48.20", "-6.00", "109.95"]
    assert writing.total == Decimal("168.40")
    assert [c.doubt for c in writing.lines[3].characters[-2:]] == ["touches its neighbour"] * 2


def test_a_character_has_its_box_and_what_read_gives_for_it_alone(digits):
    seven = [(40, 0), (52, 0), (44, 20)]
    writing = digits.read_line(cx.Drawing([seven, [(30, 20)], [(20, 0), (20, 20)]]))
    assert [(c.label, c.box) for c in writing.characters] == [
        ("1", (20, 0, 20, 20)),
        (".", (30, 20, 30, 20)),
        ("7", (40, 0, 52, 20)),
    ]
    alone, (_, point, last) = digits.read(cx.Drawing([seven])), writing.characters
    np.testing.assert_allclose(last.image, alone.image, atol=0.1)
    assert last.confidence == pytest.approx(alone.confidence, abs=0.02)
    assert point.confidence is None


def test_boxes_are_in_the_pixels_of_a_large_jpeg(digits):
    page, file = Image.new("L", (3200, 2400), 220), io.BytesIO()
    written(page, text="0", size=60, at=(2500, 300), pen=6).save(file, "JPEG")
    (zero,) = digits.read_line(file.getvalue()).characters
    assert zero.box == pytest.approx(page.point(lambda grey: grey < 100).getbbox(), abs=3)


@either_medium
@pytest.mark.parametrize("text", ["0123456789", "-0.5 -12,75", ".50", "11.11 1", "7", "8\n-9"])
def test_signs_and_spaces_stay_where_they_were_written(digits, medium, text):
    assert digits.read_line(medium(cx.write_lines(text))).text == text


@either_medium
@pytest.mark.parametrize("text", ["THE KEY, HALF.", "quick jig", "WELL-MADE"])
def test_strokes_and_dots_stay_with_their_letters(letters, medium, text):
    read = letters.read_line(medium(cx.write_lines(text))).text
    assert read.replace("L", "I") == text.upper().replace("L", "I")  # l and I are the same stem


@either_medium
def test_strokes_that_do_not_meet_make_one_character(digits, letters, medium):
    four = [[(0.15, 0), (0, 0.6), (0.42, 0.6)], [(0.56, 0.15), (0.52, 1)]]
    belly = [(1.05, 0.1), (1, 0.45), (1.35, 0.42), (1.52, 0.7), (1.3, 1), (0.98, 0.92)]
    assert digits.read_line(medium(cx.Drawing([*four, belly, [(1.2, 0), (1.7, 0)]]))).text == "45"
    e = [[(0, 0), (0, 1)], *([(0.13, y), (0.6, y)] for y in (0, 0.5, 1))]
    h = [[(1, 0), (1, 1)], [(1.13, 0.5), (1.5, 0.5)], [(1.63, 0), (1.63, 1)]]
    k = [[(2.05, 0), (2.05, 1)], [(2.65, 0), (2.19, 0.5), (2.7, 1)]]
    assert letters.read_line(medium(cx.Drawing([*e, *h, *k]))).text == "EHK"


@either_medium
@pytest.mark.parametrize(
    "matrix",
    [[[1, 0], [-0.4, 1]], [[0.98, -0.2], [0.2, 0.98]], [[0.98, 0.17], [-0.17, 0.98]]],
    ids=["leaning", "uphill", "downhill"],
)
def test_slant_does_not_change_the_lines(digits, medium, matrix):
    assert (
        digits.read_line(medium(transformed("28.50 36\n-4,95", matrix))).text == "28.50 36\n-4,95"
    )


@either_medium
def test_a_point_under_a_seven_and_boxes_that_overlap(digits, medium):
    seven, two = [(0, 0), (0.7, 0), (0.15, 1)], cx.write_lines("2").strokes[0] + (0.8, 0.1)
    assert digits.read_line(medium(cx.Drawing([seven, [(0.52, 1)], two]))).text == "7.2"
    four = [[(1.05, 0), (0.58, 0.7), (1.25, 0.7)], [(1.05, 0), (1.05, 1)]]
    assert digits.read_line(medium(cx.Drawing([seven, *four]))).text == "74"


def test_two_loops_are_an_eight_and_not_two_lines(digits):
    loop = np.array([(np.sin(turn), np.cos(turn)) for turn in np.linspace(0, 2 * np.pi, 30)])
    assert digits.read_line(cx.Drawing([loop, loop + np.array([0, 2.05])])).text == "8"


def test_a_raised_point_is_kept_as_a_doubt(digits):
    middle = np.mean([cx.write_lines("2 5").strokes[n][:, 0].mean() for n in (0, -1)])
    writing = digits.read_line(with_strokes("2 5", [(middle, 0.5)]))
    assert writing.text == "2.5"
    assert writing.characters[1].doubtful


@either_medium
def test_the_rule_above_a_sum_is_no_minus(digits, medium):
    assert (
        digits.read_line(medium(with_strokes("250\n36", [(-0.3, 1.35), (3, 1.37)]))).text
        == "250\n36"
    )


def test_a_joined_up_word_is_doubtful_throughout(letters):
    turn = np.linspace(0, 10 * np.pi, 300)
    loops = np.stack([0.12 * turn + 0.3 * np.sin(turn), 0.5 * np.cos(turn)], axis=1)
    assert {c.doubtful for c in letters.read_line(cx.Drawing([loops])).characters} == {True}


@pytest.mark.parametrize("scale", [1e-12, 1e300])
def test_a_drawings_units_do_not_matter(digits, scale):
    assert digits.read_line(transformed(PRICES, np.eye(2) * scale)).text == PRICES


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "No writing"),
        (cx.Drawing([[(0, 0)], [(1, 0), (3, 0)]]), "No writing"),
        (paper("ivory", SQUARES[::2]), "No writing"),
        (paper("ivory", SQUARES), "No writing"),
        (b"a receipt", "not an image"),
        (cx.Drawing([[(n, 0), (n, 1)] for n in range(2001)]), "over 2,000 separate marks"),
        (cx.Drawing([[(0, 2 * n), (0, 2 * n + 1)] for n in range(101)]), "over 100 lines"),
    ],
    ids=["None", "signs alone", "ruled", "squared", "text", "marks", "lines"],
)
def test_bad_input_names_its_cause(digits, source, cause):
    with pytest.raises(cx.InputError, match=cause):
        digits.read_line(source)


points = st.tuples(st.integers(0, 90), st.integers(0, 30))
scribbles = st.lists(st.lists(points, min_size=1, max_size=4), min_size=1, max_size=8)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(scribbles, st.booleans())
def test_any_scribble_is_read_or_refused(digits, strokes, as_picture):
    page = Image.new("L", (91, 31))
    for stroke in strokes:
        ImageDraw.Draw(page).line(stroke * 2, 255)
    with contextlib.suppress(cx.InputError):
        writing = digits.read_line(page if as_picture else cx.Drawing(strokes))
        assert "".join(writing.text.split()) == "".join(c.label for c in writing.characters)
        assert all(line.characters for line in writing.lines)


def test_the_command_prints_a_row_for_each_line(tmp_path, capsys):
    written(paper(), text="20\n3.456").save(path := tmp_path / "page.png")
    assert main(["read", "--line", str(path)]) == 0
    rows = [row.split("\t") for row in capsys.readouterr().out.splitlines()]
    assert [row[:2] for row in rows] == [[str(path), "20"], [str(path), "3.456"]]
    assert "may be 3.456 or 3456" in rows[1][2]
