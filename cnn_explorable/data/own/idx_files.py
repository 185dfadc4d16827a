"""Any set in MNIST's own format: a file of images beside a file of labels."""

import re
from pathlib import Path

import numpy as np

from cnn_explorable.data.idx import read_idx
from cnn_explorable.data.own.raw import SPLIT_NAMES, Raw, listed
from cnn_explorable.data.reading import opened
from cnn_explorable.errors import InputError

_ROLE = re.compile("images?|imgs?|labels?", re.IGNORECASE)
_ENDING = re.compile(r"idx\d?|ubyte|\.gz$", re.IGNORECASE)


def is_idx(path: Path) -> bool:
    with opened(path) as file:
        return file.read(2) == b"\0\0"


def read_idx_pair(images: Path, labels: Path | None = None) -> Raw:
    """Without `labels`, either file may be given, and the other is found beside it by name."""
    if labels is None:
        twins = [path for path in _candidates(images.parent) if _key(path) == _key(images)]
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


def read_idx_folder(folder: Path) -> Raw | None:
    """None if it has no IDX files. Pairs named train, val or test (t10k) stay those splits."""
    files = {_key(path): path for path in reversed(_candidates(folder))}
    if not files:
        return None
    sets = {tuple(word for word in key if word not in SPLIT_NAMES) for key in files}
    pairs = [read_idx_pair(path) for _, path in sorted(files.items())] if len(sets) == 1 else []
    if len({(np.shape(pair.pictures)[1:], pair.labels.shape[1:]) for pair in pairs}) != 1:
        names = listed(sorted(path.name for path in files.values()))
        raise InputError(f"{folder} holds more than one data set. Give one file: {names}.")
    splits = [max((SPLIT_NAMES.get(word, 0) for word in key), default=0) for key in sorted(files)]
    return Raw(
        "-".join(sets.pop()) or folder.name,
        np.concatenate([pair.pictures for pair in pairs]),
        np.concatenate([pair.labels for pair in pairs]),
        np.repeat(splits, [len(pair.labels) for pair in pairs]),
    )


def _candidates(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(p for p in paths if _ROLE.search(p.name) and p.is_file() and is_idx(p))


def _key(path: Path) -> tuple[str, ...]:
    """The words that a pair of files have in common."""
    return tuple(re.findall(r"[^\W_]+", _ROLE.sub(" ", _ENDING.sub(" ", path.name)).lower()))


def _holds_labels(path: Path) -> bool:
    return "label" in path.name.lower()
