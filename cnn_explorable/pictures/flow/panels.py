"""The flow's values: the input, each column's maps or neurons, and the answer's bars."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from cnn_explorable.explain.cells import INPUT, maps_of
from cnn_explorable.ink.input_shape import CHANNEL_NAMES, blank_image
from cnn_explorable.networks.layers import Activation, Conv, Dense
from cnn_explorable.networks.layers.scaling import Rescale
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import (
    CARD,
    INK,
    MUTED,
    PALETTE,
    PANEL,
    RULE,
    colour_of,
    signed_shades,
)
from cnn_explorable.pictures.flow.column import Column, gap_between_maps
from cnn_explorable.pictures.flow.layout import PAD, Flow
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import (
    Box,
    Cells,
    Dots,
    Mark,
    Panel,
    Rect,
    Text,
    counted,
    number,
    percent,
)
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.sections import LEGEND, SIGNED_RAMP
from cnn_explorable.pictures.tiles import Tiles

_LEAST_SCALE = 0.15  # of a map, as a share of its layer's largest value
_SHADES = 8  # of each sign. More would not show in so small a map, and would enlarge each frame


class Scene(NamedTuple):
    """What a flow shows: a reading, or its gradients."""

    values: Callable[[str], np.ndarray]  # of anything that a Cell can address
    palette: np.ndarray
    verdict: tuple[str, str]  # a title for the last column, and a figure
    write_score: Callable[[float], str]
    image: np.ndarray | None  # without it, the input shows its values
    blank: bool = False

    def colour(self, share: float) -> str:
        return colour_of(int(signed_shades(np.array(share), 1)), self.palette)


def reading_scene(network: Network, reading: Reading | None) -> Scene:
    values = partial(maps_of, network, reading)
    verdict = "Answer", ""
    if reading:
        verdict = f"Answer: {reading.label}", f"{percent(reading.confidence)} sure"
    write = partial(number, decimals=1)
    image = reading.image if reading else blank_image(network.input_shape)
    return Scene(values, PALETTE, verdict, write, image, blank=not reading)


def flow_panels(flow: Flow, scene: Scene) -> list[Panel]:
    panels = [_input(flow, scene), _key(flow.key, scene.palette)]
    for column in flow.columns:
        values = scene.values(column.shown).reshape(column.shape)
        if column.is_answer:
            marks = _bars(column, flow.network.classes, values.ravel(), scene)
        else:
            marks = (_maps if column.shape[0] > 1 else _neurons)(column, values, scene)
        body = column.body._replace(width=column.head.width)
        panels += [_head(column, scene), Panel(body, marks), _foot(column, scene)]
    return panels


def _input(flow: Flow, scene: Scene) -> Panel:
    tile, values = flow.input.tile(0), scene.values(INPUT)
    tiles, title, bottom = flow.input, "What it sees", tile.bottom
    marks: list[Mark]
    if scene.image is None:
        title, shades = "Its gradient", signed_shades(values, np.abs(values).max())
        marks = [tiles.mosaic(shades)._replace(palette=scene.palette.tobytes())]
    elif tiles.count == 1:
        marks = [image_cells(tile, scene.image, flow.network.reads_photographs)]
    else:
        marks = [*tiles.channels(scene.image)]
    for channel, name in enumerate(CHANNEL_NAMES if tiles.count > 1 else ()):
        bottom = tile.bottom + 16
        marks.append(Text(tiles.tile(channel).middle[0], bottom - 4, name, 11, MUTED, "center"))
    title = title if flow.width - tile.x > 84 else "Input"
    marks.append(Text(tile.x, tile.y - 6, title, 13, bold=True))
    if not flow.downward:
        return Panel(Rect(tile.x, tile.y - 20, PAD - tile.x, bottom - tile.y + 20), marks)
    room = flow.width - tile.x  # the answer is far below, so it is repeated beside the pad
    for y, words, size in zip((26, 46), scene.verdict, (18, 13), strict=True):
        marks.append(Text(tile.x, y, words, size, bold=size > 13).fitted(room, 11).within(room))
    return Panel(Rect(tile.x, 0, room, bottom), marks)


def _key(room: Rect, palette: np.ndarray) -> Panel:
    bar = Rect(room.x, room.y + 2, min(LEGEND, room.width), 8)
    marks: list[Mark] = [Cells(bar, LEGEND, SIGNED_RAMP.tobytes(), palette.tobytes())]
    for share, sign in ((0.06, "−"), (0.5, "0"), (0.94, "+")):
        marks.append(Text(bar.x + share * bar.width, bar.bottom + 12, sign, 11, MUTED, "center"))
    if room.width >= PAD and room.height < 40:  # under the three colours
        for row, line in enumerate(["Each map has its", "own scale."]):
            marks.append(Text(bar.right + 10, bar.bottom + 13 * row, line, 11, MUTED))
    lines = ["Each map", "has its own", "scale. Lines", "are the", "largest parts", "of a sum."]
    for row, line in enumerate(lines if room.height > 100 else []):
        marks.append(Text(room.x, bar.bottom + 32 + 13 * row, line, 11, MUTED))
    return Panel(room, marks)


def _head(column: Column, scene: Scene) -> Panel:
    head, tabs = column.head, column.tabs()
    title = scene.verdict[0] if column.is_answer else _title(column)
    room = tabs[0][2].x - head.x - 6 if column.downward else head.width - 4
    top, below = (head.y + 27,) * 2 if column.downward else (17, 31)
    marks: list[Mark] = [Text(head.x, top, title, 13, bold=True).fitted(room, 11).within(room)]
    for layer, label, rect in tabs:
        chosen = layer == column.shown and label == layer
        name = Text(rect.x, below, label, 11, INK if chosen and len(tabs) > 1 else MUTED)
        marks.append(name)
        if len(tabs) > 1:
            underline = Rect(rect.x, below + 3, round(name.width), 1.5)
            marks.append(Box(underline, INK if chosen else RULE))
    return Panel(head, marks)


def _title(column: Column) -> str:
    """With the layer that has the weights, if the column shows one that comes after it."""
    shown = column.stages[column.shown]
    first = next((s for s in column.stages.values() if not isinstance(s.layer, Rescale)), shown)
    if (
        shown == first
        or isinstance(shown.layer, Rescale)
        or not isinstance(first.layer, Conv | Dense)
    ):
        return words_for(shown).title
    after = words_for(shown).title if isinstance(shown.layer, Activation) else shown.layer.prefix
    return f"{first.layer.prefix.capitalize()}, {after}"


def _foot(column: Column, scene: Scene) -> Panel:
    (side, _, count), foot = column.shape, column.foot
    words = f"{count} of {side} × {side}" if side > 1 else counted(count, "neuron")
    line = Text(foot.x, foot.y + 13, scene.verdict[1] if column.is_answer else words, 11, MUTED)
    if column.folded:
        more = f"+{count - column.grid.count:,} more →"
        line = line._replace(
            text=f"{line.text}  ·  {more}" if column.downward else more, colour=INK
        )
        return Panel(foot, [line, Box(Rect(foot.x, foot.y + 16, round(line.width), 1), RULE)])
    return Panel(foot, [line.within(foot.width)])


def _few_shades(values: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
    return signed_shades(np.round(_SHADES * values / np.maximum(scale, 1e-30)), _SHADES)


def _maps(column: Column, values: np.ndarray, scene: Scene) -> list[Mark]:
    grid, side, shown = column.grid, len(values), values[..., column.units]
    cell, gap = grid.first.width / side, gap_between_maps(side)
    tiles = Tiles(grid.first.x, grid.first.y, side, grid.count, grid.columns, cell, gap)
    # A dead filter's map holds only its bias, which on a scale of its own would be the brightest.
    scales = np.maximum(np.abs(shown).max(axis=(0, 1)), _LEAST_SCALE * np.abs(values).max())
    mosaic = tiles.mosaic(_few_shades(shown, scales))
    return [mosaic._replace(palette=scene.palette.tobytes())]


def _neurons(column: Column, values: np.ndarray, scene: Scene) -> list[Mark]:
    grid, radius = column.grid, round(0.42 * column.grid.across, 1)
    shades = _few_shades(values.ravel()[column.units], np.abs(values).max()).tolist()
    by_shade: dict[int, list[tuple[float, float]]] = {}
    for slot, shade in enumerate(shades):
        by_shade.setdefault(shade, []).append(grid.tile(slot).middle)
    zero = int(signed_shades(np.array(0.0), 1))  # as pale as a map's, it would not show
    return [
        Dots(points, radius, PANEL if shade == zero else colour_of(shade, scene.palette))
        for shade, points in by_shade.items()
    ]


def _bars(column: Column, classes: tuple[str, ...], values: np.ndarray, scene: Scene) -> list[Mark]:
    first, shares = column.grid.first, column.shown == "softmax"
    size = 13 if first.height > 16 else 11
    widest = max(Text(0, 0, classes[unit], size, bold=True).width for unit in column.units)
    indent = round(min(widest, max(first.width / 2 - 8, first.width - 66))) + 8
    largest = float(np.abs(values).max())
    names: list[Mark] = []  # marks of one look go together, which takes fewer commands
    tracks: list[Mark] = []
    marks: list[Mark] = []
    for slot, unit in enumerate(column.units):
        tile, value = column.grid.tile(slot), float(values[unit])
        share = value if shares else value / (largest or 1)
        track = Rect(tile.x + indent, round(tile.y), tile.width - indent, round(tile.height))
        y, strong = track.middle[1] + 0.36 * size, abs(value) == largest and not scene.blank
        name = Text(tile.x + 4, y, classes[unit], size, INK if strong else MUTED, bold=strong)
        bar = track._replace(width=round(abs(share) * track.width * 2) / 2)
        names.append(name.within(indent - 6))
        tracks.append(Box(track, PANEL))
        if bar.width and not scene.blank:
            marks.append(Box(bar, scene.colour(np.sign(share))))
            words = percent(value) if shares else scene.write_score(value)
            figure = Text(bar.right + 4, y, words, 11, INK, bold=strong)
            if figure.x + figure.width < track.right:
                marks.append(figure)
            elif figure.width + 4 < bar.width:
                marks.append(figure._replace(x=bar.right - 3, colour=CARD, align="right"))
            else:
                marks.append(figure._replace(x=track.right - 2, align="right"))
    return names + tracks + marks
