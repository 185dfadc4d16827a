"""The strip that shows where one number comes from."""

import textwrap

import numpy as np

from cnn_explorable.explain.arithmetic import Arithmetic
from cnn_explorable.explain.cells import INPUT, KERNEL, stage_and_source
from cnn_explorable.networks.layers import Conv, Dense
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import MUTED, signed_shades
from cnn_explorable.pictures.equations import Term, equation, rounded_term, term
from cnn_explorable.pictures.marks import Mark, Picture, Rect, Text, number, percent
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.network.worked_sums import worked_sum
from cnn_explorable.pictures.rounding import adding_up_to, digits, rounded, short
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.pictures.tiles import Tiles, snapped

_WORDS = 180
_ROOM = Rect(_WORDS, 8, WIDTH - _WORDS - 96, 85)
_MOST_MAPS = 20


def inspector(network: Network, arithmetic: Arithmetic | None, hint: str) -> Picture:
    marks: list[Mark] = [Text(0, 100, hint, 11, MUTED)]
    if arithmetic:
        title, place, rule = caption(network, arithmetic)
        marks.append(Text(0, 24, title, 14, bold=True).within(_WORDS - 6))
        marks.append(Text(0, 42, place, 12).within(_WORDS - 6))
        lines = enumerate(textwrap.wrap(rule, 29))
        marks += [Text(0, 62 + 15 * row, line, 12, MUTED) for row, line in lines]
        marks += _working(network, arithmetic)
        x, middle = _ROOM.right + 30, _ROOM.y + _ROOM.height / 2
        marks.append(Text(x - 15, middle + 5, "→", 15, MUTED, "center"))
        value = value_text(arithmetic)
        marks.append(Text(x, middle + 8, value, 22, bold=True).fitted(WIDTH - x))
    return Picture.of(WIDTH, 112, marks)


def value_text(arithmetic: Arithmetic) -> str:
    return (percent if arithmetic.cell.layer == "softmax" else number)(arithmetic.value)


def caption(network: Network, arithmetic: Arithmetic) -> tuple[str, str, str]:
    """What the number is, where it lies (counting from 0, as Python does), and its rule."""
    layer, index = arithmetic.cell
    place = "row {}, column {}".format(*index) if len(index) > 1 else f"value {index[0]:,}"
    if layer == INPUT:
        return "Pixel", place, "How much ink is here: 0 is paper and 1 is ink."
    if layer.endswith(KERNEL):
        title = f"{layer.removesuffix(KERNEL)}, filter {index[3]}"
        return title, place, "A weight. Training chose it; it is the same for any image."
    stage, _ = stage_and_source(network, layer)
    if len(index) > 1:
        return f"{layer}, map {index[2]}", place, words_for(stage).rule
    if stage in network.stages[-2:]:
        place = f"score for {network.classes[index[0]]}"
    elif isinstance(stage.layer, Dense):
        place = f"neuron {index[0]:,}"
    return layer, place, words_for(stage).rule


def _working(network: Network, arithmetic: Arithmetic) -> list[Mark]:
    layer, index = arithmetic.cell
    if layer == INPUT:
        return equation([term("ink", np.array(arithmetic.value), scale=None)], _ROOM)
    if layer.endswith(KERNEL):
        name = f"weights for map {index[2]}" if index[2] else "weights"
        return equation([term(name, arithmetic.terms["weights"], marked=index[:2])], _ROOM)
    stage, source = stage_and_source(network, layer)
    if isinstance(stage.layer, Conv) and stage.input_shape[-1] > 1:
        return _sum_over_maps(arithmetic, source)
    return equation(worked_sum(stage, source, arithmetic), _ROOM)


def _sum_over_maps(arithmetic: Arithmetic, source: str) -> list[Mark]:
    """A column for each map read: its patch, its weights and their sum. Weak ones are pooled."""
    terms, bias = arithmetic.terms, rounded(arithmetic.terms["bias"], 2)
    sums = terms["products"].sum(axis=(0, 1))
    total = float(rounded(arithmetic.value, 2) - bias)
    if number(total + float(bias)) != number(arithmetic.value):  # rounded twice, it crossed a half
        total += np.sign(arithmetic.value - total - bias) / 100
    sums = adding_up_to(total, sums, 2)
    room = _MOST_MAPS if len(sums) <= _MOST_MAPS else _MOST_MAPS - 5
    shown = np.sort(np.argsort(-np.abs(sums), kind="stable")[:room])
    size = len(terms["inputs"])
    cell = snapped(25 / (size + 1))
    left = _ROOM.x + 50
    marks: list[Mark] = []
    for name, label, y in (("inputs", "patch", 22), ("weights", "× weights", 50)):
        tiles = Tiles(left, y, size, len(shown), len(shown), cell, gap=1)
        shades = signed_shades(terms[name][..., shown], np.abs(terms[name]).max())
        marks += [tiles.mosaic(shades), Text(left - 6, y + 14, label, 11, MUTED, "right")]
    marks.append(Text(left - 6, 16, source, 11, MUTED, "right"))
    marks.append(Text(left - 6, 86, "= sum", 11, MUTED, "right"))
    for column, channel in enumerate(shown):
        x = tiles.tile(column).x + tiles.size / 2
        marks.append(Text(x, 16, str(channel), 9.5, MUTED, "center"))
        marks.append(
            Text(x, 86, short(digits(sums[channel])), 9.5, align="center").fitted(tiles.pitch - 2)
        )
    together = f"together {digits(sums[shown].sum())}"
    marks.append(Text(left + len(shown) * tiles.pitch / 2, 104, together, 11, MUTED, "center"))
    rest = rounded_term(f"other {len(sums) - room}", total - sums[shown].sum(), 2)
    others: list[Term | str] = ["+", rest] if len(sums) > room else []
    return marks + equation([*others, "+", rounded_term("bias", bias, 2)], _ROOM)
