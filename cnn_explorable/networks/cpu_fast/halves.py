"""Gives each of two cores half of every batch.

A small network's step is dozens of brief operations, which XLA gains little from sharing out one
by one. The halves run apart, and meet once a step to average their gradients.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, PartitionSpec
from jaxlib.xla_client import make_cpu_client

from cnn_explorable.networks.cpu_fast.xla import compiled, cores, on_cpu
from cnn_explorable.networks.layers import BatchNorm, Dropout
from cnn_explorable.networks.stages import Stage

AXIS = "halves"
WHOLE, HALVED = PartitionSpec(), PartitionSpec(None, AXIS)  # of (steps, batch, ...)
# The fewest multiplications in a step that repay the meeting, and the exchange of each gradient
_LEAST_WORK, _LEAST_FOR_A_PARAMETER = 1e7, 100


def worth_halving(stages: tuple[Stage, ...], batch_size: int) -> bool:
    """Batch norm and dropout take a batch as a whole, so they rule it out."""
    if any(isinstance(stage.layer, BatchNorm | Dropout) for stage in stages):
        return False
    work = batch_size * sum(stage.multiplications for stage in stages)
    enough = work > max(_LEAST_WORK, _LEAST_FOR_A_PARAMETER * sum(s.parameters for s in stages))
    return on_cpu() and cores() > 1 and batch_size % 2 == 0 and enough


def in_halves(function: Callable[..., Any], *specs: Any) -> Callable[..., Any]:
    """Like `compiled(function)`. `specs` say which arguments after the first are halved."""

    @cache
    def halved() -> Callable[..., Any]:
        # A client of our own, since JAX's gets a second device only by a process-wide setting.
        client: Any = make_cpu_client(num_devices=2)
        mesh = Mesh(np.array(client.devices()), (AXIS,))

        def both(static: Any, *arrays: Any) -> Any:
            return jax.shard_map(
                lambda *half: function(static, *half),
                mesh=mesh,
                in_specs=specs,
                out_specs=WHOLE,
                check_vma=False,
            )(*arrays)

        return compiled(both, one_thread=cores() == 2)

    def call(static: Any, *arrays: Any) -> Any:  # arrays pass between clients through NumPy
        return jax.device_put(jax.device_get(halved()(static, *jax.device_get(arrays))))

    return call
