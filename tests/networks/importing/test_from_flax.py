from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx
from foreign import assert_same_answers, random_images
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
    images = cx.load_dataset("digits-starter").test.images[:5, ..., None] / np.float32(255)
    model(images)  # moves batch norm's statistics
    network = cx.Network(model, DIGITS)
    assert network.layers == (
        *(cx.Conv(4, 3, padding=1), cx.BatchNorm(1e-5), cx.ReLU(), cx.MaxPool(2)),
        *(cx.Conv(6, 4, stride=2, bias=False), cx.Tanh(), cx.AvgPool(3), cx.Flatten()),
        *(cx.Dropout(0.3), cx.Dense(10)),
    )
    assert not model.layers[8].deterministic
    model.eval()
    assert_same_answers(network, model(images), images, are_scores=False)


class AsInTheTutorial(nnx.Module):
    def __init__(self, rngs):
        self.conv = nnx.Conv(3, 4, (3, 3), strides=2, rngs=rngs)
        self.dropout = nnx.Dropout(0.1, broadcast_dims=(1, 2))
        self.norm = nnx.BatchNorm(4, rngs=rngs)
        self.pool = partial(nnx.avg_pool, window_shape=(2, 2), strides=(2, 2))
        self.matrix = nnx.Param(jax.random.normal(rngs(), (256, 5)))

    def __call__(self, x, rngs=None):
        x = self.pool(nnx.gelu(self.norm(self.dropout(self.conv(2 * x - 1), rngs=rngs))))
        return nnx.log_softmax(x.transpose(0, 3, 1, 2).reshape(x.shape[0], -1) @ self.matrix[...])


def test_a_module_with_its_own_call_is_traced_and_its_shape_found():
    model, images = AsInTheTutorial(nnx.Rngs(0)), random_images((32, 32, 3))
    network = cx.Network(model, "abcde", scaling="0..1")
    assert network.layers == (
        *(cx.Rescale(2, -1), cx.Conv(4, 3, 2, (0, 1)), cx.ChannelDropout(0.1), cx.BatchNorm(1e-5)),
        *(cx.GELU(approximate=True), cx.AvgPool(2), cx.Flatten(), cx.Dense(5, bias=False)),
    )
    model.eval()
    assert_same_answers(network, model(images), images)


def test_a_mean_over_the_maps_and_added_zeros():
    conv = nnx.Conv(1, 10, (3, 3), padding="VALID", rngs=nnx.Rngs(0))
    pad = partial(jnp.pad, pad_width=[(0, 0), (2, 2), (2, 2), (0, 0)])
    model = nnx.Sequential(pad, conv, nnx.leaky_relu, lambda maps: maps.mean(axis=(1, 2)))
    layers = cx.Conv(10, 3, padding=2), cx.LeakyReLU(), cx.GlobalAvgPool(), cx.Flatten()
    assert cx.Network(model, DIGITS).layers == layers


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (lambda _: jnp.sin, "sin cannot"),
        (lambda rngs: nnx.LayerNorm(1, rngs=rngs), r"layers.0 \(LayerNorm\) cannot"),
        (lambda rngs: nnx.Conv(1, 1, (3, 3), kernel_dilation=2, rngs=rngs), r"Conv\).*dilated"),
        (lambda rngs: nnx.Conv(1, 1, (3, 5), rngs=rngs), r"Conv\).*size is not the same"),
        (lambda rngs: nnx.Conv(1, 1, (3, 3), padding="CIRCULAR", rngs=rngs), r"Conv\) cannot"),
        (lambda _: lambda x: x + nnx.max_pool(x, (3, 3), padding="SAME"), "add .*branches"),
        (lambda rngs: nnx.BatchNorm(28, axis=1, rngs=rngs), r"BatchNorm\).*do not fit"),
    ],
)
def test_anything_else_is_refused_by_name(step, words):
    rngs = nnx.Rngs(0)
    with pytest.raises(cx.InputError, match=words):
        cx.Network(nnx.Sequential(step(rngs), flatten, nnx.Linear(784, 10, rngs=rngs)), DIGITS)


@pytest.mark.parametrize("last", [nnx.softmax, nnx.log_softmax, "softmax", cx.Softmax])
def test_softmax_may_end_a_list_of_layers(last):
    assert cx.Network([cx.Flatten(), cx.Dense(10), last], DIGITS).layers[-1] == cx.Dense(10)


def test_the_softmax_widget_is_no_layer():
    with pytest.raises(cx.InputError, match="is the widget"):
        cx.Network([cx.Flatten(), cx.Dense(10), cx.Softmax(cx.pretrained("digits"))], DIGITS)
