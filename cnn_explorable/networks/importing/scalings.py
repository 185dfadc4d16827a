"""The ways in which pixels of 0..1 are scaled for a model."""

import re
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.networks.layers import Rescale

CHOICES = '"0..1", "0..255", "-1..1", or (mean, deviation) as in (0.1307, 0.3081)'
_MNIST, _IMAGENET = (0.1307, 0.3081), ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
_NUMBER = r"\s*(-?\d+(?:\.\d+)?)\s*"


class Scaling(NamedTuple):
    words: str
    layer: Rescale


def checked_scaling(scaling: Any, channels: int) -> Scaling:
    """From "paper..ink", which is "black..white" in a photograph; or from (mean, deviation)."""
    try:
        if isinstance(scaling, str):
            ends = re.fullmatch(f"{_NUMBER}\\.\\.{_NUMBER}", scaling.replace("−", "-"))
            low, high = map(float, ends.groups() if ends else ())
            words, scale, offset = f"{low:g}..{high:g}", np.array(high - low), np.array(low)
        else:
            mean, deviation = (np.array(each, float, ndmin=1) for each in scaling)
            with np.errstate(all="raise"):
                scale, offset = 1 / np.where(deviation > 0, deviation, 0), -mean / deviation
            words = f"mean {_listed(mean)}, deviation {_listed(deviation)}"
        layer = Rescale(tuple(scale.flat), tuple(offset.flat))
        layer.output_shape((channels,))
        if not scale.all():
            raise ValueError
    except (ArithmeticError, TypeError, ValueError):
        raise InputError(f"scaling cannot be {scaling!r}. Give {CHOICES}.") from None
    return Scaling(words, layer)


def usual_scalings(images: np.ndarray, channels: int) -> list[Scaling]:
    """The commonest first. `images` are bytes, like those that the model was trained on."""
    pixels = images.reshape(-1, channels) / 255
    own = pixels.mean(axis=0).round(3), pixels.std(axis=0).round(3).clip(0.01)
    famous = _MNIST if channels == 1 else _IMAGENET
    usual = ["0..1", "0..255", "-1..1", famous, own, "1..0", "255..0"]
    return [checked_scaling(each, channels) for each in usual]


def _listed(numbers: np.ndarray) -> str:
    return " ".join(f"{number:g}" for number in numbers)
