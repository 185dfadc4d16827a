"""A network while it learns: its first filters, and its answers to a few examples."""

import math

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.ink.framing import SIDE
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import MUTED, ink_shades, signed_shades
from cnn_explorable.pictures.marks import Mark, Panel, Picture, Rect, Text
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, WIDTH, heading, legend
from cnn_explorable.pictures.tiles import Tiles, snapped

WATCHED = 14
_HALF, _BODY = (WIDTH - 32) / 2, 150
_MOST_FILTERS = 40
_RIGHT = "#00754f"


def filters_picture(network: Network, watched: Examples, guesses: np.ndarray) -> Picture:
    """`guesses` are the network's classes for the `watched` examples."""
    left = Rect(0, 0, _HALF, HEADING + _BODY)
    panels = [Panel(left, _filters(network, left)), *_examples(watched, guesses, WIDTH - _HALF)]
    return Picture(WIDTH, left.height, panels, [])


def _filters(network: Network, room: Rect) -> list[Mark]:
    stage = next((s for s in network.stages if "kernel" in s.weight_shapes), None)
    kernel = np.asarray(network.weights[stage.name]["kernel"]) if stage else np.zeros((1, 1))
    if kernel.ndim == 4:
        squares, title = kernel[:, :, 0], "First filters"
    else:  # a dense layer straight on the image: each neuron's weights are a picture too
        side = math.isqrt(len(kernel))
        squares, title = kernel[: side**2].reshape(side, side, -1), "First weights"
    side, _, total = squares.shape
    count = min(total, _MOST_FILTERS)
    columns = math.ceil(count / math.ceil(math.sqrt(count * _BODY / room.width) - 0.2))
    rows = math.ceil(count / columns)
    cell = snapped(
        min(room.width / (columns * (side + 1) - 1), (_BODY - 4) / (rows * (side + 1) - 1))
    )
    tiles = Tiles(0, HEADING, side, count, columns, cell, gap=1)
    shades = signed_shades(squares, np.abs(squares).max(axis=(0, 1)))[..., :count]
    note = (f"{count} of {total}, " if count < total else "") + "each on its own scale"
    bar = legend(room.right, 17, "−", "+", SIGNED_RAMP)
    return [*heading(room, title, note, room.width - 90), *bar, tiles.mosaic(shades)]


def _examples(watched: Examples, guesses: np.ndarray, x: float) -> list[Panel]:
    tiles = Tiles(x, HEADING, SIDE, len(watched), WATCHED // 2, 2, gap=3, between_rows=19)
    right = guesses == watched.labels
    head = Rect(x, 0, _HALF, HEADING)
    note = f"never trained on; {right.sum()} of {len(watched)} read right"
    panels = [Panel(head, heading(head, "Validation images", note))]
    shades = ink_shades(watched.images.transpose(1, 2, 0) / 255)
    for row in range(tiles.rows):
        atlas = tiles.atlas(shades, row)
        panels.append(Panel(atlas.rect, [atlas]))
    for place, guess in enumerate(guesses):
        tile, name = tiles.tile(place), watched.classes[guess]
        text = name if right[place] else f"{name}, not {watched.classes[watched.labels[place]]}"
        label = Text(tile.x + tile.width / 2, tile.bottom + 13, text, 12, align="center")
        label = label._replace(colour=_RIGHT if right[place] else MUTED, bold=bool(right[place]))
        panels.append(
            Panel(Rect(tile.x - 3, tile.bottom, tiles.pitch, 19), [label.within(tiles.pitch)])
        )
    return panels
