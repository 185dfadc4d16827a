"""Reading the official IDX files into upright, read-only splits."""

import gzip
import hashlib
import math
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.official import IdxFile, OfficialSet
from cnn_explorable.errors import InputError

Location = Path | zipfile.Path

_GZIP_MAGIC = b"\x1f\x8b"
_ROWS_PER_READ = 1024  # reading by blocks never holds a second copy of the images


def read_official(official: OfficialSet, locations: Sequence[Location]) -> Dataset:
    """`locations` are where `official.files` lie, in the same order."""
    train_images, train_labels, test_images, test_labels = (
        read_idx(location, file, official.transposed)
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
    return examples


def read_idx(location: Location, file: IdxFile, transposed: bool) -> NDArray[np.uint8]:
    """The array in `file`, zipped or not, provided that every byte is the published one."""
    cure = "Download it again, or delete it."
    array = np.empty(file.shape, np.uint8)
    try:
        with location.open("rb") as stored:
            # Some browsers unzip a download and keep its .gz name, so the name proves nothing.
            zipped = stored.read(2) == _GZIP_MAGIC
            stored.seek(0)
            stream = gzip.GzipFile(fileobj=stored) if zipped else stored
            digest = hashlib.sha256(stream.read(4 + 4 * len(file.shape)))  # the header
            for start in range(0, len(array), _ROWS_PER_READ):
                block = array[start : start + _ROWS_PER_READ]
                content = stream.read(math.prod(block.shape))
                if len(content) < block.size:
                    raise EOFError
                digest.update(content)
                rows = np.frombuffer(content, np.uint8).reshape(block.shape)
                block[:] = rows.swapaxes(1, 2) if transposed and rows.ndim == 3 else rows
    except EOFError as error:
        raise InputError(f"{location} is cut short. {cure}") from error
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{location} is corrupt ({error}). {cure}") from error
    if digest.hexdigest() != file.sha256:
        raise InputError(
            f"{location} has the wrong checksum: it is corrupt, or belongs to another data set "
            f"with the same file names. {cure}"
        )
    return array
