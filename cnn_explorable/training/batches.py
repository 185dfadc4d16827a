"""Which examples each step of a run sees. It depends on the seed and the step alone."""

import math

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.glyphs import generate
from cnn_explorable.ink.input_shape import in_every_channel
from cnn_explorable.training.augment import NOISE_SIZE
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.steps import Batch, Hyperparameters

_IMAGES_AT_ONCE, _VALUES_AT_ONCE = 4096, 8_000_000


def chosen_examples(examples: Examples, recipe: Recipe, framing: Framing) -> Examples:
    """As many of `examples` as the recipe takes, and the generated characters that it adds."""
    examples = examples[: recipe.examples]
    if not recipe.generated_per_class:
        return examples
    side, _, channels = examples.input_shape
    images, labels = generate(
        examples.classes, recipe.generated_per_class, examples.framing or framing, recipe.seed, side
    )
    return examples.followed_by(
        Examples(in_every_channel(images, channels), labels, examples.classes)
    )


class BatchOrder:
    """`least`: the smallest batch that the network can learn from."""

    def __init__(self, examples: Examples, recipe: Recipe, least: int) -> None:
        self.examples, self.recipe, self.least = examples, recipe, least
        self.batch_size = min(recipe.batch_size, len(examples))
        self.steps_per_epoch = math.ceil(len(examples) / self.batch_size)
        self.planned_steps = max(1, round(recipe.epochs * self.steps_per_epoch))
        self.total_steps = min(self.planned_steps, recipe.steps or self.planned_steps)
        self.most_steps = max(
            1, min(_IMAGES_AT_ONCE, _VALUES_AT_ONCE // examples.images[0].size) // self.batch_size
        )
        self._epoch = -1

    def inputs(self, step: int) -> tuple[Batch, Hyperparameters]:
        """For `most_steps` steps from `step` on; those past the epoch's end must not be used."""
        epoch, first = divmod(step, self.steps_per_epoch)
        if epoch != self._epoch:
            self._shuffle(epoch)
        steps, recipe = np.arange(self.most_steps), self.recipe
        places = (first + steps[:, None]) * self.batch_size + np.arange(self.batch_size)
        rows, sizes = self._order[places % len(self.examples)], self.sizes(step + steps)[:, None]
        batches = Batch(
            images=self.examples.images[rows],
            labels=self.examples.labels[rows],
            shares=np.where(np.arange(self.batch_size) < sizes, 1 / sizes, 0).astype(np.float32),
            noise=None if self._noise is None else self._noise[rows],
        )
        return batches, Hyperparameters(
            rate=recipe.rates(step + steps, self.planned_steps),
            weight_decay=np.full(len(steps), recipe.weight_decay, np.float32),
            label_smoothing=np.full(len(steps), recipe.label_smoothing, np.float32),
            filter_penalty=np.full(len(steps), recipe.filter_penalty, np.float32),
            seed=np.uint32(self._first_seed + first + steps),
        )

    def sizes(self, steps: np.ndarray) -> np.ndarray:
        """How many images count in each. A lone last image gets the epoch's first for company."""
        left = len(self.examples) - steps % self.steps_per_epoch * self.batch_size
        return left.clip(self.least, self.batch_size)

    def _shuffle(self, epoch: int) -> None:
        rng = np.random.default_rng([self.recipe.seed, epoch])
        self._epoch, self._order = epoch, rng.permutation(len(self.examples))
        self._first_seed = rng.integers(2**31)
        self._noise = None
        if strength := self.recipe.augmentation:
            shape = (len(self.examples), NOISE_SIZE)
            self._noise = rng.standard_normal(shape, np.float32) * np.float32(strength)
