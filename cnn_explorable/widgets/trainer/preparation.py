"""Compiles a run's steps while the learner is still reading, so that Start need not."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cnn_explorable.data.examples import Dataset
from cnn_explorable.errors import InputError
from cnn_explorable.networks.network import Network
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.run import Run
from cnn_explorable.widgets.core.jobs import Jobs, call_later, running_loop

_CALM_SECONDS = 0.6  # a Builder's edits come in bursts, and compiling cannot be stopped


class Preparation:
    def __init__(self, jobs: Jobs, is_idle: Callable[[], bool]) -> None:
        self._jobs, self._is_idle = jobs, is_idle
        self._wanted: object = None

    def ask(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        wanted = network.stages, data, recipe
        if wanted != self._wanted and running_loop():
            self._wanted = wanted
            call_later(_CALM_SECONDS, partial(self._start, wanted, network, data, recipe))

    def _start(self, wanted: object, network: Network, data: Dataset, recipe: Recipe) -> None:
        def prepare() -> None:
            with suppress(InputError):  # which Start will show
                examples = data.train[: recipe.batch_size]
                Run(network, examples, replace(recipe, generated_per_class=0)).prepare()

        if wanted is self._wanted and self._is_idle():
            self._jobs.start("prepare", prepare, lambda _: None)
