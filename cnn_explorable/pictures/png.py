"""Paints pictures on an image, for readers without a kernel."""

import io

import numpy as np
from PIL import Image, ImageDraw

from cnn_explorable.pictures.colours import CARD, MUTED
from cnn_explorable.pictures.marks import (
    SHARPNESS,
    Box,
    Cells,
    Line,
    Mark,
    Outline,
    Picture,
    Rect,
    Text,
    font,
)

MARGIN = 16
_ANCHORS = {"left": "ls", "center": "ms", "right": "rs"}


def render(picture: Picture) -> Image.Image:
    """The picture at `SHARPNESS` pixels to each of its own."""
    _, _, width, height = _corners(Rect(0, 0, picture.width, picture.height))
    image = Image.new("RGB", (width, height), CARD)
    for mark in [mark for panel in picture.panels for mark in panel.marks] + [*picture.outlines]:
        _paint(image, mark)
    return image


def stacked(rows: list[Picture], note: str = "") -> Image.Image:
    """Pictures one under another, flush right, with a margin and a note below."""
    width = max(row.width for row in rows)
    footnote = Picture.of(width, 24 if note else 0, [Text(0, 18, note, 12, MUTED)])
    images, margin = [render(row) for row in (*rows, footnote)], MARGIN * SHARPNESS
    size = (images[-1].width + 2 * margin, sum(image.height for image in images) + 2 * margin)
    whole, y = Image.new("RGB", size, CARD), margin
    for image in images:
        whole.paste(image, (whole.width - margin - image.width, y))
        y += image.height
    return whole


def bundle(image: Image.Image) -> tuple[dict[str, object], dict[str, object]]:
    """An image by MIME type, with the width at which to show it."""
    counts = sorted(image.getcolors(image.width * image.height) or [], reverse=True)
    # A palette takes a third of the room. Pillow matches colours to it by their top six bits, so
    # it is given those, and then the commonest true colour of each, which flat areas thus keep.
    by_top_bits: dict[bytes, bytes] = {}
    for colour in np.array([colour for _, colour in counts], np.uint8):
        by_top_bits.setdefault((colour & 0xFC).tobytes(), colour.tobytes())
    commonest = Image.new("P", (1, 1))
    commonest.putpalette(b"".join(by_top_bits)[:768])
    small = image.quantize(palette=commonest, dither=Image.Dither.NONE)
    small.putpalette(b"".join(by_top_bits.values())[:768])
    return {"image/png": png_bytes(small)}, {"image/png": {"width": image.width // SHARPNESS}}


def png_bytes(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "png", compress_level=6)
    return file.getvalue()


def _corners(rect: Rect) -> list[int]:
    return [round(edge * SHARPNESS) for edge in (rect.x, rect.y, rect.right, rect.bottom)]


def _paint(image: Image.Image, mark: Mark) -> None:
    match mark:
        case Text(x, y, text, size, colour, align, bold):
            place, face = (x * SHARPNESS, y * SHARPNESS), font(size * SHARPNESS, bold)
            line = " ".join(text.splitlines())
            ImageDraw.Draw(image).text(place, line, colour, face, _ANCHORS[align])
        case Box(rect, colour):
            left, top, right, bottom = _corners(rect)
            image.paste(colour, (left, top, right, bottom))
        case Outline(rect, colour, width):
            left, top, right, bottom = _corners(rect.grown(width))
            corners = (left, top, right - 1, bottom - 1)
            ImageDraw.Draw(image).rectangle(corners, None, colour, round(width * SHARPNESS))
        case Line(points, colour, width):
            places = [(x * SHARPNESS, y * SHARPNESS) for x, y in points]
            ImageDraw.Draw(image).line(places, colour, round(width * SHARPNESS), "curve")
        case Cells(rect):
            left, top, right, bottom = _corners(rect)
            shape = (max(right - left, 1), max(bottom - top, 1))
            cells = mark.image().convert("RGBA").resize(shape, Image.Resampling.NEAREST)
            image.paste(cells, (left, top), cells)
