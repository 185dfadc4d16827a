from .data.catalogue import load_dataset, local_dataset
from .data.examples import Dataset, Examples
from .errors import InputError
from .ink.drawing import Drawing
from .ink.framing import Framing
from .networks.architectures import deep_letter_network, digit_network, letter_network, pretrained
from .networks.layers import (
    AvgPool,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Flatten,
    MaxPool,
    ReLU,
    Sigmoid,
    Tanh,
)
from .networks.network import Network, load_network
from .training.recipes import Recipe, recipe
from .training.train import train
from .widgets.explorer import Explorer
