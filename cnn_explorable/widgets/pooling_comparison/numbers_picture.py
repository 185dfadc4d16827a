"""Pooling in figures: the numbers of one block, and how much a whole layer changes."""

import numpy as np

from cnn_explorable.explain.cells import Cell
from cnn_explorable.explain.pooling import Comparison, Disturbance, winners
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE, PANEL
from cnn_explorable.pictures.equations import Term, equation, term
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import Box, Mark, Panel, Picture, Rect, Text, counted
from cnn_explorable.pictures.network.input_and_answer import SQUARE
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.rounding import rounded_to_average
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading
from cnn_explorable.widgets.pooling_comparison.maps_picture import NAMES, share_text

_CHANGED = Rect(SQUARE + 2 * GUTTER, HEADING, SQUARE, SQUARE)


def block_picture(comparison: Comparison, maps: tuple[int, ...], cell: Cell | None) -> Picture:
    """The numbers of the block that holds `cell`, in each of the two maps."""
    marks: list[Mark] = [Text(0, 100, "Point at any block; click to keep it.", 11, MUTED)]
    if cell is None:
        return Picture.of(WIDTH, 112, marks)
    size, (unpooled, _, average) = comparison.size, comparison.original
    row, column = cell.index[0] // size, cell.index[1] // size
    marks.append(Text(0, 24, f"One {size} × {size} block", 14, bold=True))
    marks.append(Text(0, 42, f"row {row}, column {column}", 12))
    marks.append(Text(0, 62, "Max keeps its largest value;", 12, MUTED))
    marks.append(Text(0, 77, "average blends them all.", 12, MUTED))
    for channel, right in zip(maps, (532, WIDTH), strict=True):
        block = unpooled[row * size :, column * size :, channel][:size, :size]
        scale = float(np.abs(unpooled[..., channel]).max())
        winner = next(map(tuple, winners(block, size).tolist()), None)
        numbers = rounded_to_average(block, average[row, column, channel])
        parts: list[Term | str] = [
            *(
                term(f"block of map {channel}", numbers, scale=scale, marked=winner, exact=True),
                "→",
            ),
            *(term("max", numbers.max(), scale=scale, exact=True), "or"),
            term("average", average[row, column, channel], scale=scale),
        ]
        marks += equation(parts, Rect(right - 340, 8, 340, 85))
    return Picture.of(WIDTH, 112, marks)


def change_panels(
    comparison: Comparison, image: np.ndarray, how: Disturbance, photograph: bool
) -> list[Panel]:
    """The changed input, and how much each version of the whole layer changes."""
    head = Rect(_CHANGED.x, 0, SQUARE + 16, HEADING)
    area = Rect(head.right, 0, BESIDE - head.right, HEADING + SQUARE)
    count, x = comparison.original.unpooled.shape[-1], area.x
    marks = heading(area, "Change", f"in {counted(count, 'map')}")
    changes = comparison.changes()
    longest = max(1, *(share or 0 for share in changes))  # a change can pass 100%
    for place, (name, share) in enumerate(zip(NAMES, changes, strict=True)):
        y = HEADING + 18 + 52 * place
        marks += [
            Text(x, y, name, 12),
            Text(area.right, y, share_text(share), 19, INK, "right", True),
            Box(Rect(x, y + 7, area.width, 14), PANEL),
        ]
        if length := round((share or 0) / longest * area.width):
            marks.append(Box(Rect(x, y + 7, length, 14), ORANGE))
        if longest > 1:
            marks.append(Box(Rect(x + area.width / longest - 1, y + 5, 1, 18), INK))
    if longest > 1:
        marks.append(Text(x + area.width / longest, y + 36, "100%", 11, MUTED, "right"))
    lines = ["The differences, added up,", "as a share of the original", "values, added up."]
    marks += [Text(x, 212 + 15 * row, line, 11, MUTED) for row, line in enumerate(lines)]
    return [
        Panel(head, heading(head, "Changed", disturbance_text(how))),
        Panel(_CHANGED, [image_cells(_CHANGED, image, photograph)]),
        Panel(area, marks),
    ]


def disturbance_text(how: Disturbance) -> str:
    right, down, noise = how
    parts = []
    if right:
        parts.append(f"{abs(right)} {'right' if right > 0 else 'left'}")
    if down:
        parts.append(f"{abs(down)} {'down' if down > 0 else 'up'}")
    if noise:
        parts.append(f"noise {noise:.2f}")
    return ", ".join(parts) or "not at all"
