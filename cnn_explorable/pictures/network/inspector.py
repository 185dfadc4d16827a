"""The strip that shows where one number comes from."""

from collections.abc import Sequence

import numpy as np

from cnn_explorable.explain.arithmetic import Arithmetic
from cnn_explorable.explain.cells import (
    INPUT,
    KERNEL,
    Cell,
    reads_colours,
    regions_ahead,
    stage_and_source,
)
from cnn_explorable.ink.input_shape import CHANNEL_NAMES
from cnn_explorable.networks.layers import Conv, Dense
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.equations import Part, Term, term
from cnn_explorable.pictures.marks import Picture, number, percent
from cnn_explorable.pictures.network.layer_names import pixel_word, words_for
from cnn_explorable.pictures.network.strip import Working, equation_room, strip
from cnn_explorable.pictures.network.worked_sums import plus_bias, sum_over_maps, worked_sum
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
        if network.input_shape[2] == 3:
            colour = CHANNEL_NAMES[index[2]]
            return f"Pixel, {colour}", place, f"How much {colour} is here: 0 is none and 1 is full."
        if network.reads_photographs:
            return "Pixel", place, "How light it is here: 0 is black and 1 is white."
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
        unit = pixel_word(network, index[2])
        ink = term(unit, np.array(arithmetic.value), scale=None, unit=unit)
        return [*_what_it_feeds(network, arithmetic.cell), ink]
    if layer.endswith(KERNEL):
        name = f"weights for map {index[2]}" if index[2] else "weights"
        if reads_colours(stage_and_source(network, layer.removesuffix(KERNEL))[0]):
            name = f"weights for {CHANNEL_NAMES[index[2]]}"
        return [term(name, terms["weights"], marked=index[:2])]
    stage, source = stage_and_source(network, layer)
    if isinstance(stage.layer, Conv) and stage.input_shape[-1] > 1:
        bias = rounded(terms.get("bias", 0), 2)
        names = CHANNEL_NAMES if reads_colours(stage) else ()
        look = {"scale": None} if source == INPUT else {}
        sums = sum_over_maps(
            terms["inputs"], terms["weights"], arithmetic.value, room - 80, bias, names, **look
        )
        return [*sums, *plus_bias(terms, bias)]
    unit = pixel_word(network, 0)  # of any pixels that are shown
    parts = worked_sum(stage, source, arithmetic)
    return [part._replace(unit=unit) if isinstance(part, Term) else part for part in parts]


def _what_it_feeds(network: Network, pixel: Cell) -> list[str]:
    """In the first layer, if that has maps."""
    return [
        f"It feeds {bottom - top + 1} × {right - left + 1} cells of each {layer} map.   "
        for layer, (top, left, _), (bottom, right, _) in regions_ahead(network, pixel)[:1]
    ]
