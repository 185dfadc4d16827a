"""The data sets by name, or by where they lie."""

import os
import warnings
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from cnn_explorable.data.examples import Dataset, checked_classes
from cnn_explorable.data.folders import find_files
from cnn_explorable.data.official import OFFICIAL_SETS, OfficialSet
from cnn_explorable.data.official_files import read_official
from cnn_explorable.data.resizing import in_shape
from cnn_explorable.data.starters import STARTERS, read_starter
from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import USUAL_SHAPE, checked_input_shape

STARTER_VARIABLE = "CNN_EXPLORABLE_STARTER"

# Every widget in a notebook shares one read-only copy of a set.
_loaded: dict[tuple[OfficialSet, str], Dataset] = {}


def load_dataset(
    name: Any,
    labels: Any = None,
    *,
    classes: Iterable[str] | None = None,
    framing: Framing | str | None = None,
    shape: tuple[int, ...] | None = None,
    transpose: bool | None = None,
    skip_unreadable: bool = False,
    seed: int = 0,
) -> Dataset:
    """A built-in data set, or your own.

    "digits" and "letters" are MNIST and EMNIST Letters, which are downloaded unless they are on
    disk; "digits-starter" and "letters-starter" are in the package. Your own is a folder or a zip
    of images, a CSV, Parquet, NumPy or IDX file, the name of a tensorflow-datasets set, or images
    in place of `name`, with their `labels`.

    `classes` names and orders the labels. `framing` is "writing", "shapes", "scenes" or a
    network's; it and `transpose` are judged from the images unless given. `seed` deals the splits.
    `shape` is that of each image: by default (28, 28, 1), but photographs keep colour and size.
    """
    wanted = None if shape is None else checked_input_shape(shape, "shape")
    if isinstance(name, str) and (name in OFFICIAL_SETS or name in STARTERS):
        if seed or any(option is not None for option in (labels, classes, framing, transpose)):
            raise InputError(f"{name!r} takes no option but shape. A folder is './{name}'.")
        return in_shape(_built_in(name), wanted or USUAL_SHAPE)
    from cnn_explorable.data.own.assembly import assemble  # slow to import
    from cnn_explorable.data.own.sources import read_source

    classes = None if classes is None else checked_classes(classes)
    with ExitStack() as archives:
        raw = read_source(name, labels, classes, archives)
        return assemble(raw, classes, framing, wanted, transpose, skip_unreadable, seed)


def _built_in(name: str) -> Dataset:
    if name in STARTERS:
        return read_starter(STARTERS[name])
    official = OFFICIAL_SETS[name]
    if find_files(official) is None:
        from cnn_explorable.data.download import download  # slow to import, seldom needed

        download(official)
    data = _from_disk(official)
    assert data is not None  # a download leaves all of the files, or raises
    return data


def local_dataset(name: str) -> Dataset:
    """The full "digits" or "letters" if it is on disk, else its starter set. Never downloads."""
    _check_name(name)
    starter = STARTERS.get(name) or STARTERS[f"{name}-starter"]
    if name in OFFICIAL_SETS and os.environ.get(STARTER_VARIABLE, "") in ("", "0"):
        try:
            return _from_disk(OFFICIAL_SETS[name]) or read_starter(starter)
        except (InputError, OSError) as error:  # a class's broken folder should not stop a lesson
            warnings.warn(f"Using {starter.name!r} instead of {name!r}: {error}", stacklevel=2)
    return read_starter(starter)


def _check_name(name: str) -> None:
    names = [*OFFICIAL_SETS, *STARTERS]
    if name not in names:
        raise InputError(f"{name!r} is not built in. Choose one of {names}, or use load_dataset.")


def _from_disk(official: OfficialSet) -> Dataset | None:
    files = find_files(official)
    if files is None:
        return None
    key = (official, str(files[0]))
    if key not in _loaded:
        _loaded[key] = read_official(official, files)
    return _loaded[key]
