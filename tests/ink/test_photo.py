"""A picture of a character must come out as its strokes do, whatever it was drawn on or with."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING
from cnn_explorable.ink.glyphs import forms
from cnn_explorable.ink.image import to_image

SIZE = (320, 240)


def write(drawing, paper="white", ink="black", pen=6, size=180, at=(70, 30), under=None):
    picture = under or Image.new("RGB", SIZE, paper)
    canvas = ImageDraw.Draw(picture)
    for stroke in drawing.strokes:
        points = [tuple(point) for point in (stroke * size + at).round()]
        canvas.line(points, ink, pen)
        for point in points:
            canvas.circle(point, pen * (0.7 if len(points) == 1 else 0.45), ink)
    return picture


def paper_with(lines, colour, width=1, tilt=0):
    paper = Image.new("RGB", SIZE, (240, 238, 230))
    for x0, y0, x1, y1 in lines:
        ImageDraw.Draw(paper).line((x0, y0, x1, y1), colour, width)
    return paper.rotate(tilt, Image.Resampling.BICUBIC, fillcolor=(240, 238, 230))


def photographed(picture, light=1.0):
    lit = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.7))) * np.atleast_3d(light)
    return (lit + np.random.default_rng(0).normal(0, 4, lit.shape)).clip(0, 255).astype(np.uint8)


def on_a_desk(drawing):
    desk = Image.new("RGB", SIZE, (70, 45, 30))
    ImageDraw.Draw(desk).polygon([(60, 25), (270, 10), (285, 215), (45, 230)], (235, 235, 230))
    return photographed(write(drawing, ink=(90, 90, 110), pen=3, size=130, at=(95, 55), under=desk))


def speckled(drawing):
    picture = write(drawing)
    for centre in [(20, 30), (290, 200), (60, 210), (250, 40), (235, 130), (150, 215)]:
        ImageDraw.Draw(picture).circle(centre, 1.5, "black")
    return picture


def close_cropped(drawing):
    picture = write(drawing, pen=12)
    return picture.crop(ImageOps.invert(picture).getbbox())


def transparent(ink):
    return lambda d: write(d, ink=ink, under=Image.new("RGBA", SIZE))


def written_on(*paper, **options):
    return lambda d: photographed(write(d, ink="navy", pen=3, under=paper_with(*paper, **options)))


Y, X = np.mgrid[: SIZE[1], : SIZE[0]]
LEVEL = [(0, y, 320, y) for y in range(15, 240, 35)]
UPRIGHT = [(x, 0, x, 240) for x in range(10, 320, 35)]
BOX = [(20, 15, 300, 15), (20, 15, 20, 225), (20, 225, 300, 225), (300, 15, 300, 225)]
SCENES = {
    "plain": write,
    "chalk": lambda d: photographed(write(d, (30, 60, 40), "white")),
    "yellow ink": lambda d: write(d, ink="yellow"),
    "red on green": lambda d: write(d, (0, 200, 0), (200, 0, 0)),
    "ballpoint": lambda d: photographed(write(d, ink="blue", pen=1)),
    "marker": lambda d: write(d, pen=18),
    "pencil on grey": lambda d: photographed(write(d, (150,) * 3, (105,) * 3, pen=3)),
    "black on transparent": transparent("black"),
    "white on transparent": transparent("white"),
    "fading light": lambda d: photographed(write(d), 1 - X / 450),
    "hard shadow": lambda d: photographed(write(d, pen=4), np.where(X + Y > 280, 0.45, 1)),
    "soft shadow": lambda d: photographed(
        write(d, ink="grey", pen=3), 1 - 0.5 * np.exp(-(((X - 170) / 30) ** 2))
    ),
    "dark border": lambda d: photographed(write(d, ink="grey"), (X > 14) & (Y < 220)),
    "ruled": written_on(LEVEL, (130, 160, 220), 2),
    "darkly ruled, askew": written_on(LEVEL, (70, 70, 70), 2, tilt=4),
    "squared": written_on(LEVEL + UPRIGHT, (130, 150, 170), tilt=-2),
    "in a box": written_on(BOX, "black", 3),
    "in half a box": written_on(BOX[:2], "black", 3),
    "on a desk": on_a_desk,
    "speckled": speckled,
    "close-cropped": close_cropped,
    "tiny file": lambda d: write(d, pen=12).resize((40, 30)),
    "small in a large picture": lambda d: write(
        d, pen=3, size=80, at=(1500, 200), under=Image.new("L", (2000, 1500), 220)
    ),
}


def likeness(picture, drawing, framing=LETTER_FRAMING):
    """The cosine between the two images: 1 if equal, about 0.5 for unrelated characters."""
    a, b = to_image(picture, framing).ravel(), to_image(drawing, framing).ravel()
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("character", "4Ri")
@pytest.mark.parametrize("scene", SCENES)
def test_the_scene_does_not_change_the_character(scene, character):
    drawing = forms(character)[1]
    assert likeness(SCENES[scene](drawing), drawing) > 0.9


def test_photos_are_centred_by_mass_for_digits():
    seven = forms("7")[0]
    assert likeness(write(seven), seven, DIGIT_FRAMING) > 0.95


@pytest.mark.parametrize("scene", ["plain", "ballpoint", "ruled", "speckled"])
def test_the_dot_of_an_i_stays_and_nothing_else_does(scene):
    i = Drawing([[(0.5, 0.4), (0.5, 0.85)], [(0.5, 0.18)]])
    assert ndimage.label(to_image(SCENES[scene](i), LETTER_FRAMING) > 0.3)[1] == 2


def test_a_blot_above_a_seven_is_not_taken_for_a_dot():
    seven = forms("7")[0]
    picture = write(seven)
    ImageDraw.Draw(picture).circle((160, 25), 4, "black")
    assert likeness(picture, seven) > 0.95


@pytest.mark.parametrize("character", "08T")
def test_a_bold_character_that_fills_the_picture_is_not_taken_for_paper(character):
    drawing = forms(character)[0]
    picture = write(drawing, pen=22)
    assert likeness(picture.crop(ImageOps.invert(picture).getbbox()), drawing) > 0.9


def test_a_shadow_across_a_corner_does_not_join_the_strokes():
    drawing = forms("L")[0]
    assert likeness(SCENES["hard shadow"](drawing), drawing) > 0.9


def test_strokes_that_do_not_touch_stay_together():
    five = forms("5")[3]
    assert likeness(write(five, pen=3), five) > 0.95


def encoded(picture, format, **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def turned_by_exif(picture):
    exif = Image.Exif()
    exif[0x0112] = 6  # "turn me a quarter clockwise"
    return encoded(picture.rotate(90, expand=True), "JPEG", exif=exif)


def sixteen_bit(picture):
    return Image.fromarray(np.asarray(picture.convert("L")).astype(np.uint16) * 200 + 9000)


ENCODINGS = {
    **{f: lambda p, f=f: encoded(p, f) for f in ["PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF"]},
    "memoryview": lambda p: memoryview(encoded(p, "PNG")),
    "EXIF": turned_by_exif,
    "12 megapixels, turned": lambda p: turned_by_exif(p.convert("L").resize((4000, 3000), 0)),
    "light on dark": lambda p: 255 - np.asarray(p),
    "palette": lambda p: encoded(p.convert("P"), "PNG"),
    "transparent palette": lambda p: encoded(p.quantize(2), "GIF", transparency=0),
    "CMYK": lambda p: encoded(p.convert("CMYK"), "JPEG"),
    "1-bit": lambda p: encoded(p.convert("1"), "TIFF"),
    "16-bit": lambda p: encoded(sixteen_bit(p), "PNG"),
    "opaque RGBA": lambda p: p.convert("RGBA"),
    "floats to 1": lambda p: np.asarray(p) / 255,
    "floats to 255": lambda p: np.asarray(p.convert("L"), float),
    "booleans": lambda p: np.asarray(p.convert("1")),
    "zeros and ones": lambda p: np.asarray(p.convert("1")).astype(np.uint8),
    "lists": lambda p: np.asarray(p.convert("L")).tolist(),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_encoding_does_not_change_the_character(encoding):
    drawing = forms("R")[0]
    assert likeness(ENCODINGS[encoding](write(drawing)), drawing) > 0.95


def test_heic_is_read():
    corner = Drawing([[(0, 0), (0, 80), (50, 80)]])
    assert likeness(Path(__file__).with_name("L.heic"), corner) > 0.95


def test_a_path_is_read(tmp_path):
    drawing = forms("R")[0]
    write(drawing).save(tmp_path / "r.png")
    assert likeness(tmp_path / "r.png", drawing) > 0.95
    assert likeness(str(tmp_path / "r.png"), drawing) > 0.95


@pytest.mark.parametrize(
    "picture",
    [
        np.zeros((28, 28)),
        np.ones((1, 1)),
        Image.new("RGBA", SIZE),
        photographed(Image.new("RGB", SIZE, "white"), 1 - X / 450),
        photographed(paper_with(LEVEL, (130, 160, 220), 2)),
    ],
    ids=["zeros", "one pixel", "transparent", "grainy", "ruled"],
)
def test_blank_paper_is_refused(picture):
    with pytest.raises(InputError, match="blank"):
        to_image(picture, DIGIT_FRAMING)
