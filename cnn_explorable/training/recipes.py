"""How to train: the settings of a run, and the named recipes."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real

import numpy as np

from ..errors import InputError

CHOICES = {
    "optimizer": ("sgd", "momentum", "adam"),
    "cost": ("cross-entropy", "quadratic"),
    "schedule": ("constant", "triangle"),
}
_WARM_UP = 0.1  # the share of a "triangle" run in which the rate climbs
_POSITIVE = ("learning_rate", "batch_size", "epochs", "examples")
_LIMITS = {"batch_size": 4096, "epochs": 10_000, "label_smoothing": 1, "augmentation": 3}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a run. It does only what it says; docs/training.md explains each."""

    optimizer: str = "adam"
    learning_rate: float = 1e-3
    batch_size: int = 32
    epochs: float = 1
    examples: int | None = None
    cost: str = "cross-entropy"
    schedule: str = "constant"
    weight_decay: float = 0
    augmentation: float = 0
    label_smoothing: float = 0
    paper_penalty: float = 0
    seed: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name in CHOICES:
                if value not in CHOICES[name]:
                    raise InputError(f"{name} must be one of {CHOICES[name]}, not {value!r}.")
            elif value is not None or name != "examples":
                _check_number(name, value, whole=field.type is not float)

    def rate_shares(self, steps: np.ndarray, total: int) -> np.ndarray:
        """The share of `learning_rate` that each of `steps`, out of `total`, takes."""
        if self.schedule == "constant":
            return np.ones(len(steps))
        return np.interp((steps + 0.5) / total, [0, _WARM_UP, 1], [0, 1, 0])

    def __repr__(self) -> str:
        """The Python that makes this recipe, without the defaults beyond the first four."""
        shown = [
            f"{field.name}={getattr(self, field.name)!r}"
            for place, field in enumerate(fields(self))
            if place < 4 or getattr(self, field.name) != field.default
        ]
        return f"Recipe({', '.join(shown)})"


def _check_number(name: str, value: float, *, whole: bool) -> None:
    positive, limit = name in _POSITIVE, _LIMITS.get(name, math.inf)
    is_number = isinstance(value, Integral if whole else Real) and math.isfinite(value)
    if not is_number or not 0 <= value <= limit or (positive and value == 0):
        raise InputError(
            f"{name} must be a {'whole ' * whole}number, {'above' if positive else 'at least'} 0"
            f"{f' and at most {limit:,}' * (name in _LIMITS)}, not {value!r}."
        )


_RECIPES: dict[str, dict[str, Recipe]] = {
    "digits": {
        # Nielsen's L2 term: lambda 0.1, divided by his 5,000 batches an epoch.
        "reference": Recipe(
            optimizer="sgd", learning_rate=0.03, batch_size=10, epochs=60, weight_decay=2e-5
        ),
    },
    "letters": {
        "reference": Recipe(learning_rate=1e-4, batch_size=32, epochs=10, examples=88_799),
    },
    "letters-deep": {},
}


def recipe(network: str, name: str = "quick") -> Recipe:
    """The "quick", "reference" or "best" recipe for one of the book's networks."""
    if network not in _RECIPES:
        raise InputError(f"{network!r} has no recipes. Choose from {', '.join(_RECIPES)}.")
    if name not in (named := _RECIPES[network]):
        raise InputError(f"{network} has no recipe {name!r}. Choose from {', '.join(named)}.")
    return named[name]
