"""New classes from a few drawings each: the deep letter network, with a new last layer."""

import warnings
from collections.abc import Generator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from cnn_explorable.data.collection import MAX_DRAWINGS
from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.splits import split_rows
from cnn_explorable.errors import InputError
from cnn_explorable.ink.distortion import distort
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import LETTER_FRAMING
from cnn_explorable.ink.glyphs import in_unit_square
from cnn_explorable.ink.raster import rasterise
from cnn_explorable.networks.architectures import pretrained
from cnn_explorable.networks.layers import Dense
from cnn_explorable.networks.network import Network
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.run import Run

Classes = Mapping[str, Sequence[Drawing]]

BASE = "letters-deep"
RECIPE = Recipe(
    learning_rate=3e-4,
    epochs=6,
    schedule="triangle",
    augmentation=1,
    label_smoothing=0.05,
    freeze_statistics=True,  # copies of a few drawings would skew batch norm's idea of the usual
)
_COPIES, _COPIES_FOR_A_DATASET = 64, 256  # a class; the latter may train a network from nothing
_AVERAGED = 10  # of a class's latest drawings
_SURENESS = 4  # about the lead in score that a class's average drawing gets
_STEPS_BETWEEN_REPORTS = 8


@lru_cache(2 * MAX_DRAWINGS)
def image_of(drawing: Drawing) -> np.ndarray:
    return rasterise(drawing, LETTER_FRAMING)


def examples_of(classes: Classes) -> Examples:
    return _examples({name: list(map(image_of, each)) for name, each in classes.items()})


def in_another_hand(drawing: Drawing, rng: np.random.Generator) -> Drawing:
    strokes = in_unit_square(drawing.strokes).strokes
    return Drawing(distort(strokes, rng))


def first_guess(classes: Classes) -> Network:
    """Without training: answers the class whose average last hidden layer is nearest."""
    if len(classes) < 2:
        raise InputError("Draw at least two classes, so that there is something to tell apart.")
    base = pretrained(BASE)
    hidden, last = (stage.name for stage in base.stages[-3:-1])

    def average(drawings: Sequence[Drawing]) -> np.ndarray:
        readings = [base.read(image_of(each), frame=False) for each in drawings[-_AVERAGED:]]
        return np.mean([reading.layers[hidden] for reading in readings], axis=0)

    averages = np.array([average(drawings) for drawings in classes.values()])
    middle = averages.mean(axis=0)
    offsets = averages - middle
    squares = (offsets**2).sum(axis=1)
    scale = _SURENESS / (squares.mean() + 1e-3)
    # Minus half the squared distance to each average, less the part that all classes share.
    head = {"kernel": scale * offsets.T, "bias": -scale * (offsets @ middle + squares / 2)}
    layers = [*base.layers[:-1], Dense(len(classes))]
    return Network(layers, classes, framing=base.framing, weights={**base.weights, last: head})


def train_new_classes(classes: Classes) -> Generator[float, None, Network]:
    """Train all layers of the first guess on distorted copies. Yields the share done."""
    run = Run(first_guess(classes), _copies(classes, _COPIES), RECIPE)
    while not run.finished:
        yield 0.15 + 0.85 * run.step / run.batches.total_steps
        run.advance(_STEPS_BETWEEN_REPORTS)
    if run.snapshot.problem:
        raise InputError(run.snapshot.problem)
    return run.snapshot.network


def dataset_of(classes: Classes) -> Dataset:
    """Split first and distort after, so that no copy of a held-out drawing is trained on."""
    distinct = {
        name: {image_of(each).tobytes(): each for each in own} for name, own in classes.items()
    }
    short = ", ".join(f"“{name}” has {len(own)}" for name, own in distinct.items() if len(own) < 3)
    needs = "A class needs three different drawings: to train on, to validate and to test"
    if len(distinct) < 2 or max(map(len, distinct.values())) < 3:
        raise InputError(f"{needs}. {short or 'There are not two classes yet'}. Draw some more.")
    if short:
        warnings.warn(f"{needs}. {short}, so the scores say little about it.", stacklevel=3)
    named = [(name, drawing) for name, own in distinct.items() for drawing in own.values()]
    examples = examples_of({name: list(own.values()) for name, own in distinct.items()})
    train, validation, test = split_rows(examples.labels)
    dealt: dict[str, list[Drawing]] = {name: [] for name in distinct}
    for name, drawing in (named[row] for row in train):
        dealt[name].append(drawing)
    copies, title = _copies(dealt, _COPIES_FOR_A_DATASET), "Your drawings"
    return Dataset(title, title, "", copies, examples[validation], examples[test])


def _copies(classes: Classes, count: int) -> Examples:
    """The drawings, and distorted copies up to the same number in each class, which take turns."""
    rng, count = np.random.default_rng(0), max(count, *map(len, classes.values()))
    images = {name: list(map(image_of, own)) for name, own in classes.items()}
    for name, own in classes.items():
        copies = (in_another_hand(own[n % len(own)], rng) for n in range(len(own), count))
        images[name] += [rasterise(copy, LETTER_FRAMING) for copy in copies]
    return _examples(images)[np.arange(len(classes) * count).reshape(-1, count).T.ravel()]


def _examples(images: Mapping[str, list[np.ndarray]]) -> Examples:
    if not images:
        raise InputError("There are no drawings yet. Name a class, and add one.")
    labels = np.repeat(np.arange(len(images)), [len(own) for own in images.values()])
    return Examples(np.concatenate(list(images.values())), labels, images, LETTER_FRAMING)
