"""Telling that a run has blown up, although its numbers are still finite."""

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.training.history import History
from cnn_explorable.training.recipes import Recipe

_SPIKE, _RISE = 10, 1.5  # times the loss at the start: in any one step, or at the end
_LAST_IMAGES = 256  # enough that an unlucky batch does not decide


def divergence(history: History, examples: Examples, recipe: Recipe) -> str | None:
    """In words, if the loss shot up and ended no better than guessing. A run may recover."""
    sizes = history.batch_size
    last = max(1, min(_LAST_IMAGES // int(sizes[0]), len(sizes) // 2))
    end = float(np.average(history.loss[-last:], weights=sizes[-last:]))
    count = len(examples.classes)
    start = max(float(history.loss[0]), _guessing(np.full(count, 1 / count), recipe))
    risen = end > _RISE * start and sizes[-last:].sum() >= _LAST_IMAGES / 8
    guessing = _guessing(np.bincount(examples.labels, minlength=count) / len(examples), recipe)
    if (risen or history.loss.max() > _SPIKE * start) and end > 0.95 * guessing:
        peak = history.loss.max()
        return (
            f"the loss rose to {peak:,.2f} and ended at {end:,.2f}; guessing gives {guessing:.2f}"
        )
    return None


def _guessing(shares: np.ndarray, recipe: Recipe) -> float:
    """The least loss that a network can have without looking, if the classes have these shares."""
    spread, count = recipe.label_smoothing / len(shares), len(shares)
    best = (1 - recipe.label_smoothing) * shares + spread
    if recipe.cost == "quadratic":
        target = (1 - recipe.label_smoothing + spread) ** 2 + (count - 1) * spread**2
        return float(target - best @ best) / 2
    return float(-best[best > 0] @ np.log(best[best > 0]))
