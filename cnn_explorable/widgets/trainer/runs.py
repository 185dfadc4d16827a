"""What a Trainer does, apart from how it looks: runs, the weights that they reach, their code."""

from collections.abc import Callable

from cnn_explorable.data.sampling import sample
from cnn_explorable.errors import InputError
from cnn_explorable.networks.network import Network
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.run import Run
from cnn_explorable.widgets.trainer.background_run import PACE, BackgroundRun
from cnn_explorable.widgets.trainer.curves_picture import Curve
from cnn_explorable.widgets.trainer.python_code import python_for, recipe_so_far, run_name
from cnn_explorable.widgets.trainer.settings import Settings

VALIDATION_IMAGES = 1000


class Runs:
    """From `start`, through any number of runs that each go on from the one before."""

    def __init__(self, start: Network, settings: Settings, on_change: Callable[[], None]) -> None:
        self.start, self.data = start, settings.data
        self._settings, self._on_change = settings, on_change
        self.current: BackgroundRun | None = None
        self._earlier: list[Recipe] = []
        self._name, self._offset = "", 0.0
        if not len(self.data.validation):
            raise InputError("The data set has no validation images. Set some aside.")
        self.validation = sample(self.data.validation, VALIDATION_IMAGES)

    @property
    def status(self) -> str:
        return self.current.status if self.current else "ready"

    @property
    def under_way(self) -> bool:
        return self.status in ("running", "paused")

    @property
    def step(self) -> int:
        return len(self.current.snapshot.history.loss) if self.current else 0

    @property
    def network(self) -> Network:
        return self.current.snapshot.network if self.current else self.start

    def begin_run(self, number: int, first_labels: dict[str, str]) -> BackgroundRun:
        run = Run(self.network, self.data.train, self._settings.recipe, pace=PACE)
        if self.current and self.step:
            self._earlier.append(recipe_so_far(self.current.run, self.step))
            self._offset += float(self.current.snapshot.history.epoch[-1])
        self._name = run_name(number, self._settings.labels(), first_labels, bool(self._earlier))
        self.current = BackgroundRun(run, self.validation, self._on_change)
        return self.current

    def curve(self) -> Curve:
        assert self.current is not None
        later = "".join(
            f", then rate {rate:g}" for _, rate in self.current.run.recipe.rate_changes[-1:]
        )
        return Curve(self._name + later, self.current.snapshot.history, self._offset)

    def code(self, step: int) -> str:
        """Python for the weights at `step` or, with none, for the run that Start would make."""
        latest = [recipe_so_far(self.current.run, step)] if self.current and step else []
        return python_for(self.start, self.data, self._earlier + latest or [self._settings.recipe])

    def progress(self) -> tuple[float, str]:
        """The share done, and in words."""
        if self.current is None:
            images = len(self.data.train[: self._settings.recipe.examples])
            return 0, f"Ready to learn from {images:,} images of {self.data.title}."
        current, history = self.current, self.current.snapshot.history
        total = current.run.batches.total_steps
        word = {"running": "Training", "paused": "Paused", "ended": "Stopped"}[current.status]
        text = f"{'Finished' if self.step == total else word}: step {self.step:,} of {total:,}"
        if current.status == "running" and not self.step:
            text = "Preparing the first step"
        elif current.status == "running" and current.seconds_a_step:
            text += f", about {_duration((total - self.step) * current.seconds_a_step)} left"
        if len(history.validation_accuracy):
            step = round(history.validation_epoch[-1] * current.run.batches.steps_per_epoch)
            when = f" at step {step:,}" if step != self.step and current.status != "running" else ""
            text += f". {history.validation_accuracy[-1]:.1%} right{when}"
            text += f" on {len(self.validation):,} validation images of {self.data.title}"
        return self.step / total, text + "."


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
