"""Correcting a network on a few drawings, while it rehearses what it already knows."""

from collections.abc import Iterator

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.data.sampling import sample_rows
from cnn_explorable.errors import InputError
from cnn_explorable.networks.network import Network
from cnn_explorable.training.recipes import Recipe
from cnn_explorable.training.run import Run

SURE = 0.9  # a lesson ends once every drawing gets this share: going on would only cost more
MOST_STEPS = 400
RECIPE = Recipe(
    learning_rate=3e-5,  # a gentle rate costs least; it rises only for a stubborn network
    rate_changes=((200, 1e-4), (280, 3e-4), (340, 1e-3)),
    epochs=MOST_STEPS,
    steps=MOST_STEPS,
    augmentation=0.3,
    freeze_statistics=True,  # copies of one drawing would skew batch norm's idea of the usual
)
_REHEARSED, _COPIES = 6200, 200  # about one drawing a batch
_STEPS_BETWEEN_CHECKS = 4


def mixed(drawings: Examples, rehearsal: Examples | None) -> Examples:
    """Copies of the drawings, among a sample of `rehearsal`."""
    copies = drawings[np.arange(max(_COPIES, len(drawings))) % len(drawings)]
    if rehearsal is None:
        return copies
    rows = np.resize(sample_rows(rehearsal.labels, _REHEARSED), _REHEARSED)
    mixture = rehearsal[rows].followed_by(copies)
    mixture.framing = None  # the network keeps its own, by which the drawings were framed
    return mixture


def fine_tune(
    network: Network, drawings: Examples, rehearsal: Examples | None
) -> Iterator[tuple[Network, int]]:
    """Ever better copies of `network`, each with the number of steps behind it."""
    run = Run(network, mixed(drawings, rehearsal), RECIPE)
    while not run.finished:
        run.advance(_STEPS_BETWEEN_CHECKS)
        taught = run.snapshot.network
        if run.snapshot.problem:
            raise InputError(run.snapshot.problem)
        yield taught, run.step
        readings = (taught.read(image / 255, frame=False) for image in drawings.images)
        pairs = zip(readings, drawings.labels, strict=True)
        if all(reading.probabilities[label] >= SURE for reading, label in pairs):
            return
