"""The Trainer's controls, and the recipe, data and layers that they stand for."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import ipywidgets

from cnn_explorable.data.catalogue import local_dataset
from cnn_explorable.data.examples import Dataset
from cnn_explorable.errors import InputError
from cnn_explorable.networks.default_data import fitted
from cnn_explorable.networks.editing import with_activation, with_classes, with_dropout
from cnn_explorable.networks.layers import Activation, Dropout, Layer, ReLU, Sigmoid, Tanh
from cnn_explorable.networks.network import Network
from cnn_explorable.training.recipes import CHOICES, Recipe
from cnn_explorable.widgets.core.listening import fill

_RATES = [float(f"{digit}e{power}") for power in range(-5, 2) for digit in (1, 3)][:-1]
_MENUS: dict[str, tuple[str, Iterable[Any]]] = {
    "optimizer": ("optimiser", CHOICES["optimizer"]),
    "cost": ("cost", CHOICES["cost"]),
    "batch_size": ("batch size", (1, 4, 10, 32, 64, 128, 256)),
    "examples": ("training images", (None, 100, 300, 1000, 3000, 10_000, 30_000)),
    "augmentation": ("augmentation", (0, 0.5, 1, 2)),
    "weight_decay": ("weight decay", (0, 0.0001, 0.001, 0.01, 0.1, 1)),
}
_ACTIVATIONS = {"ReLU": ReLU(), "sigmoid": Sigmoid(), "tanh": Tanh()}
ARCHITECTURE = ("activation", "dropout", "data")


class Settings:
    """`controls` maps a Recipe's field names, and those in ARCHITECTURE, to their widgets."""

    def __init__(self, data: Dataset, recipe: Recipe) -> None:
        self._given, self._recipe = data, recipe
        rates = [
            (f"{rate:.10f}".rstrip("0").rstrip("."), rate)
            for rate in sorted({*_RATES, recipe.learning_rate})
        ]
        self.controls: dict[str, Any] = {
            "learning_rate": ipywidgets.SelectionSlider(
                description="rate", options=rates, value=recipe.learning_rate
            ),
            "epochs": ipywidgets.BoundedFloatText(
                recipe.epochs,
                description="epochs",
                min=min(recipe.epochs, 0.01),
                max=10_000,
                step=None,
            ),
        }
        for name, (label, values) in _MENUS.items():
            self.controls[name] = ipywidgets.Dropdown(description=label)
            _offer(self.controls[name], values, getattr(recipe, name))
        others = [name for name in ("digits", "letters") if not data.name.startswith(name)]
        self.controls |= {
            "activation": ipywidgets.Dropdown(description="activation"),
            "dropout": ipywidgets.Dropdown(description="dropout"),
            "data": ipywidgets.Dropdown(description="data set", options=[data.name, *others]),
        }

    def match(self, network: Network, data: str) -> None:
        """Set the architecture's controls to what `network` is, and choose that data set."""
        self._network = network
        used = {layer for layer in network.layers if isinstance(layer, Activation)}
        name = next((name for name, layer in _ACTIVATIONS.items() if used == {layer}), "as built")
        _offer(self.controls["activation"], _ACTIVATIONS if used else (), name)
        _offer(self.controls["dropout"], (0, 0.1, 0.25, 0.5), _dropout(network))
        fill(self.controls["data"], value=data)

    def data_for(self, network: Network) -> str:
        """The chosen data set or, if it has not the network's classes, the first that has."""
        menu = self.controls["data"]
        for name in (menu.value, *menu.options):
            if self._load(name).classes == network.classes:
                return name
        raise InputError("No data set here has that network’s classes. Make a Trainer with one.")

    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def restore(self, values: dict[str, Any], network: Network) -> None:
        self.match(network, values["data"])
        for name in values.keys() - ARCHITECTURE:
            fill(self.controls[name], value=values[name])

    @property
    def data(self) -> Dataset:
        return fitted(self._load(self.controls["data"].value), self._network)

    @property
    def recipe(self) -> Recipe:
        chosen = {name: c.value for name, c in self.controls.items() if name not in ARCHITECTURE}
        return replace(self._recipe, **chosen)

    def layers(self, network: Network) -> list[Layer]:
        """The layers of `network`, changed as the controls say."""
        layers = with_classes(network.layers, len(self.data.train.classes), len(network.classes))
        if activation := _ACTIVATIONS.get(self.controls["activation"].value):
            layers = with_activation(layers, activation)
        rate = self.controls["dropout"].value
        return layers if rate == _dropout(network) else with_dropout(layers, rate)

    def labels(self) -> dict[str, str]:
        """Each control's name and its value, as the learner sees them."""
        return {
            control.description: getattr(control, "label", None) or f"{control.value:g}"
            for control in self.controls.values()
        }

    def lock(self, locked: bool) -> None:
        """Only the rate can change during a run."""
        for name, control in self.controls.items():
            control.disabled = locked and name != "learning_rate"

    def _load(self, name: str) -> Dataset:
        return self._given if name == self._given.name else local_dataset(name)


def _dropout(network: Network) -> float:
    return max((layer.rate for layer in network.layers if isinstance(layer, Dropout)), default=0)


def _offer(menu: ipywidgets.Dropdown, values: Iterable[Any], chosen: Any) -> None:
    values = list(dict.fromkeys([*values, chosen]))
    fill(menu, options=[(_label(value), value) for value in values], index=values.index(chosen))


def _label(value: Any) -> str:
    if isinstance(value, str):
        return {"sgd": "SGD", "adam": "Adam"}.get(value, value)
    return "all" if value is None else f"{value:,g}" if value else "none"
