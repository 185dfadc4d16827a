"""The filter that the Convolution widget slides: chosen, edited and checked."""

import math
from numbers import Integral
from typing import Any

import numpy as np
import traitlets

from cnn_explorable.errors import InputError
from cnn_explorable.explain.sliding import PRESETS, Slide, learned_filters
from cnn_explorable.networks.network import Network
from cnn_explorable.widgets.core.checks import checked_channels
from cnn_explorable.widgets.core.listening import listen, muted
from cnn_explorable.widgets.core.widget import InputWidget

OWN = "own"  # the `filter` once its weights are edited
LARGEST_WEIGHT = 1e6
_MOST = 14  # stride or padding, unless the network's own is larger


class FilterTraits(InputWidget):
    filter: Any = traitlets.Any("top").tag(redraw=True)
    weights: Any = traitlets.Any(tuple(tuple(map(float, row)) for row in PRESETS["top"])).tag(
        redraw=True
    )
    bias = traitlets.CFloat(0).tag(redraw=True)
    stride = traitlets.CInt(1).tag(redraw=True)
    padding = traitlets.CInt(0).tag(redraw=True)
    channel = traitlets.CInt(0, help="Of an image in colour: 0 is red.").tag(redraw=True)

    _learned: list[Slide]

    def __init__(self, source: Any, **options: Any) -> None:
        super().__init__(source, **options)
        self._own: dict[str, Any] = {}  # the learner's filter, kept while another is chosen
        listen(self, self._edited, ["weights", "bias"])

    def adapt(self, network: Network) -> None:
        self.channel = min(self.channel, network.input_shape[2] - 1)
        self._learned = learned_filters(network, self.channel)
        if self.filter not in (*PRESETS, OWN, *range(len(self._learned))) or (
            len(self.weights) > self._side + 2 * self.padding  # the new image is smaller
        ):
            self.filter = "top"
        if isinstance(self.filter, int):
            self._load()

    @property
    def _side(self) -> int:
        return self.network.input_shape[0]

    def _most(self, name: str) -> int:
        return max([_MOST, *(getattr(slide, name) for slide in self._learned[:1])])

    @traitlets.observe("filter")
    def _load(self, _: object = None) -> None:
        if self.filter == OWN:
            self._own = self._own or {"weights": self.weights, "bias": self.bias}
            least_padding = math.ceil((len(self._own["weights"]) - self._side) / 2)
            traits = {"padding": max(self.padding, least_padding), **self._own}
        elif isinstance(self.filter, int):  # with the layer's stride and padding, so the map is its
            learned = self._learned[self.filter]
            names = ["weights", "bias", "stride", "padding"]
            if learned.padding > self.padding:  # a wide window fits only once it is padded
                names.reverse()
            traits = {name: getattr(learned, name) for name in names}
        else:
            traits = {"weights": PRESETS[self.filter], "bias": 0}
        with muted(self._edited):
            self.set_together(**traits)

    def _edited(self, _: object) -> None:
        self._own = {"weights": self.weights, "bias": self.bias}
        self.filter = OWN

    @traitlets.validate("filter")
    def _known(self, proposal: Any) -> str | int:
        choice, count = proposal.value, len(self._learned)
        if isinstance(choice, Integral) and 0 <= int(choice) < count:
            return int(choice)
        if isinstance(choice, str) and choice in (*PRESETS, OWN):
            return choice
        learned = f", or a learned one from 0 to {count - 1}" if count else ""
        raise InputError(
            f"There is no filter {choice!r}. Choose from {', '.join(PRESETS)}{learned}."
        )

    @traitlets.validate("weights")
    def _square(self, proposal: Any) -> tuple[tuple[float, ...], ...]:
        try:
            grid = np.array(proposal.value, float)
        except (TypeError, ValueError):
            grid = np.empty(0)
        if grid.ndim != 2 or not 0 < len(grid) == grid.shape[1]:
            raise InputError("weights must be a square of numbers, such as [[-1, 1, 0]] * 3.")
        _check_numbers("weights", grid)
        _check_fit(len(grid), self._side + 2 * self.padding)
        return tuple(map(tuple, grid.tolist()))

    @traitlets.validate("channel")
    def _existing(self, proposal: Any) -> int:
        return checked_channels("channel", [proposal.value], self.network.input_shape[2], 1)[0]

    @traitlets.validate("bias")
    def _finite(self, proposal: Any) -> float:
        _check_numbers("bias", proposal.value)
        return proposal.value

    @traitlets.validate("stride", "padding")
    def _in_range(self, proposal: Any) -> int:
        name = proposal.trait.name
        least = int(name == "stride")
        most = self._most(name)
        if not least <= proposal.value <= most:
            raise InputError(f"{name} must be from {least} to {most}, not {proposal.value}.")
        if name == "padding":
            _check_fit(len(self.weights), self._side + 2 * proposal.value)
        return proposal.value


def _check_numbers(name: str, values: np.ndarray | float) -> None:
    if not np.all(np.abs(values) <= LARGEST_WEIGHT):
        raise InputError(f"{name} must lie within ±{LARGEST_WEIGHT:,.0f}.")


def _check_fit(size: int, room: int) -> None:
    if size > room:
        raise InputError(f"A {size} × {size} window does not fit the image. Add padding.")
