from .data.catalogue import load_dataset, local_dataset
from .data.examples import Dataset, Examples
from .errors import InputError
from .explain.cells import Cell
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
from .training.history import reference_history
from .training.recipes import Recipe, recipe
from .training.train import train
from .widgets.builder import Builder
from .widgets.explorer import Explorer
from .widgets.trainer import Trainer

__all__ = [
    "AvgPool",
    "BatchNorm",
    "Builder",
    "Cell",
    "Conv",
    "Dataset",
    "Dense",
    "Drawing",
    "Dropout",
    "Examples",
    "Explorer",
    "Flatten",
    "Framing",
    "InputError",
    "MaxPool",
    "Network",
    "ReLU",
    "Recipe",
    "Sigmoid",
    "Tanh",
    "Trainer",
    "deep_letter_network",
    "digit_network",
    "letter_network",
    "load_dataset",
    "load_network",
    "local_dataset",
    "pretrained",
    "recipe",
    "reference_history",
    "train",
]
