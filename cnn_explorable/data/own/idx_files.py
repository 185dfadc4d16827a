"""Any set in MNIST's own format: a file of images beside a file of labels."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from cnn_explorable.data.idx import read_idx
from cnn_explorable.data.own.listing import Files
from cnn_explorable.data.own.raw import Raw, combined, split_named
from cnn_explorable.data.reading import Location, opened
from cnn_explorable.errors import InputError, listed

_ROLE = re.compile("images?|imgs?|labels?", re.IGNORECASE)
_ENDING = re.compile(r"idx\d?|ubyte|\.gz$", re.IGNORECASE)


def is_idx(path: Location) -> bool:
    with opened(path) as file:
        return file.read(2) == b"\0\0"


def read_idx_pair(images: Any, labels: Any = None) -> Raw:
    """Without `labels`, either file may be given, and the other is found beside it by name."""
    if labels is None:
        twins = [
            path for path in _candidates(images.parent.iterdir()) if _key(path) == _key(images)
        ]
        others = [path for path in twins if _holds_labels(path) != _holds_labels(images)]
        if not others:
            raise InputError(
                f"{images.name} needs both an images file and a labels file, and the other is not "
                "beside it under a like name. Give both: cx.load_dataset(images, labels)."
            )
        images, labels = sorted([images, others[0]], key=_holds_labels)
    pixels, numbers = read_idx(images), read_idx(labels)
    if pixels.ndim == 1 or len(pixels) != len(numbers):
        raise InputError(
            f"{images.name} holds {pixels.shape} and {labels.name} holds {numbers.shape}. "
            "Give a file of images, and then the file with a label for each."
        )
    return Raw("-".join(_key(images)) or images.name, pixels, numbers)


def read_idx_folder(name: str, found: Files) -> Raw | None:
    """None if it has no IDX files. Pairs named train, val or test (t10k) stay those splits."""
    files = {_key(path): path for path in reversed(_candidates(found.values()))}
    if not files:
        return None
    sets = {tuple(word for word in key if split_named(word) is None) for key in files}
    pairs = [read_idx_pair(files[key]) for key in sorted(files)] if len(sets) == 1 else []
    if len({(np.shape(pair.pictures)[1:], pair.labels.shape[1:]) for pair in pairs}) != 1:
        names = listed(sorted(path.name for path in files.values()))
        raise InputError(f"{name} holds more than one data set. Give one file: {names}.")
    splits = [split_named(" ".join(key)) for key in sorted(files)]
    return combined("-".join(sets.pop()) or name, pairs, splits)


def _candidates(paths: Iterable[Any]) -> list[Location]:
    named = (path for path in paths if _ROLE.search(path.name) and not path.name.startswith("."))
    return sorted((path for path in named if path.is_file() and is_idx(path)), key=str)


def _key(path: Location) -> tuple[str, ...]:
    """The words that a pair of files have in common."""
    return tuple(re.findall(r"[^\W_]+", _ROLE.sub(" ", _ENDING.sub(" ", path.name)).lower()))


def _holds_labels(path: Location) -> bool:
    return "label" in path.name.lower()
