"""The strip that shows where one number comes from."""

import textwrap

import numpy as np

from cnn_explorable.explain.arithmetic import Arithmetic
from cnn_explorable.explain.cells import INPUT, KERNEL, stage_and_source
from cnn_explorable.networks.layers import BatchNorm, Conv, Dense, Flatten, Pool, SoftmaxLayer
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import Stage
from cnn_explorable.pictures.colours import MUTED, signed_shades
from cnn_explorable.pictures.equations import Term, equation, term
from cnn_explorable.pictures.marks import Mark, Picture, Rect, Text, number, percent
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.pictures.tiles import Tiles, snapped

_WORDS = 180
_ROOM = Rect(_WORDS, 8, WIDTH - _WORDS - 108, 85)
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
        marks.append(Text(x, middle + 8, value, 22 if len(value) < 6 else 19, bold=True))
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
        return _sum_over_maps(arithmetic.terms, source)
    return equation(_parts(stage, source, arithmetic.terms), _ROOM)


def _parts(stage: Stage, source: str, terms: dict[str, np.ndarray]) -> list[Term | str]:
    def named(name: str, caption: str = "") -> Term:
        return term(caption or name, terms[name])

    match stage.layer:
        case Conv(size=size):
            patch, weights, products = (terms[k][..., 0] for k in ("inputs", "weights", "products"))
            ink = {"scale": None} if source == INPUT else {}
            grids: list[Term | str] = [
                term("patch", patch, **ink),
                "×",
                term("weights", weights),
                "=",
            ]
            if size > 3:  # no room for a sum of its own
                total = term(f"products, which sum to {number(terms['sum'].item())}", products)
                return [*grids, total, "+", named("bias")]
            return [*grids, term("products", products), "→", named("sum"), "+", named("bias")]
        case Pool():
            winner = tuple(terms["winner"]) if "winner" in terms else None
            return [term(f"block of {source}", terms["inputs"], marked=winner)]
        case Dense():
            top = terms["strongest"]
            inputs, weights, products = (
                terms[name][top, None] for name in ("inputs", "weights", "products")
            )
            rest = len(terms["inputs"]) - len(top)
            return [
                *(term(f"strongest of {source}", inputs), "×"),
                *(term("weights", weights, decimals=3), "=", term("products", products), "+"),
                term(f"the other {rest:,}", terms["sum"] - products.sum()),
                *("+", named("bias")),
            ]
        case Flatten():
            row, column, channel = terms["place"]
            return [named("input", f"{source}, map {channel}, row {row}, column {column}")]
        case BatchNorm():
            return [
                *("(", named("input", source), "−", named("mean", "usual value"), ") ÷"),
                term("usual spread", terms["spread"], decimals=3),
                *("×", named("scale"), "+", named("bias", "shift")),
            ]
        case SoftmaxLayer():
            return [
                *("exp(", named("input", "raw score"), "−", named("top", "top score"), ") ="),
                term("made positive", terms["power"], decimals=3),
                *("÷", term("all of them", terms["total"], decimals=3)),
            ]
    return [f"{words_for(stage).title} of", named("input", source)]


def _sum_over_maps(terms: dict[str, np.ndarray], source: str) -> list[Mark]:
    """A column for each map read: its patch, its weights and their sum. Weak ones are pooled."""
    sums = terms["products"].sum(axis=(0, 1))
    room = _MOST_MAPS if len(sums) <= _MOST_MAPS else _MOST_MAPS - 4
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
        marks.append(Text(x, 86, number(sums[channel], 1), 9.5, align="center"))
    total = f"together {number(sums[shown].sum())}"
    marks.append(Text(left + len(shown) * tiles.pitch / 2, 104, total, 11, MUTED, "center"))
    rest = term(f"other {len(sums) - room}", terms["sum"] - sums[shown].sum())
    others: list[Term | str] = ["+", rest] if len(sums) > room else []
    return marks + equation([*others, "+", term("bias", terms["bias"])], _ROOM)
