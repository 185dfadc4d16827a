"""A network while it learns: its first filters, their change, and its answers to a few images."""

import math

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.ink.framing import SIDE
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import INK, ORANGE, ink_shades, signed_shades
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
    own = signed_shades(now, np.abs(now).max(axis=(0, 1)))
    some, largest = f"{count} of {total}" if count < total else "", float(np.abs(change).max())
    panels = [
        _grids(
            left,
            own,
            (title, some),
            ("−", "+, each on its own scale" if left.width >= _LEAST_FILTERS else "+"),
        ),
        _grids(
            middle,
            signed_shades(change, largest),
            ("Their change", "since the start" if middle.width >= _LEAST_FILTERS else ""),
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
    """(side, side, count), and what they are called."""
    stage = next((s for s in network.stages if "kernel" in s.weight_shapes), None)
    kernel = np.asarray(network.weights[stage.name]["kernel"]) if stage else np.zeros((1, 1))
    if kernel.ndim == 4:
        return kernel[:, :, 0], "First filters"
    side = math.isqrt(len(kernel))  # a dense layer on the image: each neuron is a picture too
    return kernel[: side**2].reshape(side, side, -1), "First weights"


def _grids(room: Rect, shades: np.ndarray, words: tuple[str, str], ends: tuple[str, str]) -> Panel:
    side, _, count = shades.shape

    def cell(columns: int) -> float:
        across, down = (n * (side + 1) - 1 for n in (columns, math.ceil(count / columns)))
        return min(room.width / across, (_BODY - 22) / down)

    columns = max(range(1, count + 1), key=cell)
    tiles = Tiles(room.x, HEADING, side, count, columns, snapped(cell(columns)), gap=1)
    width = sum(Text(0, 0, end, 11).width + 5 for end in ends) + LEGEND + 3
    bar = legend(room.x + width, room.bottom - 6, *ends, SIGNED_RAMP)
    return Panel(room, [*heading(room, *words), *bar, tiles.mosaic(shades)])


def _examples(watched: Examples, guesses: np.ndarray, room: Rect) -> list[Panel]:
    cell = 2 if room.width >= _IMAGES else 1.75
    tiles = Tiles(room.x, room.y + HEADING, SIDE, len(watched), 5, cell, gap=2, between_rows=19)
    right = guesses == watched.labels
    head = room._replace(height=HEADING)
    note = f"{right.sum()} of {len(watched)} read right"
    panels = [Panel(head, heading(head, "Validation images", note))]
    shades = ink_shades(watched.images.transpose(1, 2, 0) / 255)
    for row in range(tiles.rows):
        atlas = tiles.atlas(shades, row)
        panels.append(Panel(atlas.rect, [atlas]))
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
