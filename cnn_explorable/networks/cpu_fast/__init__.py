"""All that exists only for speed on a CPU. `fastest_backend` is the one way in."""

import jax

from cnn_explorable.networks.backend import Backend
from cnn_explorable.networks.cpu_fast.halves import TwoCoreBackend, worth_halving
from cnn_explorable.networks.cpu_fast.one_device import CpuBackend
from cnn_explorable.networks.stages import Stage


def fastest_backend(stages: tuple[Stage, ...], training_batch: int | None = None) -> Backend:
    """For reading or, given the size of a batch, for training."""
    if jax.default_backend() != "cpu":
        return Backend(stages)
    if training_batch and worth_halving(stages, training_batch):
        return TwoCoreBackend(stages)
    return CpuBackend(stages)
