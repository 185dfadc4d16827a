"""What a Trainer does, apart from how it looks: runs, the weights that they reach, their code."""

from collections.abc import Callable

import numpy as np

from ..data.examples import Examples
from ..errors import InputError
from ..networks.network import Network
from ..pictures.curves import Curve
from ..training.recipes import Recipe
from ..training.run import Run
from .driver import PACE, Driver
from .lineage import python_for, recipe_so_far, run_name
from .settings import Settings

VALIDATION_IMAGES = 1000


class Experiment:
    """From `start`, through any number of runs that each go on from the one before."""

    def __init__(self, start: Network, settings: Settings, on_change: Callable[[], None]) -> None:
        self.start, self.data = start, settings.data
        self._settings, self._on_change = settings, on_change
        self.driver: Driver | None = None
        self._earlier: list[Recipe] = []
        self._name, self._offset = "", 0.0
        self.validation = _spread(self.data.validation, VALIDATION_IMAGES)

    @property
    def status(self) -> str:
        return self.driver.status if self.driver else "ready"

    @property
    def under_way(self) -> bool:
        return self.status in ("running", "paused")

    @property
    def step(self) -> int:
        return len(self.driver.snapshot.history.loss) if self.driver else 0

    @property
    def network(self) -> Network:
        return self.driver.snapshot.network if self.driver else self.start

    def begin_run(self, number: int, first_labels: dict[str, str]) -> Driver:
        run = Run(self.network, self.data.train, self._settings.recipe, pace=PACE)
        if self.driver and self.step:
            self._earlier.append(recipe_so_far(self.driver.run, self.step))
            self._offset += float(self.driver.snapshot.history.epoch[-1])
        self._name = run_name(number, self._settings.labels(), first_labels, bool(self._earlier))
        self.driver = Driver(run, self.validation, self._on_change)
        return self.driver

    def curve(self) -> Curve:
        assert self.driver is not None
        later = "".join(
            f", then rate {rate:g}" for _, rate in self.driver.run.recipe.rate_changes[-1:]
        )
        return Curve(self._name + later, self.driver.snapshot.history, self._offset)

    def code(self, step: int) -> str:
        """Python for the weights at `step` or, with none, for the run that Start would make."""
        latest = [recipe_so_far(self.driver.run, step)] if self.driver and step else []
        return python_for(self.start, self.data, self._earlier + latest or [self._settings.recipe])

    def progress(self) -> tuple[float, str]:
        """The share done, and in words."""
        if self.driver is None:
            images = len(self.data.train[: self._settings.recipe.examples])
            return 0, f"Ready to learn from {images:,} images of {self.data.title}."
        driver, history = self.driver, self.driver.snapshot.history
        total = driver.run.feed.total_steps
        word = {"running": "Training", "paused": "Paused", "ended": "Stopped"}[driver.status]
        text = f"{'Finished' if self.step == total else word}: step {self.step:,} of {total:,}"
        if driver.status == "running" and not self.step:
            text = "Preparing the first step"
        elif driver.status == "running" and driver.seconds_a_step:
            text += f", about {_duration((total - self.step) * driver.seconds_a_step)} left"
        if len(history.validation_accuracy):
            step = round(history.validation_epoch[-1] * driver.run.feed.steps_per_epoch)
            when = f" at step {step:,}" * (step != self.step and driver.status != "running")
            text += f". {history.validation_accuracy[-1]:.1%} right{when}"
            text += f" on {len(self.validation):,} validation images of {self.data.title}"
        return self.step / total, text + "."


def _spread(examples: Examples, most: int) -> Examples:
    """Evenly through the set, in case it is sorted by class."""
    if not len(examples):
        raise InputError("The data set has no validation images. Set some aside.")
    return examples[np.linspace(0, len(examples) - 1, min(most, len(examples))).astype(int)]


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
