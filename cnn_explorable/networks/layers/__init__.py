"""The layers that a network is listed in."""

from cnn_explorable.networks.layers.activations import (
    ELU,
    GELU,
    SELU,
    Activation,
    LeakyReLU,
    ReLU,
    ReLU6,
    Sigmoid,
    SiLU,
    Tanh,
)
from cnn_explorable.networks.layers.base import Arrays, Layer, Shape
from cnn_explorable.networks.layers.dense import Dense, Flatten, SoftmaxLayer
from cnn_explorable.networks.layers.scaling import BatchNorm, ChannelDropout, Dropout, Rescale
from cnn_explorable.networks.layers.windows import (
    AvgPool,
    Conv,
    GlobalAvgPool,
    GlobalMaxPool,
    MaxPool,
    Pool,
    Window,
)

LAYER_TYPES: dict[str, type[Layer]] = {
    kind.__name__: kind
    for kind in (
        *(Conv, MaxPool, AvgPool, GlobalMaxPool, GlobalAvgPool),
        *(ReLU, LeakyReLU, ReLU6, Sigmoid, Tanh, ELU, SELU, GELU, SiLU),
        *(Flatten, BatchNorm, Dropout, ChannelDropout, Rescale, Dense),
    )
}
