"""The sum that makes one gradient, for the strip."""

import math
from functools import partial

import numpy as np

from cnn_explorable.explain.arithmetic import STRONGEST
from cnn_explorable.explain.backward import gradient_of, gradients_of_readers, inputs_of_weight
from cnn_explorable.explain.cells import (
    INPUT,
    KERNEL,
    Cell,
    stage_after,
    stage_and_source,
    values_of,
)
from cnn_explorable.explain.connections import derivatives_ahead, nearest_ahead
from cnn_explorable.networks.gradients import Gradients
from cnn_explorable.networks.layers import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Layer,
    MaxPool,
    Pool,
    ReLU,
)
from cnn_explorable.networks.layers.scaling import Rescale
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import GRADIENTS
from cnn_explorable.pictures.equations import Part, WeightedSum, rounded_term, term
from cnn_explorable.pictures.marks import number, percent, significant
from cnn_explorable.pictures.network.inspector import caption
from cnn_explorable.pictures.network.layer_names import pixel_word
from cnn_explorable.pictures.network.strip import Working
from cnn_explorable.pictures.network.worked_sums import sum_over_maps
from cnn_explorable.pictures.rounding import rounded

_exact, _gradient = partial(term, exact=True), partial(term, exact=True, palette=GRADIENTS)


class GradientSums:
    """Gradients can be tiny, so each sum is written in a `unit`, which is a power of ten."""

    def __init__(
        self, network: Network, reading: Reading, gradients: Gradients, label: str
    ) -> None:
        self.network, self.reading, self.gradients = network, reading, gradients
        self._label = network.classes.index(label)

    def working(self, cell: Cell, room: float) -> Working:
        title, place, _ = caption(self.network, cell)
        if cell.layer == "softmax":
            rule = "The loss is −ln of the probability of the right class."
            loss = f"The loss is {significant(self.gradients.loss)}."
            share = percent(self.reading.probabilities[cell.index[0]])
            return Working(title, place, rule, [loss], share)
        place = f"gradient of {place}" if len(cell.index) == 1 else f"gradient at {place}"
        value = float(gradient_of(self.gradients, cell.layer)[cell.index])
        power = math.floor(math.log10(abs(value))) if value else 0
        power = 0 if -1 <= power <= 2 else power
        rule, parts = self._parts(cell, value / 10.0**power, 10.0**power, room - 84 * bool(power))
        exponent = f"e{power}".replace("-", "−") if power else ""
        parts = ["(", *parts, f") × 1{exponent}"] if power else parts
        return Working(title, place, rule, parts, number(value / 10.0**power) + exponent)

    def _parts(self, cell: Cell, value: float, unit: float, room: float) -> tuple[str, list[Part]]:
        if cell.layer.endswith(KERNEL):
            return self._weight(cell, unit)
        if cell.layer == self.network.stages[-2].name:
            rule = "Each score’s gradient is its probability − its target."
            return rule, self._score(cell, value, unit)
        stage = stage_after(self.network, cell.layer)
        ahead, layer = self.gradients.layers[stage.name].astype(float) / unit, stage.layer
        if isinstance(layer, Conv):
            kernel = np.asarray(self.network.weights[stage.name]["kernel"])
            flipped = kernel[::-1, ::-1, cell.index[2]]
            patches = gradients_of_readers(layer, ahead, cell)
            rule = f"For each {stage.name} map: its gradients here × its filter, flipped."
            return rule, sum_over_maps(patches, flipped, value, room, palette=GRADIENTS)
        derivatives = derivatives_ahead(self.network, self.reading, cell)
        if isinstance(layer, Dense):
            rule = f"{stage.name}’s gradients come back through its weights, transposed."
            return rule, _dense(stage.name, ahead, derivatives, value)
        if isinstance(layer, Pool) and layer.step < layer.size:
            rule = "It lies in several blocks, and gets a part from each."
            return rule, _dense(stage.name, ahead.ravel(), derivatives.ravel(), value, "its part")
        place = nearest_ahead(self.network, cell).index
        rule, name = _words(layer, bool(derivatives[place]))
        name, own_unit = _unit_for(name, derivatives[place])
        written = WeightedSum.giving(
            value, ahead[place] * own_unit, derivatives[place] / own_unit, 0
        )
        incoming = _gradient(f"gradient in {stage.name}", written.inputs)
        return rule, [incoming, "×", _exact(name, written.weights)]

    def _score(self, cell: Cell, value: float, unit: float) -> list[Part]:
        right = cell.index[0] == self._label
        if right and unit != 1:  # its probability would read as 1.00
            return ["−", rounded_term("the others’ probability", -value, 2)]
        probability = rounded_term("probability", rounded(value, 2) + right, 2)
        return [probability, "−", _exact("target", np.array(float(right)))]

    def _weight(self, cell: Cell, unit: float) -> tuple[str, list[Part]]:
        stage, source = stage_and_source(self.network, cell.layer.removesuffix(KERNEL))
        assert isinstance(stage.layer, Conv)
        inputs = inputs_of_weight(stage.layer, values_of(self.network, self.reading, source), cell)
        row, column, channel, own = cell.index
        ahead = self.gradients.layers[stage.name][..., own] / unit
        whole = gradient_of(self.gradients, cell.layer)[:, :, channel, own] / unit
        ink = {"scale": None, "unit": pixel_word(self.network, channel)} if source == INPUT else {}
        return "What the weight met × the map’s gradient, added up over the map.", [
            *(term(f"{source}, under it", inputs, small=True, **ink), "×"),
            *(term("map’s gradient", ahead, palette=GRADIENTS, small=True), "="),
            *(term("products", inputs * ahead, palette=GRADIENTS, small=True), "→"),
            term("filter’s gradient", whole, palette=GRADIENTS, small=True, marked=(row, column)),
        ]


