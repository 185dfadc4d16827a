"""Ways to steer XLA's CPU compiler. None changes a process-wide setting."""

import math
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.experimental.layout import Layout, with_layout_constraint

# Makes XLA store a value. Left alone, it recomputes transposes and gathers inside each of
# their readers, where they are not vectorised.
materialise = jax.lax.optimization_barrier

# The first would drop `materialise`, and the second fails on a tiny loop that holds one.
_SKIPPED_PASSES = "cse_barrier_expander,small-while-loop-hoisting"
_OPTIONS = {
    "xla_disable_hlo_passes": _SKIPPED_PASSES,
    "xla_cpu_prefer_vector_width": 512,  # where the processor has it
    # Leaves out YNNPACK's reductions, which race: on two cores, a sum over a broadcast array gives
    # wrong answers that vary. batch_norm.py avoids such sums too, in case this option goes.
    "xla_cpu_experimental_ynn_fusion_type": (
        "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT,LIBRARY_FUSION_TYPE_INDIVIDUAL_CONVOLUTION"
    ),
}
ONE_THREAD = {
    "xla_disable_hlo_passes": f"{_SKIPPED_PASSES},cpu-parallel-task-assigner",
    "xla_cpu_multi_thread_eigen": False,
}
# These compile in a half or a sixth of the time, into code that is slower.
QUICK = {"xla_cpu_use_fusion_emitters": False, "xla_backend_optimization_level": 1}
QUICKEST = QUICK | {"xla_backend_optimization_level": 0}


def jit(function: Callable[..., Any], more: Mapping[str, Any] | None = None) -> Callable[..., Any]:
    options: dict[str, Any] = {**_OPTIONS, **(more or {})}
    known = {name: value for name, value in options.items() if _is_known(name, value)}
    return jax.jit(function, compiler_options=known)


@cache
def _is_known(name: str, value: str | int) -> bool:
    """The options are XLA's insides, and any release may drop one."""
    try:
        jax.jit(lambda: None, compiler_options={name: value}).lower().compile()
    except jax.errors.JaxRuntimeError:
        return False
    return True


@jax.custom_vjp
def swapped(array: Array) -> Array:
    """A true copy with the first two axes swapped. Alone, XLA makes it many times faster."""
    in_order = partial(with_layout_constraint, layouts=Layout(tuple(range(array.ndim))))
    return materialise(in_order(materialise(in_order(array)).swapaxes(0, 1)))


swapped.defvjp(lambda array: (swapped(array), None), lambda _, gradient: (swapped(gradient),))


@jax.custom_vjp
def dense_product(kernel: Array, values: Array) -> Array:
    """`kernel.T @ values`, arranged so that no product has to transpose the large kernel."""
    if kernel.shape[1] < values.shape[1]:
        return swapped(kernel) @ values
    return swapped(swapped(values) @ kernel)


dense_product.defvjp(
    lambda kernel, values: (dense_product(kernel, values), (kernel, materialise(values))),
    lambda inputs, gradient: (inputs[1] @ swapped(gradient), inputs[0] @ materialise(gradient)),
)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def along_both_sides(matrix: np.ndarray, maps: Array) -> Array:
    """Apply `matrix` down the columns and along the rows, with no transposed copy either way."""
    after, before = matrix.shape
    if max(after, before) <= 6:  # one product then costs less than two
        result = jnp.matmul(np.kron(matrix, matrix), maps.reshape(before**2, -1))
        return result.reshape(after, after, *maps.shape[2:])
    along_rows = np.broadcast_to(matrix, (min(after, before), after, before))
    if after > before:
        result = matrix @ (along_rows @ maps.reshape(before, before, -1)).reshape(before, -1)
    else:
        result = along_rows @ (matrix @ maps.reshape(before, -1)).reshape(after, before, -1)
    return result.reshape(after, after, *maps.shape[2:])


along_both_sides.defvjp(
    lambda matrix, maps: (along_both_sides(matrix, maps), None),
    lambda matrix, _, gradient: (along_both_sides(matrix.T, gradient),),
)


def over_places(values: Array) -> Array:
    """The (channels, batch) sums, as a product: XLA's own sums are slow."""
    if values.ndim == 2:
        return values
    rows = values.reshape(-1, math.prod(values.shape[-2:]))
    return (jnp.ones(len(rows)) @ rows).reshape(values.shape[-2:])


@jax.custom_vjp
def add_bias(values: Array, bias: Array) -> Array:
    return values + bias[:, None]


def _bias_backward(_: None, gradient: Array) -> tuple[Array, Array]:
    gradient = materialise(gradient)
    return gradient, over_places(gradient).sum(axis=-1)


add_bias.defvjp(lambda values, bias: (add_bias(values, bias), None), _bias_backward)
