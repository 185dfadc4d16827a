"""Ways to steer XLA's CPU compiler. None changes a result or a process-wide setting."""

import math
from collections.abc import Callable
from typing import Any

import jax
import psutil
from jax import Array

# Makes XLA store a value. Left alone, it recomputes transposes and gathers inside each of
# their readers, where they are not vectorised.
materialise = jax.lax.optimization_barrier


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def cores() -> int:
    """How many this process may use. macOS cannot restrict that."""
    return psutil.cpu_count() if psutil.MACOS else len(psutil.Process().cpu_affinity())


def compiled(function: Callable[..., Any], *, one_thread: bool = False) -> Any:
    """`jax.jit` with the first argument static. JAX 0.10 drops `settle` unless told not to."""
    options = {
        "xla_disable_hlo_passes": "cse_barrier_expander"
        + ",cpu-parallel-task-assigner" * one_thread,
        "xla_cpu_multi_thread_eigen": not one_thread,
    }
    return jax.jit(function, static_argnums=0, compiler_options=options if on_cpu() else None)


def swapped(matrix: Array) -> Array:
    """A transposed copy, made a few rows at a time so that they stay in the cache."""
    rows, columns = matrix.shape
    blocks = materialise(matrix).reshape(-1, math.gcd(rows, 16), columns)
    return _stored(_stored(blocks.mT).swapaxes(0, 1)).reshape(columns, rows)


def _stored(array: Array) -> Array:
    """Flat, it must be a true copy, and not a mere change of strides."""
    return materialise(array.ravel()).reshape(array.shape)


@jax.custom_vjp
def weigh(kernel: Array, values: Array) -> Array:
    """`kernel.T @ values`, arranged so that no product has to transpose the large kernel."""
    return swapped(swapped(values) @ kernel)


weigh.defvjp(
    lambda kernel, values: (weigh(kernel, values), (kernel, materialise(values))),
    lambda inputs, gradient: (inputs[1] @ swapped(gradient), inputs[0] @ materialise(gradient)),
)
