"""One framework's trainer and predictor, timed on request. `training.py` starts one of these each.

A contender is built from (shape, batch size) and gives `epoch(images, labels)`, which shuffles
and trains with Adam, and `predict(images)`. Both take uint8 NumPy arrays.
"""

import json
import os
import re
import sys
import time
import warnings

import numpy as np
from shapes import Layer, Shape, random_examples

_MOST_IMAGES = 16_384


def network_of(shape: Shape):
    import cnn_explorable as cx

    kinds = {
        "c": lambda c: cx.Conv(c.count, c.size, c.stride or 1, c.padding),
        "p": lambda p: cx.MaxPool(p.count, p.stride or None),
        "a": lambda a: cx.AvgPool(a.count),
        "g": lambda _: cx.GlobalAvgPool(),
        "n": lambda _: cx.BatchNorm(),
        "r": lambda _: cx.ReLU(),
        "o": lambda o: cx.Dropout(o.count / 100),
        "f": lambda _: cx.Flatten(),
        "d": lambda d: cx.Dense(d.count),
    }
    layers = [kinds[layer.kind](layer) for layer in shape.layers]
    classes = [str(number) for number in range(shape.layers[-1].count)]
    return cx.Network(layers, classes, input_shape=(shape.side, shape.side, shape.channels))


def pooling_first(shape: Shape) -> list[Layer]:
    """The same network, with less for ReLU to do."""
    return shape._replace(words=re.sub(r"r (p\S+)", r"\1 r", shape.words)).layers


def ours(shape: Shape, batch: int, augmentation: float = 0):
    import cnn_explorable as cx

    network = network_of(shape)

    def epoch(images, labels):
        # Cut off after one epoch, to leave out the one-off work that ends an augmented run.
        steps = len(images) // batch
        recipe = cx.Recipe(batch_size=batch, augmentation=augmentation, epochs=2, steps=steps)
        with warnings.catch_warnings(action="ignore"):  # that noise cannot be learned
            cx.train(network, cx.Examples(images, labels, network.classes), recipe, progress=False)

    return epoch, network.predict


def pytorch(shape: Shape, batch: int):
    """Channels-last, fused Adam, pooling before ReLU."""
    import torch
    from torch import nn

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_flush_denormal(True)
    layers, is_flat = [], False
    kinds = {
        "c": lambda c: nn.LazyConv2d(c.count, c.size, c.stride or 1, c.padding),
        "p": lambda p: nn.MaxPool2d(p.count, p.stride or None),
        "a": lambda a: nn.AvgPool2d(a.count),
        "g": lambda _: nn.AdaptiveAvgPool2d(1),
        "n": lambda _: nn.LazyBatchNorm1d() if is_flat else nn.LazyBatchNorm2d(),
        "r": lambda _: nn.ReLU(True),
        "o": lambda o: nn.Dropout(o.count / 100),
        "f": lambda _: nn.Flatten(),
        "d": lambda d: nn.LazyLinear(d.count),
    }
    for layer in pooling_first(shape):
        layers.append(kinds[layer.kind](layer))
        is_flat = is_flat or layer.kind == "f"
    model = nn.Sequential(*layers)
    model(torch.zeros(2, shape.channels, shape.side, shape.side))
    model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    def ink(images):
        return (torch.from_numpy(images) / 255).permute(0, 3, 1, 2)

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

    made = {  # only what the digit and the letter network have
        "c": lambda c: kinds.Conv2D(c.count, c.size),
        "p": lambda p: kinds.MaxPool2D(p.count),
        "n": lambda _: kinds.BatchNormalization(),
        "r": lambda _: kinds.ReLU(),
        "f": lambda _: kinds.Flatten(),
        "d": lambda d: kinds.Dense(d.count),
    }
    layers = [made[layer.kind](layer) for layer in pooling_first(shape)]
    model = keras.Sequential([keras.Input((28, 28, 1)), kinds.Rescaling(1 / 255), *layers])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile("adam", loss, steps_per_execution=16)
    options = tf.data.Options()
    options.autotune.enabled = False  # or each fit waits up to its own length for the tuner to wake

    def epoch(images, labels):
        rows = np.random.default_rng().permutation(len(images))
        data = tf.data.Dataset.from_tensor_slices((images[rows], labels[rows]))
        model.fit(data.batch(batch).with_options(options), shuffle=False, verbose=0)

    return epoch, None


def flax(shape: Shape, batch: int):
    """`nnx.Conv` and `nnx.max_pool` in one jitted step, as Flax's own guides have it."""
    import jax
    import optax
    from flax import nnx

    model = network_of(shape).model
    model.train()
    graph, state = nnx.split((model, nnx.Optimizer(model, optax.adam(1e-3), wrt=nnx.Param)))

    @jax.jit(donate_argnums=0)
    def step(state, images, labels):
        def loss(model):
            scores = model(images / 255)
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
    last = None
    for line in sys.stdin:
        task, shape, batch, seconds, options = json.loads(line)
        if line != last:
            last, shape = line, Shape(*shape)
            examples = random_examples(_MOST_IMAGES, shape)
            epoch, predict = globals()[name](shape, batch, **options)
            run = epoch if task == "train" else lambda images, _, predict=predict: predict(images)
            few = 256 if task == "predict" else 16 * batch if name == "keras" else 2 * batch
            speed(run, examples, few)  # compiles
            count = few
            for share in (0.25, 1):
                count = np.clip(share * seconds * speed(run, examples, count), few, _MOST_IMAGES)
        print(speed(run, examples, count // batch * batch), flush=True)


def speed(run, examples: tuple[np.ndarray, np.ndarray], count: float) -> float:
    began = time.perf_counter()
    run(*(each[: int(count)] for each in examples))
    return count / (time.perf_counter() - began)


if __name__ == "__main__":
    serve(sys.argv[1])
