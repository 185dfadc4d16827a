import contextlib
import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING, Framing
from cnn_explorable.ink.image import to_image
from cnn_explorable.ink.sources import MAX_BYTES

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
points = st.tuples(st.integers(0, 50), st.integers(0, 50))
scribbles = st.lists(st.lists(points, min_size=1, max_size=6), min_size=1, max_size=3)
framings = st.sampled_from([DIGIT_FRAMING, LETTER_FRAMING])
BOXED = Framing(size=22, centre="box", pen=3)  # what the answers below were worked out for


def test_an_upright_line_is_as_wide_as_the_pen_and_as_long_as_the_size():
    image = to_image(Drawing([[(5, 0), (5, 9)]]), Framing(size=20, centre="mass", pen=2.5))
    assert (image.shape, image.dtype) == ((28, 28), np.float32)
    np.testing.assert_allclose(image[14, 12:17], [0, 0.75, 1, 0.75, 0], atol=0.01)
    assert image[:, 14].sum() == pytest.approx(20, abs=0.01)


def test_a_dot_is_a_disc_of_the_pens_width():
    image = to_image(Drawing([[(3, 4)]]), Framing(size=20, centre="box", pen=6))
    assert image.sum() == pytest.approx(np.pi * 3**2, rel=0.04)


def test_x_runs_right_and_y_down_and_the_pen_lifts_between_strokes():
    image = to_image(Drawing([[(0, 0), (9, 0)], [(0, 9)]]), BOXED)
    assert image[4, 23] == image[23, 4] == 1
    assert image[14].max() == image[23, 23] == 0


def test_digits_have_their_mass_on_pixel_14():
    image = to_image(Drawing([[(0, 0), (6, 0), (3, 10)]]), DIGIT_FRAMING)
    centre = [np.average(np.arange(28), weights=image.sum(axis)) for axis in (0, 1)]
    assert centre == pytest.approx([14, 14], abs=0.05)


@quick
@given(scribbles)
def test_letters_match_distances_to_segments_worked_one_by_one(strokes):
    z = [np.array([complex(*point) for point in stroke]) for stroke in strokes]
    low, high = np.concatenate(strokes).min(axis=0), np.concatenate(strokes).max(axis=0)
    z = [(s - complex(*(low + high) / 2)) * 19 / max(*(high - low), 1) + 14 + 14j for s in z]
    pixels = np.arange(0.5, 28) + 1j * np.arange(0.5, 28)[:, None]
    distance = np.full((28, 28), np.inf)
    for stroke in z:
        for a, b in zip(stroke, [*stroke[1:], stroke[-1]], strict=True):
            along = 0 if a == b else ((pixels - a) / (b - a)).real.clip(0, 1)
            distance = np.minimum(distance, abs(a + along * (b - a) - pixels))
    expected = (0.5 + (1.5 - distance) / 1.7).clip(0, 1)
    np.testing.assert_allclose(to_image(Drawing(strokes), BOXED), expected, atol=0.06)


@quick
@given(scribbles, framings, st.sampled_from([1e-9, 0.3, 700, 1e300]))
def test_size_place_and_pointer_rate_do_not_matter(strokes, framing, scale):
    def denser(stroke):
        marks = np.linspace(0, len(stroke) - 1, 7 * len(stroke) - 6)
        return np.stack([np.interp(marks, range(len(stroke)), a) for a in np.array(stroke).T], 1)

    moved = Drawing([(denser(stroke) + np.array([900, -40])) * scale for stroke in strokes])
    np.testing.assert_allclose(
        to_image(moved, framing), to_image(Drawing(strokes), framing), atol=1e-3
    )


@pytest.mark.parametrize(
    "source",
    [
        np.full((28, 28), 51, np.uint8),
        np.full((28, 28), 51.0),
        np.full((28, 28, 1), 0.2),
        Image.new("RGB", (28, 28), (51, 51, 51)),
    ],
)
def test_unframed_pixels_are_only_scaled(source):
    image = to_image(source, DIGIT_FRAMING, frame=False)
    assert (image.shape, image.dtype) == ((28, 28), np.float32)
    np.testing.assert_allclose(image, 0.2, rtol=1e-6)


def test_an_unframed_image_may_be_blank_but_not_another_size():
    assert not to_image(np.zeros((28, 28)), DIGIT_FRAMING, frame=False).any()
    with pytest.raises(InputError, match="28×28"):
        to_image(np.zeros((32, 32)), DIGIT_FRAMING, frame=False)


def small_file(format):
    file = io.BytesIO()
    Image.fromarray(255 * np.eye(16, dtype=np.uint8)).save(file, format)
    return file.getvalue()


def png_claiming(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    real = small_file("PNG")
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


BAD = {
    "None": (None, "nothing to read"),
    "empty drawing": (Drawing([]), "nothing to read"),
    "NaN": (np.full((28, 28), np.nan), "NaN"),
    "negative": (np.full((28, 28), -1), "Scale them"),
    "too bright": (np.full((28, 28), 300), "Scale them"),
    "flat": (np.zeros(783), "shape"),
    "batch": (np.zeros((5, 28, 28)), "shape"),
    "ragged": ([[0, 1], [0]], "one length"),
    "dict": ({}, "does not hold pixels"),
    "missing": ("no such file.png", "'no such file.png' cannot be read"),
    "text": (b"seven", "not an image"),
    "cut short": (small_file("PNG")[:50], "damaged"),
    "large header": (png_claiming(10_000), "over 64,000,000 pixels"),
    "vast header": (png_claiming(100_000), "over 64,000,000 pixels"),
    "vast array": (np.broadcast_to(0.0, (10**5, 10**5)), "over 64,000,000 pixels"),
}


@pytest.mark.parametrize("frame", [True, False])
@pytest.mark.parametrize("case", BAD)
def test_bad_input_names_its_cause(case, frame):
    source, cause = BAD[case]
    with pytest.raises(InputError, match=cause):
        to_image(source, DIGIT_FRAMING, frame=frame)


def test_too_many_bytes_are_refused():
    with pytest.raises(InputError, match="over 100 MB"):
        to_image(bytes(MAX_BYTES + 1), DIGIT_FRAMING)


@quick
@given(st.sampled_from(["PNG", "JPEG", "WEBP", "GIF"]), st.integers(0, 999), st.integers(0, 255))
def test_a_damaged_file_is_read_or_refused(format, place, byte):
    content = bytearray(small_file(format))
    content[place % len(content)] = byte
    with contextlib.suppress(InputError):
        assert to_image(content, DIGIT_FRAMING).shape == (28, 28)


@quick
@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 4), st.floats(0, 1), framings)
def test_any_array_is_read_or_called_blank(height, width, channels, share, framing):
    array = np.random.default_rng(0).random((height, width, channels)) < share
    try:
        image = to_image(array, framing)
    except InputError as error:
        assert "blank" in str(error)  # noqa: PT017
    else:
        assert 0 <= image.min() < image.max() <= 1


def test_drawings_need_neither_scipy_nor_jax():
    # The package's own __init__ is skipped: this is about what ink/ imports.
    script = """
import importlib.util, sys
spec = importlib.util.find_spec("cnn_explorable")
sys.modules["cnn_explorable"] = importlib.util.module_from_spec(spec)
import cnn_explorable.ink.glyphs, cnn_explorable.ink.image
assert not {"scipy", "jax"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
