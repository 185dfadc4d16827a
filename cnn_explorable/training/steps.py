"""One training step: the loss, its gradients, and the update. And a compiled loop of them."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from cnn_explorable.networks.backend import Backend, compiled
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import STATISTICS
from cnn_explorable.training.augment import augment
from cnn_explorable.training.losses import costs, filter_penalty


class Method(NamedTuple):
    """The choices of a recipe that the compiled code depends on."""

    optimizer: str
    cost: str
    freeze_statistics: bool
    batch_size: int
    photographs: bool = False


class Hyperparameters(NamedTuple):
    """The numbers of a recipe, which can change without compiling."""

    rate: Any
    weight_decay: Any
    label_smoothing: Any
    filter_penalty: Any
    seed: Any  # for dropout


class Batch(NamedTuple):
    images: Any  # uint8
    labels: Any  # (batch,)
    shares: Any  # (batch,), adding up to 1; 0 for what only fills up an epoch's last batch
    noise: Any  # (batch, NOISE_SIZE), or None without augmentation


def train_step(
    backend: Backend,
    method: Method,
    weights: dict,
    optimizer_state: Any,
    batch: Batch,
    numbers: Hyperparameters,
) -> tuple[dict, Any, Array]:
    """The new weights and optimiser state, and the batch's (loss, accuracy) before the update."""

    def loss_of(parameters: dict, batch: Batch) -> tuple[Array, tuple[Array, dict]]:
        model = Model(backend.stages, merged(weights, parameters), numbers.seed)
        model.train()
        if method.freeze_statistics:
            model.set_attributes(use_running_average=True, raise_if_not_found=False)
        images = batch.images / 255
        if batch.noise is not None:
            images = augment(images, batch.noise, method.photographs)

        scores = backend.scores(model, images, counted=batch.shares > 0)
        cost = costs(method.cost, scores, batch.labels, numbers.label_smoothing)
        penalty = numbers.filter_penalty * filter_penalty(backend.stages, parameters)
        right = scores.argmax(axis=-1) == batch.labels
        figures = jnp.stack([batch.shares @ cost, batch.shares @ right])
        return batch.shares @ (cost + penalty), (figures, model.statistics())

    parameters = learnable(weights)
    gradients, (figures, statistics) = backend.grad(loss_of, parameters, batch)
    optimizer = optimizer_for(backend, method.optimizer, numbers.rate, numbers.weight_decay)
    updates, optimizer_state = optimizer.update(gradients, optimizer_state, parameters)
    parameters = optax.apply_updates(parameters, updates)
    return merged(parameters, statistics), optimizer_state, figures


def optimizer_for(
    backend: Backend, name: str, rate: Any = 0.0, weight_decay: Any = 0.0
) -> optax.GradientTransformation:
    directions = {
        "sgd": optax.identity(),
        "momentum": optax.trace(0.9),
        "adam": backend.scale_by_adam(),
    }
    return optax.chain(
        directions[name],
        optax.add_decayed_weights(weight_decay, mask=_kernels),
        optax.scale_by_learning_rate(rate),
    )


def _kernels(parameters: dict) -> dict:
    return {layer: {name: name == "kernel" for name in own} for layer, own in parameters.items()}


def learnable(weights: dict) -> dict:
    return {
        layer: {name: array for name, array in arrays.items() if name not in STATISTICS}
        for layer, arrays in weights.items()
    }


def merged(weights: dict, newer: dict) -> dict:
    return {layer: arrays | newer.get(layer, {}) for layer, arrays in weights.items()}


@compiled
def take_steps(
    backend: Backend,
    weights: dict,
    optimizer_state: Any,
    inputs: tuple[Batch, Hyperparameters],
    count: int,
    *,
    method: Method,
) -> tuple[dict, Any, Array, Array]:
    """Take `count` steps. Each array of `inputs` has a row for each.

    Gives the new weights and optimiser state, each step's (loss, accuracy), and whether all is
    still finite. Looping here spares each step a call from Python and its fresh buffers.
    """

    def step(index: Array, state: tuple) -> tuple:
        weights, optimizer_state, figures = state
        batch, numbers = jax.tree.map(lambda rows: rows[index], inputs)
        weights, optimizer_state, latest = train_step(
            backend, method, weights, optimizer_state, batch, numbers
        )
        return weights, optimizer_state, figures.at[index].set(latest)

    start = (weights, optimizer_state, jnp.zeros((len(inputs[0].labels), 2)))
    weights, optimizer_state, figures = jax.lax.fori_loop(0, count, step, start)
    size = sum(jnp.vdot(array, array) for array in jax.tree.leaves((weights, figures)))
    return weights, optimizer_state, figures, jnp.isfinite(size)
