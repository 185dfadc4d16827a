"""The backend for a CPU."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import joblib
import optax
from jax import Array

from cnn_explorable.networks.backend import Backend
from cnn_explorable.networks.cpu_fast import adam, forward, xla
from cnn_explorable.networks.layers.dense import Dense
from cnn_explorable.networks.layers.scaling import BatchNorm
from cnn_explorable.networks.layers.windows import Conv
from cnn_explorable.networks.model import Model

_CACHED_VALUES = 700_000
_FEW_VALUES = 100_000  # which even code that is not optimised gets through in a millisecond


class CpuBackend(Backend):
    axis: ClassVar[str | None] = None  # along which a batch is shared out between devices

    def scores(self, model: Model, images: Array, counted: Array | None = None) -> Array:
        return forward.scores(self.stages, model, images, counted, self.axis)

    def images_at_once(self, most: int) -> int:
        """Few enough for the maps to stay in the cache. A first convolution's need not."""
        kept = [s.input_shape for s in self.stages if isinstance(s.layer, Conv | BatchNorm | Dense)]
        kept += [s.shape for s in self.stages[1:] if isinstance(s.layer, Conv)]
        runs = _CACHED_VALUES // max(map(math.prod, kept), default=1) // forward.LANES
        return min(super().images_at_once(most), max(runs, 1) * forward.LANES)

    def scale_by_adam(self) -> optax.GradientTransformation:
        return adam.scale_by_adam()

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return xla.jit(function)

    def jit_for_one_image(self, function: Callable[..., Any]) -> Callable[..., Any]:
        values = sum(math.prod(stage.shape) + stage.parameters // 10 for stage in self.stages)
        return xla.jit(function, xla.QUICKEST if values < _FEW_VALUES else xla.QUICK)

    def map(self, function: Callable[[Any], Any], batches: Iterable[Any]) -> list[Any]:
        # Two batches at once keep a second core busy. JAX's own queue would hoard their buffers.
        with ThreadPoolExecutor(min(cores(), 2)) as pool:
            return list(pool.map(function, batches))


def cores() -> int:
    """How many this process may use. On Binder that is a quota of one, on a host with dozens."""
    return joblib.cpu_count()
