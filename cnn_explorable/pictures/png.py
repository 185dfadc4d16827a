"""Paints pictures on an image, for readers without a kernel."""

import io
from itertools import accumulate

import numpy as np
from PIL import Image, ImageDraw

from cnn_explorable.ink.pen import paint_strokes
from cnn_explorable.pictures.colours import CARD, MUTED
from cnn_explorable.pictures.marks import (
    SHARPNESS,
    Box,
    Cells,
    Curve,
    Dots,
    Line,
    Outline,
    OverlayMark,
    Picture,
    Rect,
    Text,
    Veil,
    font,
)

MARGIN = 16
_ANCHORS = {"left": "ls", "center": "ms", "right": "rs"}


def render(picture: Picture, scale: float = SHARPNESS) -> Image.Image:
    """The picture at `scale` pixels to each of its own."""
    _, _, width, height = _corners(Rect(0, 0, picture.width, picture.height), scale)
    image = Image.new("RGB", (width, height), CARD)
    for mark in [*(mark for panel in picture.panels for mark in panel.marks), *picture.overlay]:
        _paint(image, mark, scale)
    return image


def stacked(
    rows: list[Picture],
    note: str = "",
    scale: float = SHARPNESS,
    inset: tuple[Picture, float] | None = None,
) -> Image.Image:
    """Pictures one under another, flush right, with a margin and a note below.

    An `inset` is a picture that lies over them at the left, and how far down it lies.
    """
    width = max(row.width for row in rows)
    rows = [*rows, Picture.of(width, 24 if note else 0, [Text(0, 18, note, 12, MUTED)])]
    *tops, height = accumulate((row.height for row in rows), initial=0.0)
    placed = [(row, width - row.width, top) for row, top in zip(rows, tops, strict=True)]
    whole = render(Picture.of(width + 2 * MARGIN, height + 2 * MARGIN, []), scale)
    for part, x, y in placed + ([(inset[0], 0, inset[1])] if inset else []):
        whole.paste(render(part, scale), (round((MARGIN + x) * scale), round((MARGIN + y) * scale)))
    return whole


def bundle(image: Image.Image) -> tuple[dict[str, object], dict[str, object]]:
    """An image by MIME type, with the width at which to show it."""
    sizes = {"width": image.width // SHARPNESS}
    return {"image/png": png_bytes(in_palette(image))}, {"image/png": sizes}


def in_palette(image: Image.Image) -> Image.Image:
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
    return small


def png_bytes(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "png", compress_level=6)
    return file.getvalue()


def _corners(rect: Rect, scale: float) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(e * scale) for e in (rect.x, rect.y, rect.right, rect.bottom))
    return left, top, right, bottom


def _paint(image: Image.Image, mark: OverlayMark, scale: float) -> None:
    match mark:
        case Text(x, y, text, size, colour, align, bold):
            line, face = " ".join(text.splitlines()), font(size * scale, bold)
            ImageDraw.Draw(image).text((x * scale, y * scale), line, colour, face, _ANCHORS[align])
        case Box(rect, colour):
            image.paste(colour, _corners(rect, scale))
        case Outline(rect, colour, width):
            left, top, right, bottom = _corners(rect.grown(width), scale)
            corners = (left, top, max(right - 1, left), max(bottom - 1, top))
            ImageDraw.Draw(image).rectangle(corners, None, colour, max(round(width * scale), 1))
        case Cells(rect):
            left, top, right, bottom = _corners(rect, scale)
            shape = (max(right - left, 1), max(bottom - top, 1))
            cells = mark.image().convert("RGBA").resize(shape, Image.Resampling.NEAREST)
            image.paste(cells, (left, top), cells)
        case Veil(rect, holes, opacity):
            mask = Image.new("L", image.size)
            mask.paste(round(255 * opacity), _corners(rect, scale))
            for hole in holes:
                mask.paste(0, _corners(hole, scale))
            image.paste(CARD, mask=mask)
        case Curve():
            _paint_smoothly(image, mark.line(), scale)
        case Line(points) | Dots(points) if points:
            _paint_smoothly(image, mark, scale)


def _paint_smoothly(image: Image.Image, mark: Line | Dots, scale: float) -> None:
    """Pillow's shapes have jagged edges, so they are drawn large and then shrunk."""
    finer = max(round(6 / scale), 1)
    radius = scale * (mark.width / 2 if isinstance(mark, Line) else mark.radius + mark.ring / 2)
    points = scale * np.array(mark.points, float)
    corner = np.floor(points.min(axis=0) - radius).astype(int)
    width, height = np.ceil(points.max(axis=0) + radius).astype(int) - corner + 1
    mask, points = Image.new("L", (finer * width, finer * height)), finer * (points - corner)
    if isinstance(mark, Line):
        paint_strokes(mask, [points], finer * radius)
    else:
        draw, ring = ImageDraw.Draw(mask), round(finer * scale * mark.ring)
        for point in points.tolist():
            draw.circle(point, finer * radius, None if ring else 255, 255, ring)
    image.paste(mark.colour, tuple(corner.tolist()), mask.reduce(finer))
