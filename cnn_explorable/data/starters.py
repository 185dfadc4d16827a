"""The small sets that ship in the package, so that everything works offline."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cnn_explorable.data.examples import Dataset
from cnn_explorable.data.official import DIGITS, LETTERS, OfficialSet
from cnn_explorable.data.official_files import frozen_examples

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Starter:
    """It has the classes and the framing of the official set that it stands in for."""

    official: OfficialSet
    title: str
    credit: str

    @property
    def name(self) -> str:
        return f"{self.official.name}-starter"

    @property
    def path(self) -> Path:
        return Path(__file__).with_name("starter_sets") / f"{self.name}.npz"


STARTERS = {
    starter.name: starter
    for starter in (
        Starter(DIGITS, "MNIST sample", DIGITS.credit),
        Starter(LETTERS, "Synthetic letters", "All synthetic: a program drew them, not people."),
    )
}


@functools.cache
def read_starter(starter: Starter) -> Dataset:
    with np.load(starter.path) as arrays:
        splits = [
            frozen_examples(starter.official, arrays[f"{split}_images"], arrays[f"{split}_labels"])
            for split in SPLITS
        ]
    return Dataset(starter.name, starter.title, starter.credit, *splits)
