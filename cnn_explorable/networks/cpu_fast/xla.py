"""Ways to steer XLA's CPU compiler. None changes a process-wide setting."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import jax
from jax import Array

# Makes XLA store a value. Left alone, it recomputes transposes and gathers inside each of
# their readers, where they are not vectorised.
materialise = jax.lax.optimization_barrier


_OPTIONS = {
    # JAX 0.10 drops `materialise` unless told not to.
    "xla_disable_hlo_passes": "cse_barrier_expander",
    # Leaves out YNNPACK's reductions, which race: on two cores, a sum over a broadcast array gives
    # wrong answers that vary. batch_norm.py avoids such sums too, in case this option goes.
    "xla_cpu_experimental_ynn_fusion_type": (
        "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT,LIBRARY_FUSION_TYPE_INDIVIDUAL_CONVOLUTION"
    ),
}
_ONE_THREAD = {
    "xla_disable_hlo_passes": "cse_barrier_expander,cpu-parallel-task-assigner",
    "xla_cpu_multi_thread_eigen": False,
}


def jit(function: Callable[..., Any], *, one_thread: bool = False) -> Callable[..., Any]:
    options: dict[str, Any] = {**_OPTIONS, **_ONE_THREAD} if one_thread else _OPTIONS
    known = {name: value for name, value in options.items() if _is_known(name, value)}
    return jax.jit(function, compiler_options=known)


@cache
def _is_known(name: str, value: str | bool) -> bool:
    """The options are XLA's insides, and any release may drop one."""
    try:
        jax.jit(lambda: None, compiler_options={name: value}).lower().compile()
    except jax.errors.JaxRuntimeError:
        return False
    return True


def transposed(matrix: Array) -> Array:
    """A transposed copy, made a few rows at a time so that they stay in the cache."""
    rows, columns = matrix.shape
    blocks = materialise(matrix).reshape(-1, math.gcd(rows, 16), columns)
    return _stored(_stored(blocks.mT).swapaxes(0, 1)).reshape(columns, rows)


def _stored(array: Array) -> Array:
    """Flat, it must be a true copy, and not a mere change of strides."""
    return materialise(array.ravel()).reshape(array.shape)


@jax.custom_vjp
def dense_product(kernel: Array, values: Array) -> Array:
    """`kernel.T @ values`, arranged so that no product has to transpose the large kernel."""
    return transposed(transposed(values) @ kernel)


dense_product.defvjp(
    lambda kernel, values: (dense_product(kernel, values), (kernel, materialise(values))),
    lambda inputs, gradient: (inputs[1] @ transposed(gradient), inputs[0] @ materialise(gradient)),
)
