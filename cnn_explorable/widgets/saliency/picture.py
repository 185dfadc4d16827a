"""Three maps of the ink that speaks for a class and against it, under the character's outline."""

from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.explain.saliency import cover_at
from cnn_explorable.pictures.colours import CLEAR, MUTED, ink_shades, signed_shades
from cnn_explorable.pictures.marks import Cells, Mark, Panel, Picture, Rect, Text, number, percent
from cnn_explorable.pictures.rounding import digits, enough_decimals, product_words, rounded
from cnn_explorable.pictures.sections import (
    HEADING,
    SIGNED_RAMP,
    WIDTH,
    heading,
    legend,
    outlines_around,
)
from cnn_explorable.pictures.tiles import Tiles

_SQUARE, _LINE = 280, 20
Pixel = tuple[int, int]


class Evidence(NamedTuple):
    """For the class `name`, in log odds. `lost` to covers of side `cover` is None until known."""

    name: str
    image: np.ndarray
    odds: float
    gradient: np.ndarray
    cover: int
    lost: np.ndarray | None
    unit: str = "ink"  # or "light", in a photograph


def by_pixel(values: np.ndarray) -> np.ndarray:
    """The sum over the colours, if there are any."""
    return np.atleast_3d(values).sum(axis=2)


def _tiles(place: int, side: int) -> Tiles:
    return Tiles(place * (WIDTH - _SQUARE) / 2, HEADING + _LINE, side, 1, 1, _SQUARE / side)


def pixel_at(x: float, y: float, side: int) -> Pixel | None:
    index = next(filter(None, (_tiles(place, side).index_at(x, y) for place in range(3))), None)
    return (index[0], index[1]) if index else None


def saliency_panels(evidence: Evidence) -> list[Panel]:
    name, image, _, gradient, cover, lost, unit = evidence
    maps = [
        ("Gradient", f"Where would more {unit} help {name}?", by_pixel(gradient)),
        (
            f"Gradient × {unit}",
            f"Which of the {unit} here helps {name}?",
            by_pixel(gradient * image),
        ),
        ("Covering up", f"What does {name} lose under a {cover} × {cover} cover?", lost),
    ]
    # One image and fixed legends: a browser decodes each image in a turn of its own, and lags.
    edge, sheet = _edge(image, unit), np.full((_SQUARE, WIDTH), CLEAR, np.uint8)
    titles: list[Mark] = []
    legends: list[Mark] = []
    for place, (title, question, values) in enumerate(maps):
        square = _tiles(place, len(image)).tile(0)
        shown = by_pixel(0 * image) if values is None else values
        scale = float(np.abs(shown).max())
        note = "trying each place…" if values is None else f"up to ±{number(scale)} log odds"
        titles += heading(square._replace(y=0), title, note)
        titles.append(Text(square.x, HEADING + 11, question, 12.5, MUTED).within(square.width))
        shades = np.where(edge, ink_shades(np.array(0.8)), _enlarged(signed_shades(shown, scale)))
        sheet[:, round(square.x) : round(square.right)] = shades
        legends += legend(square.right, square.bottom + 16, "against", "for", SIGNED_RAMP)
    cells = Cells.at(0, HEADING + _LINE, sheet, 1)
    above, below = Rect(0, 0, WIDTH, cells.rect.y), Rect(0, cells.rect.bottom, WIDTH, _LINE)
    return [Panel(above, titles), Panel(cells.rect, [cells]), Panel(below, legends)]


def saliency_picture(panels: list[Panel], evidence: Evidence, pixel: Pixel | None) -> Picture:
    line, rects = Rect(0, panels[-1].rect.bottom, WIDTH, 46), []
    note = "Log odds are ln(p ÷ (1 − p)): 0 at 50%, 2.2 at 90%, 6.9 at 99.9%. "
    note += "Point at a pixel for its numbers, or click a class among the bars."
    words: list[Mark] = [
        Text(0, line.y + 22, pixel_words(evidence, pixel), 13).within(WIDTH),
        Text(0, line.y + 41, note, 11, MUTED),
    ]
    if pixel:
        side = len(evidence.image)
        down, across = cover_at(*pixel, evidence.cover, side)
        rects = [_tiles(place, side).rect((*pixel, 0), pixel) for place in (0, 1)]
        rects.append(
            _tiles(2, side).rect((down.start, across.start, 0), (down.stop - 1, across.stop - 1))
        )
    return Picture(WIDTH, line.bottom, [*panels, Panel(line, words)], outlines_around(rects))


def pixel_words(evidence: Evidence, pixel: Pixel | None) -> str:
    name, image, odds, gradient, _, lost, unit = evidence
    if pixel is None:
        return "Nothing to read yet."
    if image.ndim == 3:
        product = (
            f"gradient × value, over the three colours, is {number(gradient[pixel] @ image[pixel])}"
        )
    else:
        first, second, result = product_words(gradient[pixel], image[pixel])
        product = f"gradient {first} × {unit} {second} = {result}"
    words = f"Row {pixel[0]}, column {pixel[1]}: {product}."
    if lost is None:
        return words
    before, after = _odds_words(odds), _odds_words(odds - lost[pixel])
    return f"{words} A cover here takes the log odds of {name} from {before} to {after}."


def _odds_words(log_odds: float) -> str:
    def share(value: Any) -> float:
        return (1 + np.tanh(value / 2)) / 2

    decimals = enough_decimals(lambda d: share(rounded(log_odds, d)), share(log_odds), percent)
    return f"{digits(round(float(log_odds), decimals))} ({percent(share(log_odds))})"


def _enlarged(values: np.ndarray) -> np.ndarray:
    nearest = np.arange(_SQUARE) * len(values) // _SQUARE
    return values[np.ix_(nearest, nearest)]


def _edge(image: np.ndarray, unit: str) -> np.ndarray:
    """True along a thin line around the ink, or around a photograph's lighter half."""
    values = np.atleast_3d(image).max(axis=2) if unit == "ink" else by_pixel(image)
    inked = np.pad(_enlarged(values > (0.4 if unit == "ink" else values.mean())), 1, "edge")
    within = inked[:-2, 1:-1] & inked[2:, 1:-1] & inked[1:-1, :-2] & inked[1:-1, 2:]
    return inked[1:-1, 1:-1] & ~within
