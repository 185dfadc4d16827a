"""Which examples each step of a run sees. It depends on the seed and the step alone."""

import math

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.glyphs import generate
from cnn_explorable.training.augment import NOISE_SIZE
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.steps import Batches

_IMAGES_AT_ONCE = 4096


def chosen_examples(examples: Examples, recipe: Recipe, framing: Framing) -> Examples:
    """As many of `examples` as the recipe takes, and the generated characters that it adds."""
    examples = examples[: recipe.examples]
    if not recipe.generated_per_class:
        return examples
    images, labels = generate(
        examples.classes, recipe.generated_per_class, examples.framing or framing, recipe.seed
    )
    return Examples(
        np.concatenate([examples.images, images]),
        np.concatenate([examples.labels, labels]),
        examples.classes,
        examples.framing,
    )


class BatchOrder:
    """`least`: the smallest batch that the network can learn from."""

    def __init__(self, examples: Examples, recipe: Recipe, least: int) -> None:
        self.examples, self.recipe, self.least = examples, recipe, least
        self.batch_size = min(recipe.batch_size, len(examples))
        self.steps_per_epoch = math.ceil(len(examples) / self.batch_size)
        self.planned_steps = max(1, round(recipe.epochs * self.steps_per_epoch))
        self.total_steps = min(self.planned_steps, recipe.steps or self.planned_steps)
        self.most_steps = max(1, _IMAGES_AT_ONCE // self.batch_size)
        self._epoch = -1

    def batches(self, step: int) -> Batches:
        """`most_steps` batches from `step` on; those past the epoch's end must not be used."""
        epoch, first = divmod(step, self.steps_per_epoch)
        if epoch != self._epoch:
            self._shuffle(epoch)
        steps = np.arange(self.most_steps)
        places = (first + steps[:, None]) * self.batch_size + np.arange(self.batch_size)
        counted = places < len(self.examples)
        counted[:, : self.least] = True  # a lone last image gets the epoch's first for company
        rows = self._order[places % len(self.examples)]
        return Batches(
            images=self.examples.images[rows],
            labels=self.examples.labels[rows],
            counted=counted,
            noise=None if self._noise is None else self._noise[rows],
            rates=self.recipe.rates(step + steps, self.planned_steps),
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
