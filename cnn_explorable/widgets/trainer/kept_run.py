"""One run of a Trainer, with all that is needed to bring it back."""

import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.data.examples import Dataset
from cnn_explorable.data.sampling import sample, sample_rows
from cnn_explorable.errors import InputError
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Evaluation
from cnn_explorable.training.history import History
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.run import Run
from cnn_explorable.training.timeline import Moment, Timeline
from cnn_explorable.widgets.trainer.python_code import Origin

VALIDATION_IMAGES = 1000
WATCHED = 10


class Score(NamedTuple):
    loss: float
    accuracy: float
    guesses: np.ndarray  # for the watched images


class KeptRun:
    """It starts as weights that have taken no steps; `continued` gives a run from there.

    `network` has its final weights, or is None once they have been let go to save memory.
    """

    def __init__(self, network: Network, data: Dataset, note: str = "") -> None:
        if not len(data.validation):
            raise InputError("The data set has no validation images. Set some aside.")
        self.data, self.note = data, note  # the note says where the weights are from
        self.origin: Origin | None = Origin(network, data)
        self.number, self.name = 0, ""  # once it is listed
        self.settings: dict[str, Any] = {}
        self.labels: dict[str, str] = {}
        self.recipe: Recipe | None = None
        self.steps_per_epoch, self.total_steps = 1, 0
        self.offset = 0.0  # the epochs that its first weights had behind them
        self._earlier: tuple[Recipe, ...] = ()
        self._begin(network)
        self.validation = sample(data.validation, VALIDATION_IMAGES)
        evaluation = network.evaluate(self.validation)
        wrong = np.flatnonzero(~evaluation.right)  # these have most to show
        rows = [
            *wrong[sample_rows(self.validation.labels[wrong], WATCHED)],
            *np.flatnonzero(evaluation.right),
        ]
        self._watched_rows = rows[:WATCHED]
        self.watched = self.validation[self._watched_rows]
        self.record(0, evaluation)

    def _begin(self, network: Network) -> None:
        self.timeline, self._history = Timeline(network), History()
        self._scores: dict[int, Score] = {}
        self.problem, self._last_code = "", ""
        self.hidden = self.removed = False

    def continued(self, moment: Moment, run: Run) -> "KeptRun":
        """A new one for `run`, which starts from `moment` of this one."""
        new = copy.copy(self)
        new._begin(moment.network)
        new._earlier, new.offset = self._recipes(moment.step), self.epoch(moment.step)
        if moment.step:
            new.note = f"from step {moment.step:,} of run {self.number}"
        if run.recipe.cost == self._cost and moment.step in self._scores:
            new._scores[0] = self._scores[moment.step]
        new.recipe, new.total_steps = run.recipe, run.batches.total_steps
        new.steps_per_epoch = run.batches.steps_per_epoch
        return new

    def add(self, run: Run) -> None:
        """Catch up with `run`."""
        self.recipe, self._history = run.recipe, run.snapshot.history
        self.problem = run.snapshot.problem or ""
        self.timeline.add(run.step, run.snapshot.network)

    def record(self, step: int, evaluation: Evaluation) -> None:
        guesses = evaluation.probabilities[self._watched_rows].argmax(axis=1)
        self._scores[step] = Score(evaluation.loss(self._cost), evaluation.accuracy, guesses)

    def score(self, moment: Moment) -> Score:
        """Measured now, if it has not been."""
        if moment.step not in self._scores:
            self.record(moment.step, moment.network.evaluate(self.validation))
        return self._scores[moment.step]

    @property
    def steps(self) -> int:
        return len(self._history.loss)

    def epoch(self, step: int) -> float:
        return self.offset + step / self.steps_per_epoch

    @property
    def accuracy(self) -> float | None:
        """On the validation images, after its last step."""
        return self._scores[self.steps].accuracy if self.steps in self._scores else None

    @property
    def history(self) -> History:
        steps = sorted(self._scores) if self.recipe else []
        return self._history.extended(
            validation_epoch=np.array(steps) / self.steps_per_epoch,
            validation_loss=np.array([self._scores[step].loss for step in steps]),
            validation_accuracy=np.array([self._scores[step].accuracy for step in steps]),
        )

    @property
    def network(self) -> Network | None:
        return self.timeline.moments[-1].network if self.timeline.moments else None

    @property
    def code(self) -> str:
        """The Python that gives its final weights."""
        return self.code_at(self.steps)

    def code_at(self, step: int) -> str:
        return self.origin.code(self._recipes(step)) if self.origin else self._last_code

    def let_weights_go(self) -> None:
        self._last_code, self.origin, self.timeline.moments = self.code, None, []

    @property
    def _cost(self) -> str:
        return (self.recipe or Recipe()).cost

    def _recipes(self, step: int) -> tuple[Recipe, ...]:
        """Those that lead from the origin to `step`."""
        if not (step and self.recipe):
            return self._earlier
        changes = tuple(change for change in self.recipe.rate_changes if change[0] < step)
        steps = self.recipe.steps if step == self.total_steps else step
        return (*self._earlier, replace(self.recipe, steps=steps, rate_changes=changes))

    def __repr__(self) -> str:
        return f"<Run {self.name}>"
