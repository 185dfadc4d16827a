"""A network while it learns: its first filters, their change, and its answers to a few images."""

import math
from typing import Any

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE, signed_shades
from cnn_explorable.pictures.images import image_cells, signed_colours
from cnn_explorable.pictures.marks import Panel, Picture, Rect, Text, number
from cnn_explorable.pictures.sections import HEADING, LEGEND, SIGNED_RAMP, heading, legend
from cnn_explorable.pictures.tiles import Tiles, snapped

_BODY, _GAP = 150, 28
_IMAGES = 296  # the width that the images need
_LEAST_FILTERS = 220
_MOST_FILTERS = 40


def filters_picture(
    network: Network, start: Network, watched: Examples, guesses: np.ndarray, width: float
) -> Picture:
    """`guesses` are the network's classes for the `watched` examples."""
    (now, title), (first, _) = _first_weights(network), _first_weights(start)
    count, total = min(now.shape[-1], _MOST_FILTERS), now.shape[-1]
    now, change = now[..., :count], (now - first)[..., :count]
    left, middle, images = _rooms(width)
    some, largest = f"{count} of {total}" if count < total else "", float(np.abs(change).max())
    roomy = left.width >= _LEAST_FILTERS
    own_ends = "−", "+, each on its own scale" if roomy else "+"
    panels = [
        _grids(left, now, np.abs(now).max(axis=(0, 1)), (title, some), own_ends),
        _grids(
            middle,
            change,
            largest,
            ("Their change", "since the start" if roomy else ""),
            (number(-largest, 3), number(largest, 3)),
        ),
        *_examples(watched, guesses, images),
    ]
    return Picture(width, images.bottom, panels, [])


def _rooms(width: float) -> tuple[Rect, Rect, Rect]:
    """For the filters, their change and the images: in one row, or else in two."""
    height, each = HEADING + _BODY, (width - _IMAGES) / 2 - _GAP
    if each >= _LEAST_FILTERS:
        images, between = Rect(width - _IMAGES, 0, _IMAGES, height), _GAP
    else:
        images, between = Rect(0, height + 8, min(width, _IMAGES), height), _GAP // 2
        each = (width - between) // 2
    return Rect(0, 0, each, height), Rect(each + between, 0, each, height), images


def _first_weights(network: Network) -> tuple[np.ndarray, str]:
    """(side, side, count) or, in colour, (side, side, 3, count); and what they are called."""
    stage = next((s for s in network.stages if "kernel" in s.weight_shapes), None)
    kernel = np.asarray(network.weights[stage.name]["kernel"]) if stage else np.zeros((3, 1))
    title, channels = "First filters", network.input_shape[2]
    if kernel.ndim == 2:  # a dense layer on the image: each neuron is a picture too
        title, side = "First weights", math.isqrt(len(kernel) // channels)
        kernel = kernel[: side**2 * channels].reshape(side, side, channels, -1)
    return kernel if channels == 3 else kernel[:, :, 0], title


def _grids(
    room: Rect, values: np.ndarray, scale: Any, words: tuple[str, str], ends: tuple[str, str]
) -> Panel:
    side, count = len(values), values.shape[-1]

    def cell(columns: int) -> float:
        across, down = (n * (side + 1) - 1 for n in (columns, math.ceil(count / columns)))
        return min(room.width / across, (_BODY - 22) / down)

    columns = max(range(1, count + 1), key=cell)
    tiles = Tiles(room.x, HEADING, side, count, columns, snapped(cell(columns)), gap=1)
    if values.ndim == 4:
        key = Text(room.x, room.bottom - 6, "In colour: grey is 0", 11, MUTED)
        return Panel(
            room, [*heading(room, *words), key, tiles.colour_mosaic(signed_colours(values))]
        )
    width = sum(Text(0, 0, end, 11).width + 5 for end in ends) + LEGEND + 3
    bar = legend(room.x + width, room.bottom - 6, *ends, SIGNED_RAMP)
    return Panel(room, [*heading(room, *words), *bar, tiles.mosaic(signed_shades(values, scale))])


def _examples(watched: Examples, guesses: np.ndarray, room: Rect) -> list[Panel]:
    cell = 2 if room.width >= _IMAGES else 1.75
    tiles = Tiles(room.x, room.y + HEADING, SIDE, len(watched), 5, cell, gap=2, between_rows=19)
    right = guesses == watched.labels
    head = room._replace(height=HEADING)
    note = f"{right.sum()} of {len(watched)} read right"
    panels = [Panel(head, heading(head, "Validation images", note))]
    for place, image in enumerate(watched.images):
        cells = image_cells(tiles.tile(place), image / 255, watched.are_photographs)
        panels.append(Panel(cells.rect, [cells]))
    for place, guess in enumerate(guesses):
        tile, name = tiles.tile(place), watched.classes[guess]
        truth = watched.classes[watched.labels[place]]
        text = name if right[place] or len(name + truth) > 4 else f"{name}, not {truth}"
        label = Text(tile.x + tile.width / 2, tile.bottom + 13, text, 12, align="center")
        label = label._replace(colour=INK if right[place] else ORANGE, bold=bool(right[place]))
        panels.append(
            Panel(
                Rect(tile.x - cell, tile.bottom, tiles.pitch, 19),
                [label.fitted(tiles.pitch, 11).within(tiles.pitch)],
            )
        )
    return panels