def _dense(
    name: str, ahead: np.ndarray, weights: np.ndarray, value: float, caption: str = "weights"
) -> list[Part]:
    products = ahead * weights
    top = np.argsort(-np.abs(products), kind="stable")[:STRONGEST]
    rest = np.delete(products, top).sum()
    caption, unit = _unit_for(caption, weights[top])
    written = WeightedSum.giving(value, ahead[top, None] * unit, weights[top, None] / unit, 0, rest)
    return [
        _gradient(f"gradients in {name}", written.inputs),
        *("×", _exact(caption, written.weights)),
        *("=", _gradient("products", written.products), "+"),
        _gradient(f"the other {len(ahead) - len(top):,}", written.rest),
    ]


def _unit_for(caption: str, factors: np.ndarray) -> tuple[str, float]:
    """Tiny factors, such as a dead neuron's weights, take their part of the sum's power of ten."""
    largest = float(np.abs(factors).max())
    if not 0 < largest < 0.01:
        return caption, 1
    power = math.floor(math.log10(largest))
    return f"{caption} ÷ 1e−{-power}", 10.0**power


def _words(layer: Layer, passes: bool) -> tuple[str, str]:
    """The rule for a layer that passes a gradient back times one number, and that number's name."""
    match layer:
        case ReLU():
            name = "gate open" if passes else "gate shut"
            return "ReLU is a gate, open only where the value was positive.", name
        case Activation():
            return "It shrinks by the curve’s slope at this value.", "slope"
        case MaxPool():
            name = "it won" if passes else "it lost"
            return "Only the winner of each block gets its gradient.", name
        case Pool():
            return "Each cell of a block gets an equal part of its gradient.", "its part"
        case Rescale() | BatchNorm():
            factor = "scale" if isinstance(layer, Rescale) else "scale ÷ spread"
            return "It is scaled just as the value was on the way forward.", factor
    return "The value went on unchanged, so its gradient comes back unchanged.", "a copy"
