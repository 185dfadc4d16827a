"""Finds how a model's images were prepared, by trying each way on labelled ones."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.data.resizing import resized
from cnn_explorable.data.sampling import sample
from cnn_explorable.networks.backend import in_batches, scores_of
from cnn_explorable.networks.cpu_fast import fastest_backend
from cnn_explorable.networks.importing.converter import Converted
from cnn_explorable.networks.importing.scalings import Scaling, usual_scalings

MOST_IMAGES = 500
PROBES_AT_ONCE = 20
_FIRST_IMAGES = 40  # enough to rule out most ways
_MARGIN = 28 / 32  # as where MNIST is padded for LeNet
_LARGEST_LOSS = 12  # of one image, so that a few odd ones do not decide
_SMOOTHING = 0.001  # of the labels. Pixels that are too large would win by mere certainty
_CLEARLY = 2  # standard errors


class Preparation(NamedTuple):
    scaling: Scaling
    transposed: bool
    zoom: float


class Trial(NamedTuple):
    preparation: Preparation
    losses: np.ndarray
    accuracy: float


def best_trial(
    model: Converted,
    examples: Examples,
    classes: Sequence[str],
    scaling: Scaling | None,
    transposed: bool | None,
    may_zoom: bool,
) -> Trial:
    """The commonest way whose loss is not clearly above the least. What is given is kept."""
    few, shape = sample(examples, _FIRST_IMAGES), model.input_shape
    scalings = [scaling] if scaling else usual_scalings(resized(examples, shape).images, shape[2])
    zooms = [1, _MARGIN] if may_zoom else [1]
    turns = [False, True] if transposed is None else [transposed]
    ways = [Preparation(s, t, z) for z, t, s in itertools.product(zooms, turns, scalings)]
    right = right_outputs(examples.classes, classes)
    first = _trials(model, few, right, ways)
    hopeful = [trial.preparation for trial in _near_the_best(first, 2 * _CLEARLY)]
    return _near_the_best(_trials(model, examples, right, hopeful), _CLEARLY)[0]


def right_outputs(labels: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """(labels, classes): which answers count as right. Case counts only if the labels have it."""
    has_case = len({label.casefold() for label in labels}) < len(labels)
    ours, theirs = ([n if has_case else n.casefold() for n in names] for names in (labels, classes))
    return np.equal.outer(np.array(ours), np.array(theirs))


def _trials(
    model: Converted, examples: Examples, right: np.ndarray, ways: list[Preparation]
) -> list[Trial]:
    backend, weights = fastest_backend(model.stages), jax.device_put(model.weights)
    zooms = {way.zoom for way in ways}
    zoomed = {zoom: resized(examples, model.input_shape, zoom).images for zoom in zooms}
    counted, trials = right[examples.labels], []
    for way in ways:
        images = zoomed[way.zoom].swapaxes(1, 2) if way.transposed else zoomed[way.zoom]
        scale, offset = way.scaling.layer.scale, way.scaling.layer.offset
        given = (images * (np.array(scale) / 255) + offset).astype(np.float32)
        scores = np.nan_to_num(
            in_batches(scores_of, backend, weights, given, PROBES_AT_ONCE)
        ).astype(float)
        own = np.logaddexp.reduce(np.where(counted, scores, -np.inf), axis=1)
        total = np.logaddexp.reduce(scores, axis=1)
        losses = np.minimum(total - own, _LARGEST_LOSS) + _SMOOTHING * (total - scores.mean(axis=1))
        accuracy = counted[np.arange(len(scores)), scores.argmax(axis=1)].mean()
        trials.append(Trial(way, losses, float(accuracy)))
    return trials


def _near_the_best(trials: list[Trial], errors: float) -> list[Trial]:
    """Those whose loss lies within so many standard errors of the least."""
    best = min(trials, key=lambda trial: trial.losses.mean())
    gaps = [trial.losses - best.losses for trial in trials]
    near = [gap.mean() <= errors * gap.std() / np.sqrt(len(gap)) for gap in gaps]
    return list(itertools.compress(trials, near))
