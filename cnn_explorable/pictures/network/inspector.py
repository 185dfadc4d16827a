"""The strip that shows where one number comes from."""

from collections.abc import Sequence

import numpy as np

from cnn_explorable.explain.arithmetic import Arithmetic
from cnn_explorable.explain.cells import INPUT, KERNEL, Cell, regions_ahead, stage_and_source
from cnn_explorable.networks.layers import Conv, Dense
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.equations import Part, rounded_term, term
from cnn_explorable.pictures.marks import Picture, number, percent
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.network.strip import Working, equation_room, strip
from cnn_explorable.pictures.network.worked_sums import sum_over_maps, worked_sum
from cnn_explorable.pictures.rounding import rounded
from cnn_explorable.pictures.sections import WIDTH


def inspector(
    network: Network, arithmetic: Arithmetic | None, hint: str, width: float = WIDTH
) -> Picture:
    if arithmetic is None:
        return strip(None, hint, width)
    parts = _parts(network, arithmetic, equation_room(width))
    working = Working(*caption(network, arithmetic.cell), parts, value_text(arithmetic))
    return strip(working, hint, width)


def value_text(arithmetic: Arithmetic) -> str:
    return (percent if arithmetic.cell.layer == "softmax" else number)(arithmetic.value)


def caption(network: Network, cell: Cell) -> tuple[str, str, str]:
    """What the number is, where it lies (counting from 0, as Python does), and its rule."""
    layer, index = cell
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


def _parts(network: Network, arithmetic: Arithmetic, room: float) -> Sequence[Part]:
    (layer, index), terms = arithmetic.cell, arithmetic.terms
    if layer == INPUT:
        ink = term("ink", np.array(arithmetic.value), scale=None)
        return [*_what_it_feeds(network, arithmetic.cell), ink]
    if layer.endswith(KERNEL):
        name = f"weights for map {index[2]}" if index[2] else "weights"
        return [term(name, terms["weights"], marked=index[:2])]
    stage, source = stage_and_source(network, layer)
    if isinstance(stage.layer, Conv) and stage.input_shape[-1] > 1:
        bias = rounded(terms["bias"], 2)
        sums = sum_over_maps(terms["inputs"], terms["weights"], arithmetic.value, room - 80, bias)
        return [*sums, "+", rounded_term("bias", bias, 2)]
    return worked_sum(stage, source, arithmetic)


def _what_it_feeds(network: Network, pixel: Cell) -> list[str]:
    """In the first layer, if that has maps."""
    return [
        f"It feeds {bottom - top + 1} × {right - left + 1} cells of each {layer} map.   "
        for layer, (top, left, _), (bottom, right, _) in regions_ahead(network, pixel)[:1]
    ]
