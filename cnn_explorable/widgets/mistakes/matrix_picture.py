"""A confusion matrix, beside the images of one of its cells or the most confident errors."""

import math
from collections.abc import Sequence

import numpy as np

from cnn_explorable.explain.confusions import Confusions, Pair
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.pictures.colours import MUTED, ink_shades, signed_shades, text_colour_on
from cnn_explorable.pictures.marks import Mark, Panel, Picture, Rect, Text, percent
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading, legend, outlines_around
from cnn_explorable.pictures.tiles import Tiles, mistake_thumbnail, snapped

HEIGHT = 508
GALLERY = Tiles(478, HEADING + 22, SIDE, 30, 6, 2, gap=7, between_rows=32)
_SQUARE = Rect(22, HEADING + 34, 416, 416)
_MOST_FOR_NAMES = 130
_NAMED = 13  # a cell this wide has room for a name or a count
_RAMP = np.linspace(0, 1, 56)


def message(words: str) -> Picture:
    return Picture.of(WIDTH, HEIGHT, [Text(0, 24, words, 14, MUTED)])


def _grid(confusions: Confusions) -> Tiles:
    count = len(confusions.matrix)
    widest = max(Text(0, 0, name, 11).width for name in _names(confusions)[0])
    left = min(max(math.ceil(widest) + 6, _SQUARE.x), _MOST_FOR_NAMES)
    return Tiles(left, _SQUARE.y, count, 1, 1, snapped((_SQUARE.right - left) / count))


def _names(confusions: Confusions) -> tuple[Sequence[str], Sequence[str]]:
    """Of the rows and the columns. A column has no room for a word, and gets a number."""
    classes = confusions.examples.classes
    if max(map(len, classes)) <= 2:
        return classes, classes
    numbers = [str(place + 1) for place in range(len(classes))]
    return [f"{name} · {number}" for name, number in zip(classes, numbers, strict=True)], numbers


def pair_at(confusions: Confusions, x: float, y: float) -> Pair | None:
    index = _grid(confusions).index_at(x, y)
    return (index[0], index[1]) if index else None


def pair_words(confusions: Confusions, pair: Pair) -> str:
    true, read = (confusions.examples.classes[place] for place in pair)
    total = confusions.matrix[pair[0]].sum()
    return f"{true} read as {read}: {confusions.matrix[pair]:,} of {total:,} images"


def matrix_panel(confusions: Confusions) -> Panel:
    """Errors have a scale of their own, beside which the diagonal would hide them all."""
    matrix, grid = confusions.matrix, _grid(confusions)
    right = np.eye(len(matrix), dtype=bool)
    worst = max(int(matrix[~right].max(initial=0)), 1)
    shades = signed_shades(np.sqrt(matrix), math.sqrt(worst))
    shades[right] = ink_shades(np.nan_to_num(confusions.by_class))
    whole = Rect(0, 0, _SQUARE.right + 8, HEIGHT)
    note = f"{confusions.title}: {confusions.accuracy:.1%} of {len(confusions.labels):,} right"
    marks = heading(whole, "Confusions", note)
    marks.append(Text(0, HEADING + 12, "rows: its label · columns: read as", 11, MUTED))
    marks.append(grid.mosaic(shades[..., None]))
    cell = grid.cell
    named = zip(*_names(confusions), strict=True) if cell >= _NAMED - 3 else ()
    for place, (row_name, column_name) in enumerate(named):
        middle = (place + 0.5) * cell
        marks.append(
            Text(grid.x + middle, grid.y - 5, column_name, 11, MUTED, "center").fitted(cell)
        )
        label = Text(grid.x - 5, grid.y + middle + 4, row_name, 11, MUTED, "right")
        marks.append(label.fitted(grid.x - 5, 9).within(grid.x - 5))
    counted = matrix * (~right | (cell > 30)) * (cell >= _NAMED)  # the diagonal's are long
    for row, column in np.argwhere(counted):
        size = 12 if cell > 30 else 9 if matrix[row, column] < 100 else 7.5
        x, y = grid.x + (column + 0.5) * cell, grid.y + (row + 0.5) * cell + size * 0.36
        colour = text_colour_on(shades[row, column])
        count = Text(x, y, str(matrix[row, column]), size, colour, "center")
        if count.width <= cell:
            marks.append(count)
    y = HEIGHT - 6
    marks += legend(_SQUARE.right, y, "wrong: 0", f"{worst:,} images", signed_shades(_RAMP**0.5, 1))
    marks += legend(_SQUARE.x + 144, y, "right: 0%", "100%", ink_shades(_RAMP))
    return Panel(whole, marks)


def gallery_panel(confusions: Confusions, pair: Pair | None, page: int) -> Panel:
    rows, classes = confusions.rows(pair), confusions.examples.classes
    first = page * GALLERY.count
    shown = rows[first : first + GALLERY.count]
    whole = Rect(GALLERY.x - 8, 0, WIDTH - GALLERY.x + 8, HEIGHT - 20)
    title = "Its most confident errors"
    if pair:
        title = f"{classes[pair[0]][:14]} read as {classes[pair[1]][:14]}"
    note = f"{len(shown)} of {len(rows):,}"
    if first:
        note += f", after the first {first:,}"
    marks: list[Mark] = heading(whole._replace(x=GALLERY.x), title, note, WIDTH - GALLERY.x)
    key = "label → answer. Click one to open it." if len(rows) else "There are none."
    marks.append(Text(GALLERY.x, HEADING + 12, key, 11, MUTED))
    for place, row in enumerate(shown):
        marks += mistake_thumbnail(
            GALLERY.tile(place),
            confusions.examples[row],
            classes[confusions.labels[row]],
            classes[confusions.answers[row]],
            percent(confusions.confidence[row]),
        )
    return Panel(whole, marks)


def confusions_picture(
    confusions: Confusions, panels: list[Panel], pairs: list[Pair], sent: int | None
) -> Picture:
    """`pairs` are outlined, and the last is spelled out. `sent` is a place in the gallery."""
    line = Rect(GALLERY.x, HEIGHT - 20, WIDTH - GALLERY.x, 20)
    words = pair_words(confusions, pairs[-1]) if pairs else "Click a cell to see its images."
    rects = [_grid(confusions).rect((*pair, 0), pair) for pair in pairs]
    rects += [] if sent is None else [GALLERY.tile(sent)]
    footer = Panel(line, [Text(line.x, HEIGHT - 6, words, 12.5).within(line.width)])
    return Picture(WIDTH, HEIGHT, [*panels, footer], outlines_around(rects))
