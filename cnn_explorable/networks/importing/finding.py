"""What no model says of itself: its scaling, which way up its images lay, and its classes."""

import string
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.data.examples import Dataset, Examples, checked_classes
from cnn_explorable.data.official import MERGED_CLASSES
from cnn_explorable.data.resizing import resized
from cnn_explorable.data.sampling import sample
from cnn_explorable.data.starters import STARTERS, read_starter
from cnn_explorable.errors import InputError, listed
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import InputShape
from cnn_explorable.ink.shrinking import usual_framing
from cnn_explorable.networks.importing.converter import Converted, convert
from cnn_explorable.networks.importing.description import Description
from cnn_explorable.networks.importing.scalings import CHOICES, checked_scaling
from cnn_explorable.networks.importing.trials import (
    MOST_IMAGES,
    Preparation,
    best_trial,
    right_outputs,
)
from cnn_explorable.networks.layers import Layer, Rescale
from cnn_explorable.networks.stages import Weights

_DIGITS, _CAPITALS, _SMALL = string.digits, string.ascii_uppercase, string.ascii_lowercase
# By the number of outputs. EMNIST's letters count from 1, and a space is an output without a class.
_USUAL_CLASSES = {
    len(names): names
    for names in (
        *(_DIGITS, _CAPITALS, f" {_CAPITALS}", f" {_CAPITALS:36}", _DIGITS + _CAPITALS),
        *(MERGED_CLASSES, _CAPITALS + _SMALL, _DIGITS + _CAPITALS + _SMALL),
    )
}
# How far from guessing to all right a model must get. A starter set may be none of its business.
_ON_A_STARTER, _ON_GIVEN_DATA = 0.35, 0.15


class Known(NamedTuple):
    """What the user has said. None is for what is to be worked out."""

    classes: Any = None
    scaling: Any = None
    transpose: bool | None = None
    data: Any = None
    framing: Framing | None = None


class Imported(NamedTuple):
    """The arguments of a Network."""

    layers: list[Layer]
    classes: tuple[str, ...]
    input_shape: InputShape
    framing: Framing
    weights: Weights
    finding: str


class ScalingUnknown(InputError):
    """The model is sound, but nothing shows how its pixels were scaled."""


def imported(model: Description, known: Known, name: str, usual: str | None = None) -> Imported:
    """`usual` is the scaling to take if none is given and none is found. Without it, this asks."""
    plain = convert(model)
    shape, count = plain.input_shape, plain.stages[-1].shape[0]
    stated = None if known.scaling is None else checked_scaling(known.scaling, shape[2])
    classes = _likely_classes(known, count, name)
    examples, title = _labelled_images(known.data, classes)
    way, evidence = None, f"No starter set has its {count} classes"
    if examples:
        is_writing = type(examples.framing) is Framing
        may_zoom = is_writing and (known.data is None or examples.input_shape != shape)
        trial = best_trial(plain, examples, classes, stated, known.transpose, may_zoom)
        needed = _ON_A_STARTER if known.data is None else _ON_GIVEN_DATA
        way = trial.preparation if _beats_guessing(trial.accuracy, examples, needed) else None
        score = f"{trial.accuracy:.1%} of {len(examples):,} images of {title}"
        evidence = f"It reads {score}" if way else f"At best it reads {score}"
    if way and examples:
        framing = resized(examples[:1], shape, way.zoom).framing
        source = "as stated" if stated else "as found"
    else:
        usual = usual or _from_own_rescaling(plain)
        if not (stated or usual):
            raise ScalingUnknown(
                f"How were the pixels scaled when {name} was trained? It does not say, and a wrong "
                f"guess would spoil its answers. {evidence}. Give scaling= as {CHOICES}; or give "
                "labelled images as data=, to have it worked out."
            )
        way = Preparation(stated or checked_scaling(usual, shape[2]), bool(known.transpose), 1)
        framing = examples.framing if examples and known.data is not None else None
        source = "as stated" if stated else "assumed"
        if known.data is None:
            evidence = ""
            classes = classes if known.classes is not None else _named(" " * count)
    final = convert(model, way.scaling.layer, way.transposed)
    finding = _in_words(name, final, way, source, evidence)
    framing = known.framing or framing or usual_framing(shape)
    return Imported(final.layers, classes, shape, framing, final.weights, finding)


def _beats_guessing(accuracy: float, examples: Examples, needed: float) -> bool:
    guessing = np.bincount(examples.labels).max() / len(examples)
    luck = 3 * np.sqrt(guessing / len(examples))
    return bool(accuracy > guessing + min(max(needed, luck), 0.9) * (1 - guessing))


def _likely_classes(known: Known, count: int, name: str) -> tuple[str, ...]:
    if not isinstance(known.data, Dataset | Examples | None):
        raise InputError(f"data must be a data set or Examples, not {type(known.data).__name__}.")
    if known.classes is not None:
        if len(classes := checked_classes(known.classes)) != count:
            raise InputError(f"{name} gives {count} scores, but classes has {len(classes)} names.")
        return classes
    if known.data is not None and len(known.data.classes) == count:
        return known.data.classes
    return _named(_USUAL_CLASSES.get(count, " " * count))


def _named(characters: str) -> tuple[str, ...]:
    return tuple(name.strip() or f"class {place}" for place, name in enumerate(characters))


def _labelled_images(data: Any, classes: tuple[str, ...]) -> tuple[Examples | None, str]:
    """A sample of those that are of the `classes`: from `data`, or else from the starter sets."""
    sets = [data] if data is not None else [read_starter(each) for each in STARTERS.values()]
    found = []
    for each in sets:
        examples = (each.validation or each.train) if isinstance(each, Dataset) else each
        known = right_outputs(examples.classes, classes).sum(axis=1) > 0
        if known.sum() > 1:
            found.append((examples[known[examples.labels]], getattr(each, "title", "your data")))
    if data is not None and not (found and found[0][0]):
        raise InputError(
            f"The data's classes ({listed(data.classes)}) are not the model's {len(classes)}. "
            "Name its outputs, in order, as classes=."
        )
    if len(found) < 2:
        return (sample(found[0][0], MOST_IMAGES), found[0][1]) if found else (None, "")
    (digits, one), (letters, other) = ((sample(e, MOST_IMAGES // 2), t) for e, t in found)
    images = np.concatenate([digits.images, letters.images])
    labels = np.concatenate([digits.labels, letters.labels + len(digits.classes)])
    both = Examples(images, labels, digits.classes + letters.classes, letters.framing)
    return both, f"{one} and {other}"


def _from_own_rescaling(model: Converted) -> str | None:
    """A model that begins by dividing by 50 or more takes bytes."""
    first = model.layers[0]
    return "0..255" if isinstance(first, Rescale) and np.abs(first.scale).max() < 0.02 else None


def _in_words(name: str, model: Converted, way: Preparation, source: str, evidence: str) -> str:
    sentences = [f"From {name}. Pixels: {way.scaling.words}, {source}"]
    if way.transposed:
        sentences.append("It learned transposed images, so its weights were turned to read upright")
    if way.zoom != 1:
        sentences.append("Its characters have a wider margin")
    if "sigmoid" in model.endings:
        sentences.append("Softmax takes the place of its last sigmoid")
    return " ".join(f"{sentence}." for sentence in [*sentences, evidence] if sentence)
