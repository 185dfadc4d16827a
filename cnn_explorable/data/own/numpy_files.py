"""NumPy files: images with their labels, as Keras saves them; or one file for each class."""

import math
import re
from dataclasses import replace

import numpy as np

from cnn_explorable.data.examples import check_size
from cnn_explorable.data.own.labels import without_common_start
from cnn_explorable.data.own.listing import Files
from cnn_explorable.data.own.raw import Raw, combined, split_named
from cnn_explorable.data.reading import Location, head_of, opened, size_of
from cnn_explorable.errors import InputError, listed
from cnn_explorable.file_kinds import refuse_if_known

_MAX_BYTES = 4_000_000_000


def read_array(file: Location) -> np.ndarray:
    """Its header is checked first, and no pickle is opened."""
    with opened(file) as stream:
        try:
            version = np.lib.format.read_magic(stream)
            header = (
                np.lib.format.read_array_header_1_0
                if version == (1, 0)
                else np.lib.format.read_array_header_2_0
            )
            shape, _, dtype = header(stream)
            if dtype.hasobject:
                raise InputError(
                    f"{file.name} holds pickled objects, which can run code. Save plain arrays."
                )
            size = math.prod(shape)
            check_size(file.name, max(shape[:1], default=0), max(size, size * dtype.itemsize // 4))
            stream.seek(0)
            return np.lib.format.read_array(stream)
        except InputError:
            raise
        except Exception as error:  # a damaged header is parsed as Python text
            refuse_if_known(
                file.name, head_of(file).removeprefix(b"\x93NUMPY") or b"-", "Give a .npy file."
            )
            raise InputError(f"{file.name} is cut short or corrupt. Copy it again.") from error


def read_arrays(title: str, files: Files) -> Raw:
    if sum(map(size_of, files.values())) > _MAX_BYTES:
        raise InputError(
            f"{title} is over the limit of {_MAX_BYTES // 10**9} GB. Give a part of it."
        )
    arrays = {"/".join(parts)[: -len(".npy")]: read_array(file) for parts, file in files.items()}
    images = {name: array for name, array in arrays.items() if _holds_images(array)}
    others = {name: array for name, array in arrays.items() if name not in images and array.ndim}
    if not any(len(each) == len(own) for each in others.values() for own in images.values()):
        return _one_for_each_class(title, images)
    parts, splits = [], []
    for name, own in images.items():
        fitting = [
            key
            for key, labels in others.items()
            if len(labels) == len(own) and split_named(key) == split_named(name)
        ]
        called = [key for key in fitting if re.search(r"label|target|(\b|_)y(\b|_)", key.lower())]
        if len(called or fitting) > 1:
            raise InputError(f"Which array of {title} has the labels: {listed(called or fitting)}?")
        if fitting:  # else they are unlabelled, as Kaggle's test images are
            parts.append(Raw(name, own, others.pop((called or fitting)[0])))
            splits.append(split_named(name))
    if not parts:
        raise InputError(f"The arrays of {title} ({listed(list(arrays))}) do not pair up by name.")
    names = [each.astype(str).tolist() for each in others.values() if each.dtype.kind in "US"]
    unused = sorted(images.keys() - {part.title for part in parts})
    notes = (f"Passed over {listed(unused)}, without labels.",) if unused else ()
    return replace(
        combined(title, parts, splits), names=names[0] if len(names) == 1 else None, notes=notes
    )


def _holds_images(array: np.ndarray) -> bool:
    """Labels are a list, a column, or rows that are one-hot."""
    if array.ndim < 2 or array.dtype.kind not in "biuf" or not array.size or array[0].size < 16:
        return False
    first = array[:100]
    return array.ndim > 2 or not (np.isin(first, (0, 1)).all() and (first.sum(axis=1) == 1).all())


def _one_for_each_class(title: str, images: dict[str, np.ndarray]) -> Raw:
    names = [name.rpartition("/")[2] for name in images]
    if len(set(names)) < 2 or any(split_named(name) is not None for name in names):
        raise InputError(
            f"{title} has no images with labels. Give the labels too, as in "
            "cx.load_dataset(images, labels); or a folder with a .npy file for each class."
        )
    parts = [
        Raw(name, own, np.full(len(own), name))
        for name, own in zip(without_common_start(names), images.values(), strict=True)
    ]
    return combined(title, parts, [split_named(name.rpartition("/")[0]) for name in images])
