"""The backend for a CPU."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib
import optax
from jax import Array

from cnn_explorable.networks.backend import Backend
from cnn_explorable.networks.cpu_fast import adam, forward, xla
from cnn_explorable.networks.model import Model


class CpuBackend(Backend):
    def scores(self, model: Model, images: Array, counted: Array | None = None) -> Array:
        return forward.scores(self.stages, model, images, counted)

    def scale_by_adam(self) -> optax.GradientTransformation:
        return adam.scale_by_adam()

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return xla.jit(function)

    def map(self, function: Callable[[Any], Any], batches: Iterable[Any]) -> list[Any]:
        # Two batches at once keep a second core busy. JAX's own queue would hoard their buffers.
        with ThreadPoolExecutor(min(cores(), 2)) as pool:
            return list(pool.map(function, batches))


def cores() -> int:
    """How many this process may use. On Binder that is a quota of one, on a host with dozens."""
    return joblib.cpu_count()
