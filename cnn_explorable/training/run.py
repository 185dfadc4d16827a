"""The one training loop: a run that yields snapshots."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import jax
import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.errors import InputError
from cnn_explorable.ink.shrinking import is_for_photographs
from cnn_explorable.networks.cpu_fast import fastest_backend
from cnn_explorable.networks.layers import BatchNorm
from cnn_explorable.networks.network import Network
from cnn_explorable.training.batches import BatchOrder, chosen_examples
from cnn_explorable.training.divergence import divergence
from cnn_explorable.training.history import History
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.steps import (
    Batch,
    Hyperparameters,
    Method,
    learnable,
    optimizer_for,
    take_steps,
)

_FIRST_STEPS = 8
_REMEASURING_STEPS = 60  # batch norm keeps 0.9 a step, so this leaves 0.2% of the old


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A run at one moment. `problem` says why it ended early or failed, if it did."""

    network: Network
    history: History
    problem: str | None = None


class Run:
    """Trains a copy of `network`. Iterate for snapshots, about a second apart, or call `advance`.

    How many steps are taken at a time has no effect on the result.
    """

    def __init__(
        self,
        network: Network,
        examples: Examples,
        recipe: Recipe,
        validation: Examples | None = None,
    ) -> None:
        if not isinstance(network, Network):
            raise InputError(f"Give a cx.Network(layers, classes), not a {type(network).__name__}.")
        network.check_examples(examples)
        if validation is not None:
            network.check_examples(validation)
        if not isinstance(recipe, Recipe):
            raise InputError(f"recipe must be a cx.Recipe or from cx.recipe(), not {recipe!r}.")
        normed = any(isinstance(layer, BatchNorm) for layer in network.layers)
        self._measures = normed and not recipe.freeze_statistics
        least = 2 if self._measures else 1
        self.batches = BatchOrder(chosen_examples(examples, recipe, network.framing), recipe, least)
        if self.batches.batch_size < least:
            raise InputError(
                "Batch norm compares the images of a batch, so one alone becomes all zeros. "
                "Use a batch_size of 2 or more, and at least 2 examples."
            )
        self.start, self.validation = network, validation
        self.snapshot = Snapshot(network, History())
        self.framing = self.batches.examples.framing or network.framing  # of the trained network
        size = self.batches.batch_size
        self.backend = fastest_backend(network.stages, size)
        self._method = Method(
            recipe.optimizer,
            recipe.cost,
            recipe.freeze_statistics,
            size,
            is_for_photographs(self.framing),
        )
        # Zeros from NumPy, because JAX would compile a function for each shape.
        optimizer = optimizer_for(self.backend, recipe.optimizer)
        shapes = jax.eval_shape(optimizer.init, learnable(network.weights))
        zeros = jax.tree.map(lambda array: np.zeros(array.shape, array.dtype), shapes)
        self.optimizer_state = jax.device_put(zeros)

    @property
    def recipe(self) -> Recipe:
        return self.batches.recipe

    @property
    def rate(self) -> float:
        """The learning rate as last set, before any schedule."""
        changes = self.recipe.rate_changes
        return changes[-1][1] if changes else self.recipe.learning_rate

    def change_rate(self, rate: float) -> None:
        """Use `rate` from the next step on. The recipe notes it, so the run can be repeated."""
        if rate != self.rate:
            changes = (*self.recipe.rate_changes, (self.step, rate))
            self.batches.recipe = replace(self.recipe, rate_changes=changes)

    @property
    def step(self) -> int:
        return len(self.snapshot.history.loss)

    @property
    def finished(self) -> bool:
        return self.step == self.batches.total_steps or self.snapshot.problem is not None

    def __iter__(self) -> Iterator[Snapshot]:
        steps = _FIRST_STEPS
        self._validate_if_due()  # a resumed run may have been stopped just before it
        while not self.finished:
            began, before = time.perf_counter(), self.step
            self.advance(steps)
            steps = max(1, int((self.step - before) / (time.perf_counter() - began)))
            self._validate_if_due()
            yield self.snapshot

    def _validate_if_due(self) -> None:
        """At the end of each epoch, and of the run."""
        snapshot, epoch = self.snapshot, self.step / self.batches.steps_per_epoch
        at_end = epoch.is_integer() or self.step == self.batches.total_steps
        done = np.float32(epoch) in snapshot.history.validation_epoch
        if self.validation is None or not (self.step and at_end) or done:
            return
        evaluation = snapshot.network.evaluate(self.validation)
        history = snapshot.history.extended(
            validation_epoch=epoch,
            validation_loss=evaluation.loss(self.recipe.cost),
            validation_accuracy=evaluation.accuracy,
        )
        self.snapshot = replace(snapshot, history=history)

    def advance(self, steps: int) -> None:
        """Take up to `steps` steps: fewer at the end of an epoch, and none if they diverge."""
        batches, recipe, step = self.batches, self.recipe, self.step
        left_in_epoch = batches.steps_per_epoch - step % batches.steps_per_epoch
        count = min(steps, batches.most_steps, left_in_epoch, batches.total_steps - step)
        weights, optimizer_state, figures, finite = self._take(
            self.snapshot.network.weights, batches.inputs(step), count
        )
        if not finite and count > 1:
            return self.advance(count // 2)  # close in on the last good step
        if not finite:
            problem = (
                f"Training diverged at step {step + 1:,}: the numbers grew without bound. The "
                f"weights from before it are kept. Try a rate below {self.rate:g}."
            )
            self.snapshot = replace(self.snapshot, problem=problem)
            return None
        if step + count == batches.planned_steps and recipe.augmentation and self._measures:
            weights = self.with_clean_statistics(weights)
        loss, accuracy = np.asarray(figures)[:count].T
        epoch = (step + 1 + np.arange(count)) / batches.steps_per_epoch
        history = self.snapshot.history.extended(epoch=epoch, loss=loss, accuracy=accuracy)
        return self.move_to(weights, optimizer_state, history)

    def prepare(self) -> None:
        """Compile the steps, and take none. Other runs of this kind then start at once."""
        self._take(self.snapshot.network.weights, self.batches.inputs(self.step), 0)

    def move_to(self, weights: dict, optimizer_state: Any, history: History) -> None:
        """Stand where the steps of `history` have led."""
        examples, steps = self.batches.examples, len(history.loss)
        record = {"recipe": asdict(self.recipe), "examples": len(examples), "steps": steps}
        network = self.start.after_training(weights, data=examples.origin, **record)
        network.framing = self.framing
        history = replace(history, batch_size=self.batches.sizes(np.arange(steps)))
        why = (
            divergence(history, examples, self.recipe)
            if steps == self.batches.total_steps
            else None
        )
        problem = why and f"Training diverged: {why}. Try a rate below {self.rate:g}."
        self.snapshot, self.optimizer_state = Snapshot(network, history, problem), optimizer_state

    def with_clean_statistics(self, weights: dict) -> dict:
        """Measure batch norm's statistics again, on undistorted images, learning nothing.

        Distortion blurs, so its statistics do not fit the sharp images that are read later.
        """
        batches, (batch, numbers) = self.batches, self.batches.inputs(0)
        still = batch._replace(noise=0 * batch.noise), numbers._replace(rate=0 * numbers.rate)
        count = min(batches.most_steps, len(batches.examples) // batches.batch_size)
        for _ in range(0, _REMEASURING_STEPS, count):
            weights, *_ = self._take(weights, still, count)
        return weights

    def _take(self, weights: dict, inputs: tuple[Batch, Hyperparameters], count: int) -> tuple:
        state = self.optimizer_state
        return take_steps(self.backend, weights, state, inputs, count, method=self._method)
