"""A dot for each image, coloured by class, with one image large beside them."""

import colorsys
import textwrap

import numpy as np

from cnn_explorable.explain.projection import Projection
from cnn_explorable.pictures.colours import CARD, GREEN, INK, MUTED, RULE
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import (
    Box,
    Dots,
    Mark,
    Outline,
    OverlayMark,
    Panel,
    Point,
    Rect,
    Text,
)
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import HEADING, heading

PLANE = Rect(GUTTER + 1, HEADING + 1, 490, 400)
HEIGHT = PLANE.bottom + 6
_SIDE = Rect(PLANE.right + 14, 0, BESIDE - PLANE.right - 14, HEIGHT)
_MOST_NAMES, _DOT = 40, 2.6
_HINT = "Near dots have similar values in this layer. Point to see an image; click to open it."


def on_page(points: np.ndarray) -> np.ndarray:
    """Far ones are held at the edge."""
    reach = np.array([PLANE.width, PLANE.height]) / 2 - 8
    return PLANE.middle + reach * (points * (0.94, -0.94)).clip(-1, 1)


def class_colour(label: int) -> str:
    """Each is a golden angle round the colour wheel from the last, and the same in either theme."""
    lightness = (0.48, 0.39, 0.6)[label % 3]
    rgb = colorsys.hls_to_rgb((0.06 + 0.382 * label) % 1, lightness, 0.72)
    return "rgb({},{},{})".format(*(round(255 * part) for part in rgb))


def plane_panel(projection: Projection | None, points: np.ndarray, note: str) -> Panel:
    """`points` are the projection's, or on their way there."""
    area = Rect(GUTTER, 0, PLANE.width + 2, HEIGHT)
    marks: list[Mark] = [Outline(PLANE, RULE, 1)]
    if projection is None:
        words = Text(*PLANE.middle, note, 13, MUTED, "center").fitted(PLANE.width - 8)
        return Panel(area, [*marks, words])
    marks += heading(area, f"Placed by {projection.layer}", note)
    places, examples = on_page(points), projection.examples
    labels = np.unique(examples.labels).tolist()
    for label in labels:
        marks.append(Dots(_listed(places[examples.labels == label]), _DOT, class_colour(label)))
    marks.append(_rings(_listed(places[projection.wrong])))
    for label in labels[:_MOST_NAMES]:
        x, y = np.median(places[examples.labels == label], axis=0).round().tolist()
        name = Text(x, y + 4.5, examples.classes[label], 13, INK, "center", bold=True).within(70)
        half = name.width / 2 + 3
        name = name._replace(x=min(max(x, PLANE.x + half + 1), PLANE.right - half - 1))
        box = Rect(name.x - half, y - 7, 2 * half, 14)
        marks += [Box(box, CARD), Outline(box, class_colour(label), 1), name]
    return Panel(area, marks)


def image_panel(
    title: str, image: np.ndarray | None, lines: list[str], source: str, photograph: bool
) -> Panel:
    """With the `source` of the dots, and a key to the marks, below it."""
    x, room = _SIDE.x, _SIDE.width
    marks = heading(_SIDE, title, "")
    if image is not None:
        marks.append(image_cells(Rect(x, HEADING, 126, 126), image, photograph))
    marks += [Text(x, 170 + 17 * row, line, 12).within(room) for row, line in enumerate(lines)]
    marks += _paragraph(source, 226)
    key: dict[str, list[Mark]] = {
        "an image": [Dots([(x + 8, 280)], _DOT, class_colour(0))],
        "a mistake": [Dots([(x + 8, 302)], _DOT, class_colour(1)), _rings([(x + 8, 302)])],
        "your input": _input_dot((x + 8, 324)),
    }
    for row, (words, sample) in enumerate(key.items()):
        marks += [*sample, Text(x + 22, 284 + 22 * row, words, 12, MUTED)]
    return Panel(_SIDE, marks + _paragraph(_HINT, PLANE.bottom - 46))


def _paragraph(words: str, y: float) -> list[Mark]:
    lines = enumerate(textwrap.wrap(words, 23, max_lines=4))
    return [Text(_SIDE.x, y + 14 * n, line, 11.5, MUTED).within(_SIDE.width) for n, line in lines]


def _rings(places: list[Point]) -> Dots:
    return Dots(places, _DOT + 2, INK, ring=1.2)


def plane_overlay(own: np.ndarray | None, chosen: np.ndarray | None) -> list[OverlayMark]:
    """The input's dot, and a ring round the chosen image's."""
    marks: list[OverlayMark] = []
    if own is not None:
        marks += _input_dot(*_listed(on_page(own[None])))
    if chosen is not None:
        ((x, y),) = _listed(on_page(chosen[None]))
        marks.append(Outline(Rect(x, y, 0, 0).grown(5), GREEN))
    return marks


def _input_dot(place: Point) -> list[Mark]:
    return [Dots([place], 9, CARD), Dots([place], 7, INK), Dots([place], 2.5, CARD)]


def _listed(places: np.ndarray) -> list[Point]:
    return [(x, y) for x, y in places.tolist()]
