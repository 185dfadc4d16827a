"""How to train: the settings of a run, and the named recipes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real

import numpy as np

from cnn_explorable.errors import InputError

CHOICES = {
    "optimizer": ("sgd", "momentum", "adam"),
    "cost": ("cross-entropy", "quadratic"),
    "schedule": ("constant", "triangle"),
}
FEWEST_STEPS = 375  # three epochs of the digit starter set
_WARM_UP = 0.1  # the share of a "triangle" run in which the rate climbs
_POSITIVE = ("learning_rate", "batch_size", "epochs", "examples", "steps")
_LIMITS = {
    "batch_size": 4096,
    "epochs": 10_000,
    "label_smoothing": 1,
    "augmentation": 3,
    "generated_per_class": 10_000,
}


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
    filter_penalty: float = 0
    generated_per_class: int = 0
    seed: int = 0
    steps: int | None = None
    rate_changes: tuple[tuple[int, float], ...] = ()
    freeze_statistics: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name in CHOICES:
                if value not in CHOICES[name]:
                    raise InputError(f"{name} must be one of {CHOICES[name]}, not {value!r}.")
            elif name == "rate_changes":
                object.__setattr__(self, name, _checked_changes(value))
            elif field.type is bool:
                if not isinstance(value, bool):
                    raise InputError(f"{name} must be True or False, not {value!r}.")
            elif value is not None or name not in ("examples", "steps"):
                _check_number(name, value, whole=field.type is not float)
                object.__setattr__(self, name, np.asarray(value).item())  # prints as plain Python

    def rates(self, steps: np.ndarray, total: int) -> np.ndarray:
        """The learning rate of each of `steps`, which count from 0 to `total`."""
        rates = np.full(len(steps), float(self.learning_rate))
        for step, rate in self.rate_changes:
            rates[steps >= step] = rate
        if self.schedule == "triangle":
            rates *= np.interp((steps + 0.5) / total, [0, _WARM_UP, 1], [0, 1, 0])
        return rates.astype(np.float32)

    def __repr__(self) -> str:
        """The Python that makes this recipe, without the defaults beyond the first four."""
        shown = [
            f"{field.name}={getattr(self, field.name)!r}"
            for place, field in enumerate(fields(self))
            if place < 4 or getattr(self, field.name) != field.default
        ]
        return f"Recipe({', '.join(shown)})"


def _checked_changes(changes: Iterable[tuple[int, float]]) -> tuple[tuple[int, float], ...]:
    try:
        pairs = tuple(sorted(dict(changes).items()))
    except (TypeError, ValueError) as error:
        raise InputError(f"rate_changes must list (step, rate) pairs, not {changes!r}.") from error
    for step, rate in pairs:
        _check_number("a step in rate_changes", step, whole=True)
        _check_number("learning_rate", rate, whole=False)
    return pairs


def _check_number(name: str, value: float, *, whole: bool) -> None:
    positive, limit = name in _POSITIVE, _LIMITS.get(name, math.inf)
    is_number = isinstance(value, Integral if whole else Real) and math.isfinite(value)
    if not is_number or not 0 <= value <= limit or (positive and value == 0):
        kind, least = "whole number" if whole else "number", "above" if positive else "at least"
        most = f" and at most {limit:,}" if name in _LIMITS else ""
        raise InputError(f"{name} must be a {kind}, {least} 0{most}, not {value!r}.")


def with_enough_epochs(recipe: Recipe, images: int) -> Recipe:
    """Epochs that suit a large set would barely begin a small one."""
    least = math.ceil(FEWEST_STEPS / math.ceil(images / recipe.batch_size))
    return replace(recipe, epochs=max(recipe.epochs, least))


_QUICK = Recipe(schedule="triangle", label_smoothing=0.05)
# No label smoothing: it would make the networks less sure than they are right.
_BEST = Recipe(schedule="triangle", batch_size=128, weight_decay=0.1, filter_penalty=0.03)

_RECIPES = {
    "digits": {
        "quick": replace(_QUICK, learning_rate=0.006, batch_size=64, epochs=2),
        # Nielsen's L2 term: his lambda of 0.1, over the 5,000 batches of an epoch.
        "reference": Recipe(
            optimizer="sgd", learning_rate=0.03, batch_size=10, epochs=60, weight_decay=2e-5
        ),
        "best": replace(
            _BEST, learning_rate=0.004, epochs=140, augmentation=1, generated_per_class=500
        ),
    },
    "letters": {
        "quick": replace(
            _QUICK,
            learning_rate=0.003,
            batch_size=128,
            epochs=1.25,
            label_smoothing=0.1,
            weight_decay=0.1,
        ),
        "reference": Recipe(learning_rate=1e-4, batch_size=32, epochs=10, examples=88_799),
        "best": replace(
            _BEST,
            learning_rate=0.002,
            epochs=40,
            augmentation=0.8,
            filter_penalty=0.002,
            generated_per_class=1500,
        ),
    },
    "letters-deep": {
        "quick": replace(_QUICK, learning_rate=0.003, batch_size=128, epochs=1),
        "best": replace(
            _BEST, learning_rate=0.003, epochs=26, augmentation=1, generated_per_class=1000
        ),
    },
}


def recipe(network: str, name: str = "quick") -> Recipe:
    """The "quick", "reference" or "best" recipe for one of the book's networks."""
    if network not in _RECIPES:
        raise InputError(f"{network!r} has no recipes. Choose from {', '.join(_RECIPES)}.")
    if name not in (named := _RECIPES[network]):
        raise InputError(f"{network} has no recipe {name!r}. Choose from {', '.join(named)}.")
    return named[name]
