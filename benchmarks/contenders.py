"""One framework's trainer and predictor, timed on request. `training.py` starts one of these each.

A contender is built from (shape, batch size) and gives `epoch(images, labels)`, which shuffles
and trains with Adam, and `predict(images)`. Both take uint8 NumPy arrays.
"""

import json
import os
import sys
import time

import numpy as np
from shapes import SHAPES, Shape, random_examples


def ours(shape: Shape, batch: int, augmentation: float = 0):
    import cnn_explorable as cx

    layers = []
    for filters, size, pool in shape.convolutions:
        layers += [cx.Conv(filters, size), cx.ReLU(), *([cx.MaxPool(pool)] if pool > 1 else [])]
    layers += [cx.Flatten(), *([cx.BatchNorm()] if shape.norm else [])]
    for neurons in shape.dense:
        layers += [cx.Dense(neurons), cx.ReLU()]
    network = cx.Network(layers[:-1], [str(n) for n in range(shape.dense[-1])])

    def epoch(images, labels):
        # Cut off after one epoch, to leave out the one-off work that ends an augmented run.
        steps = len(images) // batch
        recipe = cx.Recipe(batch_size=batch, augmentation=augmentation, epochs=2, steps=steps)
        cx.train(network, cx.Examples(images, labels, network.classes), recipe, progress=False)

    return epoch, network.predict


def pytorch(shape: Shape, batch: int):
    """Channels-last, fused Adam, pooling before ReLU."""
    import torch
    from torch import nn

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_flush_denormal(True)
    layers = []
    for filters, size, pool in shape.convolutions:
        layers += [
            nn.LazyConv2d(filters, size),
            *([nn.MaxPool2d(pool)] if pool > 1 else []),
            nn.ReLU(True),
        ]
    layers += [nn.Flatten(), *([nn.LazyBatchNorm1d()] if shape.norm else [])]
    for neurons in shape.dense:
        layers += [nn.LazyLinear(neurons), nn.ReLU(True)]
    model = nn.Sequential(*layers[:-1])
    model(torch.zeros(2, 1, 28, 28))
    model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    def ink(images):
        return (torch.from_numpy(images)[..., None] / 255).permute(0, 3, 1, 2)

    def epoch(images, labels):
        model.train()
        for rows in _batches(len(images), batch):
            optimizer.zero_grad()
            scores = model(ink(images[rows]))
            nn.functional.cross_entropy(scores, torch.from_numpy(labels[rows])).backward()
            optimizer.step()

    @torch.inference_mode()
    def predict(images):
        model.eval()
        parts = range(0, len(images), batch)
        return torch.cat([model(ink(images[n : n + batch])).softmax(1) for n in parts]).numpy()

    return epoch, predict


def keras(shape: Shape, batch: int):
    """On TensorFlow, with pooling before ReLU and many steps to a call."""
    import keras
    import tensorflow as tf
    from keras import layers as kinds

    layers = [keras.Input((28, 28, 1)), kinds.Rescaling(1 / 255)]
    for filters, size, pool in shape.convolutions:
        layers += [
            kinds.Conv2D(filters, size),
            *([kinds.MaxPool2D(pool)] if pool > 1 else []),
            kinds.ReLU(),
        ]
    layers += [kinds.Flatten(), *([kinds.BatchNormalization()] if shape.norm else [])]
    layers += [kinds.Dense(neurons, "relu") for neurons in shape.dense[:-1]]
    model = keras.Sequential([*layers, kinds.Dense(shape.dense[-1])])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile("adam", loss, steps_per_execution=16)
    options = tf.data.Options()
    options.autotune.enabled = False  # or each fit waits up to its own length for the tuner to wake

    def epoch(images, labels):
        rows = np.random.default_rng().permutation(len(images))
        data = tf.data.Dataset.from_tensor_slices((images[rows, ..., None], labels[rows]))
        model.fit(data.batch(batch).with_options(options), shuffle=False, verbose=0)

    return epoch, None


def flax(shape: Shape, batch: int):
    """`nnx.Conv` and `nnx.max_pool` in one jitted step, as Flax's own guides have it."""
    import jax
    import optax
    from flax import nnx

    rngs, layers, side, depth = nnx.Rngs(0), [], 28, 1
    for filters, size, pool in shape.convolutions:
        layers += [nnx.Conv(depth, filters, (size, size), padding="VALID", rngs=rngs), nnx.relu]
        layers += [lambda x, p=(pool, pool): nnx.max_pool(x, p, p)] if pool > 1 else []
        side, depth = (side - size + 1) // pool, filters
    width = side * side * depth
    layers += [
        lambda x: x.reshape(len(x), -1),
        *([nnx.BatchNorm(width, rngs=rngs)] if shape.norm else []),
    ]
    for inputs, neurons in zip([width, *shape.dense], shape.dense, strict=False):
        layers += [nnx.Linear(inputs, neurons, rngs=rngs), nnx.relu]
    model = nnx.Sequential(*layers[:-1])
    graph, state = nnx.split((model, nnx.Optimizer(model, optax.adam(1e-3), wrt=nnx.Param)))

    @jax.jit(donate_argnums=0)
    def step(state, images, labels):
        def loss(model):
            scores = model(images[..., None] / 255)
            return optax.softmax_cross_entropy_with_integer_labels(scores, labels).mean()

        model, optimizer = nnx.merge(graph, state)
        optimizer.update(model, nnx.grad(loss)(model))
        return nnx.state((model, optimizer))

    def epoch(images, labels):
        nonlocal state
        for rows in _batches(len(images), batch):
            state = step(state, images[rows], labels[rows])
        jax.block_until_ready(state)

    return epoch, None


def _batches(count: int, batch: int) -> list[np.ndarray]:
    return np.split(np.random.default_rng().permutation(count), range(batch, count, batch))


def serve(name: str) -> None:
    """Answer each line of standard input, a case as JSON, with images a second."""
    built = {}
    for line in sys.stdin:
        task, shape, batch, count, options = json.loads(line)
        images, labels = random_examples(count, SHAPES[shape].dense[-1])
        fresh = line not in built
        if fresh:
            built[line] = globals()[name](SHAPES[shape], batch, **options)
        epoch, predict = built[line]
        run = predict if task == "predict" else lambda part: epoch(part, labels[: len(part)])  # noqa: B023
        if fresh:
            run(images[: 16 * batch])  # compiles
        began = time.perf_counter()
        run(images)
        print(count / (time.perf_counter() - began), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
