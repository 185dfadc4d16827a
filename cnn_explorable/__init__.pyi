from .data.catalogue import load_dataset, local_dataset
from .data.examples import Dataset, Examples
from .data.splits import split
from .errors import InputError
from .explain.cells import Cell
from .ink.drawing import Drawing
from .ink.framing import Framing
from .ink.lines.samples import sample_receipt, write_lines
from .networks.architectures import deep_letter_network, digit_network, letter_network, pretrained
from .networks.layers import (
    ELU,
    GELU,
    SELU,
    AvgPool,
    BatchNorm,
    ChannelDropout,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalAvgPool,
    GlobalMaxPool,
    LeakyReLU,
    MaxPool,
    ReLU,
    ReLU6,
    Rescale,
    Sigmoid,
    SiLU,
    Tanh,
)
from .networks.network import Network, load_network
from .pictures.charts.chart import chart
from .pictures.saving import save_png
from .pictures.show import show
from .training.history import reference_history
from .training.recipes import Recipe, recipe
from .training.train import train
from .widgets.adversary.widget import Adversary
from .widgets.backprop.widget import Backprop
from .widgets.builder import Builder
from .widgets.collector.widget import Collector
from .widgets.convolution.widget import Convolution
from .widgets.dense_layers.widget import DenseLayers
from .widgets.embedding.widget import Embedding
from .widgets.explorer import Explorer
from .widgets.feature_maps.widget import FeatureMaps
from .widgets.filter_gallery.widget import FilterGallery
from .widgets.line_reader.widget import LineReader
from .widgets.mistakes.widget import Mistakes
from .widgets.pad import Pad
from .widgets.pixel_grid.widget import PixelGrid
from .widgets.pooling_comparison.widget import PoolingComparison
from .widgets.saliency.widget import Saliency
from .widgets.softmax.widget import Softmax
from .widgets.teach.widget import Teach
from .widgets.trainer.widget import Trainer

__all__ = [
    "ELU",
    "GELU",
    "SELU",
    "Adversary",
    "AvgPool",
    "Backprop",
    "BatchNorm",
    "Builder",
    "Cell",
    "ChannelDropout",
    "Collector",
    "Conv",
    "Convolution",
    "Dataset",
    "Dense",
    "DenseLayers",
    "Drawing",
    "Dropout",
    "Embedding",
    "Examples",
    "Explorer",
    "FeatureMaps",
    "FilterGallery",
    "Flatten",
    "Framing",
    "GlobalAvgPool",
    "GlobalMaxPool",
    "InputError",
    "LeakyReLU",
    "LineReader",
    "MaxPool",
    "Mistakes",
    "Network",
    "Pad",
    "PixelGrid",
    "PoolingComparison",
    "ReLU",
    "ReLU6",
    "Recipe",
    "Rescale",
    "Saliency",
    "SiLU",
    "Sigmoid",
    "Softmax",
    "Tanh",
    "Teach",
    "Trainer",
    "chart",
    "deep_letter_network",
    "digit_network",
    "letter_network",
    "load_dataset",
    "load_network",
    "local_dataset",
    "pretrained",
    "recipe",
    "reference_history",
    "sample_receipt",
    "save_png",
    "show",
    "split",
    "train",
    "write_lines",
]
