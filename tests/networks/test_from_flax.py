from functools import partial

import numpy as np
import pytest
from flax import nnx
from samples import DIGITS

import cnn_explorable as cx


def flatten(maps):
    return maps.reshape(len(maps), -1)


def test_a_sequential_keeps_its_layers_and_its_answers():
    rngs = nnx.Rngs(0)
    model = nnx.Sequential(
        nnx.Conv(1, 4, (3, 3), rngs=rngs),
        nnx.BatchNorm(4, rngs=rngs),
        nnx.relu,
        partial(nnx.max_pool, window_shape=(2, 2), strides=(2, 2)),
        nnx.Conv(4, 6, (4, 4), strides=2, padding="VALID", use_bias=False, rngs=rngs),
        nnx.tanh,
        lambda maps: nnx.avg_pool(maps, (3, 3), (3, 3)),
        flatten,
        nnx.Dropout(0.3, rngs=rngs),
        nnx.Linear(24, 10, rngs=rngs),
        nnx.softmax,
    )
    images = cx.load_dataset("digits-starter").test.images[:5] / np.float32(255)
    model(images[..., None])  # moves batch norm's statistics
    network = cx.Network(model, DIGITS)
    assert network.layers == (
        *(cx.Conv(4, 3, padding=1), cx.BatchNorm(1e-5), cx.ReLU(), cx.MaxPool(2)),
        *(cx.Conv(6, 4, stride=2), cx.Tanh(), cx.AvgPool(3), cx.Flatten()),
        *(cx.Dropout(0.3), cx.Dense(10)),
    )
    assert not model.layers[8].deterministic
    model.eval()
    np.testing.assert_allclose(network.predict(images), model(images[..., None]), atol=1e-5)


@pytest.mark.parametrize(
    ("step", "name"),
    [
        (lambda: nnx.gelu, "gelu"),
        (lambda: nnx.relu6, "relu6"),
        (lambda: nnx.LayerNorm(1, rngs=nnx.Rngs(0)), "LayerNorm"),
        (lambda: nnx.Conv(1, 2, (3, 3), kernel_dilation=2, rngs=nnx.Rngs(0)), "Conv"),
        (lambda: nnx.Conv(1, 2, (3, 5), rngs=nnx.Rngs(0)), "Conv"),
        (lambda: nnx.Conv(1, 2, (3, 3), padding="CIRCULAR", rngs=nnx.Rngs(0)), "Conv"),
        (lambda: nnx.Linear(784, 10, rngs=nnx.Rngs(0)), "Linear"),
        (lambda: partial(nnx.max_pool, window_shape=(2, 2)), "max_pool"),
    ],
)
def test_anything_else_is_refused_by_name(step, name):
    with pytest.raises(cx.InputError, match=f"Layer 1, {name}, cannot"):
        cx.Network(nnx.Sequential(step(), flatten), DIGITS)
