"""A page of writing with a box on each character."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.lines.writing import Character, Writing
from cnn_explorable.pictures.colours import (
    BLUE,
    CARD,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PANEL,
    PAPER,
    RULE,
    TRUE_COLOURS,
)
from cnn_explorable.pictures.marks import (
    SHARPNESS,
    Box,
    Cells,
    Mark,
    Outline,
    Panel,
    Picture,
    Rect,
    Text,
)
from cnn_explorable.pictures.sections import HEADING, heading

PAGE_WIDTH = 480
_LOWEST, _TALLEST = 190, 600
_LARGEST_CHARACTER = 42  # pixels up
_COLOURS = 64


class PageLayout(NamedTuple):
    """The part of the page that is shown, and where each character lies, line by line."""

    backdrop: Cells | Box
    boxes: list[list[Rect]]


def lay_out(writing: Writing | None) -> PageLayout:
    """The writing and its surroundings, as large as fits."""
    if writing is None:
        return PageLayout(Box(Rect(0, HEADING, PAGE_WIDTH, _LOWEST), PANEL), [])
    corners = np.array([character.box for character in writing.characters]).reshape(-1, 2, 2)
    size = np.percentile(corners[:, 1, 1] - corners[:, 0, 1], 75)
    low, high = corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)
    wanted = high - low + np.array([0.8, 1.2]) * size
    scale = min(PAGE_WIDTH / wanted[0], _TALLEST / wanted[1], _LARGEST_CHARACTER / size)
    shape = np.array([PAGE_WIDTH, max(round(wanted[1] * scale), _LOWEST)])
    origin = (low + high - shape / scale) / 2 - (0, 0.1 * size)
    # Strokes are boxed along their middles, and cost far fewer bytes than grainy paper.
    margin, detail = (4, SHARPNESS) if isinstance(writing.page, Drawing) else (2, 1.5)

    def placed(character: Character) -> Rect:
        first, last = (np.reshape(character.box, (2, 2)) - origin) * scale + (0, HEADING)
        return Rect(*first.round().tolist(), *(last - first).round().tolist()).grown(margin)

    view = _view(writing.page, origin, scale * detail, (shape * detail).astype(int))
    backdrop = _as_cells(view, Rect(0, HEADING, *shape.tolist()))
    return PageLayout(backdrop, [[placed(c) for c in line.characters] for line in writing.lines])


def _view(
    page: Drawing | Image.Image, origin: np.ndarray, scale: float, shape: np.ndarray
) -> Image.Image:
    """An RGB image of `shape`, with the page's `origin` at its top left."""
    if isinstance(page, Drawing):
        large = Image.new("RGB", tuple(2 * shape), PAPER)  # lines are jagged until they are shrunk
        pen = ImageDraw.Draw(large)
        for stroke in page.strokes:
            path = ((stroke - origin) * 2 * scale).clip(-1e4, 1e4)
            pen.line(path.ravel().tolist(), INK, 11, "curve")
            for end in path[[0, -1]].tolist():
                pen.circle(end, 5.5, INK)
        return large.reduce(2)
    inside = np.append(origin, origin + shape / scale).clip(0, page.size * 2)
    left, top, right, bottom = ((inside - np.tile(origin, 2)) * scale).round().astype(int).tolist()
    part = page.resize((right - left, bottom - top), Image.Resampling.BICUBIC, tuple(inside), 2)
    view = Image.new("RGB", tuple(shape), RULE if page.has_transparency_data else PANEL)
    view.paste(part.convert("RGBA"), (left, top), part.convert("RGBA"))
    return view


def _as_cells(view: Image.Image, rect: Rect) -> Cells:
    """In a palette of its own, after the transparent entry."""
    few = view.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
    palette = TRUE_COLOURS + bytes(few.getpalette() or [])
    return Cells(rect, view.width, (np.asarray(few) + 1).tobytes(), palette)


def page_picture(writing: Writing | None, layout: PageLayout, chosen: tuple[int, int]) -> Picture:
    """A doubtful character has a thick box, and a question mark after its label."""
    whole = Rect(0, 0, PAGE_WIDTH, layout.backdrop.rect.bottom)
    marks = [*heading(whole, "How it was cut", "a thick box and a ? mark a doubt"), layout.backdrop]
    if writing is None:
        hint = "Write on the pad, or press Photo."
        marks.append(Text(whole.width / 2, HEADING + _LOWEST / 2, hint, 13, MUTED, "center"))
        return Picture.of(whole.width, whole.height, marks)
    tags: list[Mark] = []
    for line, boxes in zip(writing.lines, layout.boxes, strict=True):
        roomy = max(box.height for box in boxes) > 16
        for character, box in zip(line.characters, boxes, strict=True):
            colour = ORANGE if character.doubt else BLUE
            marks.append(Outline(box, colour, 2.5 if character.doubt else 1))
            if character.doubt or (roomy and character.image is not None):
                tags += _tag(character, box, colour)
    ring = Outline(layout.boxes[chosen[0]][chosen[1]].grown(1), GREEN, 3)
    return Picture(whole.width, whole.height, [Panel(whole, marks + tags)], [ring])


def _tag(character: Character, box: Rect, colour: str) -> list[Mark]:
    label = Text(box.x + 2, box.y - 4, character.label, 11, CARD, bold=True).within(40)
    if character.doubtful:
        label = label._replace(text=f"{label.text}?")
    return [Box(Rect(box.x - 1, box.y - 14, label.width + 6, 13), colour), label]
