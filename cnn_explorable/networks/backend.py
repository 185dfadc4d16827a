"""How a network's arithmetic is carried out and compiled: here, as in any Flax program.

`cpu_fast` has a subclass that gives the same numbers sooner.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial, wraps
from typing import Any

import jax
import numpy as np
import optax
from jax import Array

from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import Stage

_BATCH_VALUES = 4_000_000  # a wide network takes smaller batches, to bound its memory
KEPT_VERSIONS = 6  # of each compiled function; one of the training step takes about 18 MB


@dataclass(frozen=True)
class Backend:
    stages: tuple[Stage, ...]

    def scores(self, model: Model, images: Array, counted: Array | None = None) -> Array:
        return model(images, counted)

    def images_at_once(self, most: int) -> int:
        """For reading."""
        return min(most, _BATCH_VALUES // max(math.prod(stage.shape) for stage in self.stages))

    def grad(self, loss: Callable[..., Any], parameters: Any, batch: Any) -> tuple[Any, Any]:
        """The gradients of the first result of `loss(parameters, batch)`, and its second.

        That is a pair: sums over the batch, and what is the same for any part of it. A row of zeros
        in `batch` must add nothing.
        """
        return jax.grad(loss, has_aux=True)(parameters, batch)

    def scale_by_adam(self) -> optax.GradientTransformation:
        return optax.scale_by_adam()

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return jax.jit(function)

    def jit_for_one_image(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Where the wait for compiling counts for more than the speed after it."""
        return self.jit(function)

    def map(self, function: Callable[[Any], Any], batches: Iterable[Any]) -> list[Any]:
        return [function(batch) for batch in batches]


def compiled(function: Callable[..., Any], *, for_one_image: bool = False) -> Callable[..., Any]:
    """Like `jax.jit`, for a `function(backend, *arrays, **constants)`.

    JAX would keep the code for every network that a learner has ever tried. This keeps the latest.
    """

    @lru_cache(KEPT_VERSIONS)
    def version(backend: Backend, **constants: Any) -> Callable[..., Any]:
        jit = backend.jit_for_one_image if for_one_image else backend.jit
        return jit(partial(function, backend, **constants))

    @wraps(function)
    def call(backend: Backend, *arrays: Any, **constants: Any) -> Any:
        return version(backend, **constants)(*arrays)

    return call


compiled_for_one_image = partial(compiled, for_one_image=True)


def in_batches(
    function: Callable[..., Any], backend: Backend, weights: Any, images: np.ndarray, most: int
) -> Any:
    """What a compiled `function(backend, weights, images)` gives, for any number of images."""
    size = backend.images_at_once(most)

    def answer(start: int) -> Any:
        batch = images[start : start + size]
        if len(batch) < size:  # filled up, so that one compiled function serves every length
            batch = np.resize(batch, (size, *images.shape[1:]))
        return jax.device_get(function(backend, weights, batch))

    answers = backend.map(answer, range(0, max(len(images), 1), size))
    return jax.tree.map(lambda *parts: np.concatenate(parts)[: len(images)], *answers)


@compiled
def scores_of(backend: Backend, weights: dict, images: Array) -> Array:
    return backend.scores(Model(backend.stages, weights), images)
