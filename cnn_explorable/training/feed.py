"""Which examples each step of a run sees. It depends on the seed and the step alone."""

import math

import numpy as np

from ..data.examples import Examples
from .augment import NOISE_SIZE
from .recipes import Recipe
from .steps import Batches

_IMAGES_AT_ONCE = 4096


class Feed:
    """`least`: the smallest batch that the network can learn from."""

    def __init__(self, examples: Examples, recipe: Recipe, least: int) -> None:
        self.examples, self.recipe, self.least = examples, recipe, least
        self.batch_size = min(recipe.batch_size, len(examples))
        self.steps_per_epoch = math.ceil(len(examples) / self.batch_size)
        self.total_steps = max(1, round(recipe.epochs * self.steps_per_epoch))
        self.most_steps = max(1, _IMAGES_AT_ONCE // self.batch_size)
        self._epoch = -1

    def batches(self, step: int, learning_rate: float) -> Batches:
        """`most_steps` batches from `step` on; those past the epoch's end must not be used."""
        epoch, first = divmod(step, self.steps_per_epoch)
        if epoch != self._epoch:
            self._shuffle(epoch)
        steps = np.arange(self.most_steps)
        places = (first + steps[:, None]) * self.batch_size + np.arange(self.batch_size)
        counted = places < len(self.examples)
        counted[:, : self.least] = True  # a lone last image gets the epoch's first for company
        rows = self._order[places % len(self.examples)]
        shares = self.recipe.rate_shares(step + steps, self.total_steps)
        return Batches(
            images=self.examples.images[rows],
            labels=self.examples.labels[rows],
            counted=counted,
            noise=None if self._noise is None else self._noise[rows],
            rates=np.float32(learning_rate * shares),
            seeds=np.uint32(self._first_seed + first + steps),
        )

    def _shuffle(self, epoch: int) -> None:
        rng = np.random.default_rng([self.recipe.seed, epoch])
        self._epoch, self._order = epoch, rng.permutation(len(self.examples))
        self._first_seed = rng.integers(2**31)
        self._noise = None
        if strength := self.recipe.augmentation:
            shape = (len(self.examples), NOISE_SIZE)
            self._noise = rng.standard_normal(shape, np.float32) * np.float32(strength)
