"""Gives each of two cores half of every batch.

A small network's step is dozens of brief operations, which XLA gains little from sharing out one
by one. The halves run apart, and meet to add their gradients and any batch norm's sums.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, PartitionSpec

from cnn_explorable.networks.cpu_fast import xla
from cnn_explorable.networks.cpu_fast.one_device import CpuBackend, cores
from cnn_explorable.networks.stages import Stage

_AXIS = "halves"
# The fewest multiplications in a step that repay the meeting, and the exchange of each gradient
_LEAST_WORK, _LEAST_FOR_A_PARAMETER = 1e7, 300


class TwoCoreBackend(CpuBackend):
    axis = _AXIS

    def grad(self, loss: Callable[..., Any], parameters: Any, batch: Any) -> tuple[Any, Any]:
        def own_half(rows: jax.Array) -> jax.Array:
            even = jnp.pad(rows, [(0, len(rows) % 2)] + [(0, 0)] * (rows.ndim - 1))
            return even.reshape(2, -1, *rows.shape[1:])[jax.lax.axis_index(_AXIS)]

        gradients, (sums, rest) = super().grad(loss, parameters, jax.tree.map(own_half, batch))
        gradients, sums = jax.lax.psum((gradients, sums), _AXIS)
        return gradients, (sums, rest)

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        whole = PartitionSpec()
        on_both = jax.shard_map(
            function, mesh=_two_devices(), in_specs=whole, out_specs=whole, check_vma=False
        )
        jitted = xla.jit(on_both, xla.ONE_THREAD if cores() == 2 else None)
        # Arrays pass between clients through NumPy.
        return lambda *arrays: jax.device_put(jax.device_get(jitted(*jax.device_get(arrays))))


def worth_halving(stages: tuple[Stage, ...], batch_size: int) -> bool:
    work = batch_size * sum(stage.multiplications for stage in stages)
    enough = work > max(_LEAST_WORK, _LEAST_FOR_A_PARAMETER * sum(s.parameters for s in stages))
    return cores() > 1 and enough and _two_devices() is not None


@cache
def _two_devices() -> Mesh | None:
    """On a client of our own, since JAX's gets a second device only by a process-wide setting."""
    try:
        from jaxlib.xla_client import make_cpu_client

        client: Any = make_cpu_client(num_devices=2)
        return Mesh(np.array(client.devices()), (_AXIS,))
    except Exception:  # it is not public, so it may go or change in any way
        return None
