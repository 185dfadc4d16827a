"""How a network's arithmetic is carried out and compiled: here, as in any Flax program.

`cpu_fast` has a subclass that gives the same numbers sooner.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial, wraps
from typing import Any

import jax
import optax
from jax import Array

from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import Stage

KEPT_VERSIONS = 6  # of each compiled function; one of the training step takes about 18 MB


@dataclass(frozen=True)
class Backend:
    stages: tuple[Stage, ...]

    def scores(self, model: Model, images: Array, counted: Array | None = None) -> Array:
        return model(images, counted)

    def grad(self, loss: Callable[..., Any], parameters: Any, batch: Any) -> tuple[Any, Any]:
        """The gradients of the first result of `loss(parameters, batch)`, and its second."""
        return jax.grad(loss, has_aux=True)(parameters, batch)

    def scale_by_adam(self) -> optax.GradientTransformation:
        return optax.scale_by_adam()

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return jax.jit(function)

    def map(self, function: Callable[[Any], Any], batches: Iterable[Any]) -> list[Any]:
        return [function(batch) for batch in batches]


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like `jax.jit`, for a `function(backend, *arrays, **constants)`.

    JAX would keep the code for every network that a learner has ever tried. This keeps the latest.
    """

    @lru_cache(KEPT_VERSIONS)
    def version(backend: Backend, **constants: Any) -> Callable[..., Any]:
        return backend.jit(partial(function, backend, **constants))

    @wraps(function)
    def call(backend: Backend, *arrays: Any, **constants: Any) -> Any:
        return version(backend, **constants)(*arrays)

    return call
