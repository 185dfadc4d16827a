"""The jitted training steps: cost, gradient, update."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from cnn_explorable.networks.cpu_fast.adam import adam
from cnn_explorable.networks.cpu_fast.halves import AXIS, HALVED, WHOLE, in_halves
from cnn_explorable.networks.cpu_fast.xla import compiled, materialise
from cnn_explorable.networks.layers import BatchNorm, Conv
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import STATISTICS, Stage
from cnn_explorable.training.augment import augment

OPTIMIZERS = {"sgd": optax.identity(), "momentum": optax.trace(0.9), "adam": adam()}


class Method(NamedTuple):
    """What the compiled code depends on. The numbers of a recipe can change without compiling."""

    stages: tuple[Stage, ...]
    optimizer: str
    cost: str
    freeze_statistics: bool = False
    halved: bool = False

    def averaged(self, values: Any) -> Any:
        return jax.lax.pmean(values, AXIS) if self.halved else values


class Batches(NamedTuple):
    """Each has one row a step."""

    images: Any  # (steps, batch, 28, 28) uint8
    labels: Any  # (steps, batch)
    counted: Any  # (steps, batch): False for what only fills up an epoch's last batch
    noise: Any  # (steps, batch, NOISE_SIZE), or None without augmentation
    rates: Any  # (steps,)
    seeds: Any  # (steps,): for dropout


class Penalties(NamedTuple):
    weight_decay: float
    label_smoothing: float
    filter_penalty: float


def learnable(weights: dict) -> dict:
    return {
        layer: {name: array for name, array in arrays.items() if name not in STATISTICS}
        for layer, arrays in weights.items()
    }


def costs(cost: str, scores: Array, labels: Array, smoothing: float = 0) -> Array:
    """How wrong each row of (batch, classes) scores is."""
    targets = optax.smooth_labels(jax.nn.one_hot(labels, scores.shape[-1]), smoothing)
    if cost == "quadratic":
        return optax.l2_loss(jax.nn.softmax(scores), targets).sum(axis=-1)
    return optax.softmax_cross_entropy(scores, targets)


def _step(
    method: Method, weights: dict, memory: Any, batch: Batches, shares: Array, penalties: Penalties
) -> tuple[dict, Any, Array]:
    images = batch.images / 255
    if batch.noise is not None:
        images = materialise(augment(materialise(images), batch.noise))

    def objective(learned: dict) -> tuple[Array, tuple[Array, dict]]:
        merged = {layer: weights[layer] | learned[layer] for layer in weights}
        model = Model(method.stages, merged, jax.random.key(batch.seeds))
        for stage in method.stages:
            if isinstance(stage.layer, BatchNorm):
                getattr(model, stage.name).use_running_average = method.freeze_statistics
        scores = model(images, batch.counted)
        loss = shares @ costs(method.cost, scores, batch.labels, penalties.label_smoothing)
        accuracy = shares @ (scores.argmax(axis=-1) == batch.labels)
        statistics = {
            stage.name: {
                name: getattr(getattr(model, stage.name), name)[...] for name in STATISTICS
            }
            for stage in method.stages
            if isinstance(stage.layer, BatchNorm)
        }
        penalty = penalties.filter_penalty * _filter_penalty(method.stages[0], learned)
        return loss + penalty, (jnp.stack([loss, accuracy]), statistics)

    learned = learnable(weights)
    gradients, (figures, statistics) = jax.grad(objective, has_aux=True)(learned)
    gradients, figures = method.averaged((gradients, figures))
    directions, memory = OPTIMIZERS[method.optimizer].update(gradients, memory)

    def update(name: str, weight: Array, direction: Array) -> Array:
        decay = penalties.weight_decay * weight if name == "kernel" else 0
        return weight - batch.rates * (direction + decay)

    updated = {
        layer: {name: update(name, arrays[name], directions[layer][name]) for name in arrays}
        | statistics.get(layer, {})
        for layer, arrays in learned.items()
    }
    return updated, memory, figures


def _filter_penalty(first: Stage, weights: dict) -> Array | float:
    """Grows when a first filter answers blank paper, or answers solid ink below zero.

    Such filters read as well as others, but their maps do not show what they found.
    """
    if not isinstance(first.layer, Conv):
        return 0
    kernel, on_paper = weights[first.name]["kernel"], weights[first.name]["bias"]
    on_ink, size = kernel.sum(axis=(0, 1, 2)), (kernel**2).sum(axis=(0, 1, 2)) + 1e-6
    return jnp.sum(((5 * on_paper) ** 2 + jnp.minimum(on_ink, 0) ** 2) / size)


def _steps(
    method: Method, weights: dict, memory: Any, batches: Batches, count: int, penalties: Penalties
) -> tuple[dict, Any, Array, Array]:
    """Learn from the first `count` batches.

    Gives the new weights and optimiser memory, each step's (loss, accuracy), and whether all is
    still finite. Looping here spares each step a call from Python and its fresh buffers.
    """
    shares = batches.counted / method.averaged(batches.counted.sum(1, jnp.float32, keepdims=True))

    def body(index: Array, state: tuple) -> tuple:
        weights, memory, figures = state
        batch = jax.tree.map(lambda rows: rows[index], batches)
        weights, memory, latest = _step(method, weights, memory, batch, shares[index], penalties)
        return weights, memory, figures.at[index].set(latest)

    state = jax.lax.fori_loop(0, count, body, (weights, memory, jnp.zeros((len(batches.rates), 2))))
    weights, memory, figures = state
    sizes = [jnp.vdot(array, array) for array in jax.tree.leaves((weights, figures))]
    return weights, memory, figures, jnp.isfinite(sum(sizes))


take_steps = compiled(_steps)
take_steps_in_halves = in_halves(
    _steps, WHOLE, WHOLE, Batches(HALVED, HALVED, HALVED, HALVED, WHOLE, WHOLE), WHOLE, WHOLE
)
