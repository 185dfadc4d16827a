"""The data sets by name."""

import functools

from cnn_explorable.data.examples import Dataset
from cnn_explorable.data.folders import find_files
from cnn_explorable.data.idx import read_official
from cnn_explorable.data.official import OFFICIAL_SETS
from cnn_explorable.errors import InputError

STARTER_VARIABLE = "CNN_EXPLORABLE_STARTER"

_read_once = functools.lru_cache(maxsize=len(OFFICIAL_SETS))(read_official)


def load_dataset(name: str) -> Dataset:
    official = OFFICIAL_SETS[name]
    files = find_files(official)
    if files is None:
        raise InputError(f"{official.title} is not on disk. Set CNN_EXPLORABLE_DATA.")
    return _read_once(official, files)


def local_dataset(name: str) -> Dataset:
    return load_dataset(name)
