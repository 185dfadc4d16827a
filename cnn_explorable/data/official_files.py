"""Reading the official files into upright, read-only splits."""

import hashlib
from collections.abc import Sequence

import numpy as np

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.idx import idx_header, read_idx
from cnn_explorable.data.official import IdxFile, OfficialSet
from cnn_explorable.data.reading import Location
from cnn_explorable.errors import InputError

_TURNED_AT_ONCE = 1024  # never a second copy of all the images


def read_official(official: OfficialSet, locations: Sequence[Location]) -> Dataset:
    """`locations` are where `official.files` lie, in the same order."""
    train_images, train_labels, test_images, test_labels = (
        _published_array(location, file, official.transposed)
        for location, file in zip(locations, official.files, strict=True)
    )
    train = frozen_examples(official, train_images, train_labels - official.first_label)
    test = frozen_examples(official, test_images, test_labels - official.first_label)
    cut = len(train) - official.validation_size
    return Dataset(official.name, official.title, official.credit, train[:cut], train[cut:], test)


def frozen_examples(official: OfficialSet, images: np.ndarray, labels: np.ndarray) -> Examples:
    """Examples that can be cached, because no caller can change them for the next."""
    examples = Examples(images, labels, official.classes, official.framing)
    examples.images.flags.writeable = examples.labels.flags.writeable = False
    examples.origin = official.name
    return examples


def _published_array(location: Location, file: IdxFile, transposed: bool) -> np.ndarray:
    """The array in `file`, provided that every byte is the published one."""
    cure = "Or delete it, to have it downloaded."
    try:
        array = read_idx(location)
    except InputError as error:
        raise InputError(f"{error} {cure}") from error
    digest = hashlib.sha256(idx_header(array.shape))
    digest.update(array.data)
    if digest.hexdigest() != file.sha256:
        raise InputError(
            f"{location} has the wrong checksum: it is corrupt, or belongs to another data set "
            f"with the same file names. Copy it again. {cure}"
        )
    if transposed and array.ndim == 3:
        for start in range(0, len(array), _TURNED_AT_ONCE):
            block = array[start : start + _TURNED_AT_ONCE]
            block[:] = block.swapaxes(1, 2).copy()
    return array
