"""What each kind of layer is called, and what it does, in a learner's words."""

from typing import NamedTuple

from cnn_explorable.explain.cells import reads_colours
from cnn_explorable.ink.input_shape import CHANNEL_NAMES
from cnn_explorable.networks.layers import (
    Activation,
    AvgPool,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Flatten,
    MaxPool,
    Pool,
    ReLU,
    Sigmoid,
    Tanh,
)
from cnn_explorable.networks.layers.activations import ELU, GELU, SELU, LeakyReLU, ReLU6, SiLU
from cnn_explorable.networks.layers.scaling import ChannelDropout, Rescale
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import Stage


class Words(NamedTuple):
    """`note` goes beside the title of the layer, and `rule` beside the arithmetic of a cell."""

    title: str
    note: str
    rule: str


_ACTIVATIONS = {
    ReLU: Words("ReLU", "negatives become 0", "A positive value passes; the rest are 0."),
    ReLU6: Words("ReLU6", "held within 0 to 6", "Negatives become 0, and nothing passes 6."),
    LeakyReLU: Words(
        "Leaky ReLU", "shrunk if negative", "A positive value passes; the rest shrink."
    ),
    Sigmoid: Words("Sigmoid", "squeezed into 0 to 1", "Any value ends between 0 and 1."),
    Tanh: Words("Tanh", "squeezed into −1 to 1", "Any value ends between −1 and 1."),
    ELU: Words("ELU", "kept above −1", "A positive value passes; the rest bend towards −1."),
    SELU: Words("SELU", "kept above −1.76", "Positives grow by 5%; the rest bend towards −1.76."),
    GELU: Words("GELU", "faded out if negative", "A large value passes; negatives fade to 0."),
    SiLU: Words("SiLU", "times its own sigmoid", "A large value passes; negatives fade to 0."),
}


def pixel_word(network: Network, channel: int) -> str:
    """What a pixel's value is an amount of."""
    if network.input_shape[2] == 3:
        return CHANNEL_NAMES[channel]
    return "light" if network.reads_photographs else "ink"


def words_for(stage: Stage) -> Words:
    side, count = stage.shape[0], stage.shape[-1]
    maps = f"{count:,} values" if len(stage.shape) == 1 else f"{count} maps of {side} × {side}"
    match stage.layer:
        case Conv(size=size):
            depth = f" × {stage.input_shape[-1]}" if stage.input_shape[-1] > 1 else ""
            note = f"{count} filters of {size} × {size}{depth}, each above its {side} × {side} map"
            each = "colour" if reads_colours(stage) else "map"
            rule = f"Each {each}’s patch times its weights adds a part." if depth else ""
            rule = rule or "Multiply the patch by the weights, and add it up."
            return Words("Convolution", note, rule)
        case Pool(size=size) if size == stage.input_shape[0] and side == 1:
            kept = "largest value" if isinstance(stage.layer, MaxPool) else "average"
            return Words(
                "Global pooling", f"each map’s {kept}: {maps}", f"The map’s {kept} goes on."
            )
        case MaxPool(size=size):
            note = f"the largest of each {size} × {size} block: {maps}"
            return Words("Max pooling", note, "Only the block’s largest value goes on.")
        case AvgPool(size=size):
            note = f"the average of each {size} × {size} block: {maps}"
            return Words("Average pooling", note, "The block’s average goes on.")
        case Activation():
            return _ACTIVATIONS[type(stage.layer)]
        case Rescale():
            return Words(
                "Rescale", "into the range that it trained on", "The same sum for every pixel."
            )
        case Flatten():
            return Words("Flatten", f"a list of {maps}", "The same value, now in one long list.")
        case BatchNorm():
            return Words("Batch norm", "against the usual", "How unusual is this value here?")
        case Dropout():
            return Words("Dropout", "only in training", "Outside training, nothing is dropped.")
        case Dense():
            return Words("Dense", f"{count:,} neurons", "Weigh every input, and add them up.")
    return Words("Softmax", f"{count} shares that sum to 100%", "Scores become shares of 100%.")


def sentence_for_input(network: Network) -> str:
    side, _, channels = network.input_shape
    start = (
        f"The {'photo' if network.reads_photographs else 'drawing'} becomes {side} × {side} numbers"
    )
    if channels == 3:
        return f"{start} for each of red, green and blue, from 0 to 1."
    black, white = ("black", "white") if network.reads_photographs else ("paper", "ink")
    return f"{start}: 0 for {black}, and 1 for {white}."


def sentence_for(stage: Stage) -> str:
    """What the whole layer does, for a walk through the network."""
    count, before = stage.shape[-1], stage.input_shape[-1]
    match stage.layer:
        case Conv():
            over = "the image" if before == 1 else f"all {before} maps at once"
            over = "red, green and blue at once" if reads_colours(stage) else over
            return f"Convolution slides each filter over {over}, and maps where its pattern is."
        case Pool(size=size):
            kept = "largest value" if isinstance(stage.layer, MaxPool) else "average"
            return f"Pooling keeps each {size} × {size} block’s {kept}, so the maps shrink."
        case ReLU():
            return "ReLU turns every negative value to 0, so only what was found goes on."
        case Activation():
            title, note, _ = words_for(stage)
            return f"{title} bends the values: each is {note}."
        case Rescale():
            return "Rescaling puts the pixels in the range that the network was trained on."
        case Flatten():
            return f"Flatten lays the maps out as one list of {count:,} values, and changes none."
        case BatchNorm():
            return "Batch norm measures each value against its mean and spread in training."
        case Dropout():
            what = "maps" if isinstance(stage.layer, ChannelDropout) else "values"
            return f"Dropout silences random {what} in training; now it lets them all through."
        case Dense():
            return f"In a dense layer, each neuron weighs all {before:,} values and adds them up."
    return f"Softmax turns the {count} scores into probabilities, and the largest is the answer."
