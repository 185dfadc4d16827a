"""A program that saves a tensorflow-datasets image set as arrays: `tfds_export NAME FOLDER`.

In a process of its own it can be stopped, and TensorFlow never shares a kernel with JAX.
"""

import importlib.util
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageOps

from cnn_explorable.data.download import DownloadError, probe
from cnn_explorable.data.examples import check_size
from cnn_explorable.data.own.raw import TRAIN, split_named
from cnn_explorable.errors import InputError
from cnn_explorable.ink.input_shape import LARGEST_SIDE, image_shape
from cnn_explorable.ink.shrinking import flattened, in_mode_for
from cnn_explorable.ink.sources import to_picture

RESULT = "set.npz"
UNKNOWN, UNSUITABLE = 3, 4
MAX_DOWNLOAD = 2_000_000_000
_SPLITS = ("train", "training", "validation", "valid", "val", "dev", "test", "testing")
_NEEDS_TENSORFLOW = 'it needs TensorFlow. Add it with: pip install "cnn-explorable[tensorflow]"'


def export(name: str, folder: Path) -> None:
    import tensorflow_datasets as tfds

    try:
        builder = tfds.builder(name)
    except tfds.core.registered.DatasetNotFoundError:
        sys.exit(UNKNOWN)
    image, label = _keys(tfds, builder.info)
    if not builder.is_prepared():
        _prepare(tfds, builder, folder / "downloads")
    height, width, *depth = builder.info.features[image].shape
    channels = 1 if depth in ([], [1]) else 3
    if not (height and width and max(height, width) <= LARGEST_SIDE):
        height = width = LARGEST_SIDE
    shape = image_shape((height, width, channels))
    parts = {key: part for key, part in builder.info.splits.items() if key in _SPLITS}
    count = sum(part.num_examples for part in (parts or builder.info.splits).values())
    check_size(name, count, count * math.prod(shape))

    images, labels, splits = np.empty((count, *shape), np.uint8), [], []  # type: ignore[var-annotated]
    for part in parts or builder.info.splits:
        for example in _examples(tfds, builder, part):
            if example[label] >= 0:  # a hidden label is -1
                picture = in_mode_for(flattened(to_picture(example[image])), channels)
                images[len(labels)] = ImageOps.fit(picture, (width, height))
                labels.append(example[label])
                splits.append(split_named(part) or TRAIN)
    names = builder.info.features[label].names
    np.savez(
        folder / RESULT,
        images=images[: len(labels)],
        labels=labels,
        splits=splits,
        names=[] if names == [str(number) for number in range(len(names))] else names,
        homepage=builder.info.homepage or "",
    )


def _keys(tfds: Any, info: Any) -> tuple[str, str]:
    """The names of the image and of its label."""
    features = dict(info.features.items()) if hasattr(info.features, "items") else {}
    image, label = (*(info.supervised_keys or ()), "image", "label")[:2]
    if not (
        isinstance(features.get(str(image)), tfds.features.Image | tfds.features.Tensor)
        and len(features[image].shape) in (2, 3)
        and isinstance(features.get(str(label)), tfds.features.ClassLabel)
    ):
        raise InputError("it is not a set of images with one class each. Choose one that is")
    return image, label


def _prepare(tfds: Any, builder: Any, downloads: Path) -> None:
    has_tensorflow = importlib.util.find_spec("tensorflow") is not None
    encodes = any(isinstance(f, tfds.features.Image) for f in builder.info.features.values())
    if encodes and not has_tensorflow:  # now, and not after the download
        raise InputError(_NEEDS_TENSORFLOW)
    addresses = builder.url_infos or {}
    if max((int(info.size) for info in addresses.values()), default=0) > MAX_DOWNLOAD:
        raise InputError(f"it has a download of over {MAX_DOWNLOAD // 10**9} GB. Choose another")
    for address in list(addresses)[:1]:
        try:
            probe(address)
        except DownloadError as error:
            raise DownloadError(f"{error} ({address}). Check the connection") from None
    manual = Path(builder.data_dir_root, "downloads", "manual")
    builder.download_and_prepare(
        download_dir=downloads,
        download_config=tfds.download.DownloadConfig(try_download_gcs=False, manual_dir=manual),
        file_format=None if has_tensorflow else "parquet",  # only TensorFlow reads the default
    )


def _examples(tfds: Any, builder: Any, part: str) -> Any:
    if builder.info.file_format in tfds.core.FileFormat.with_random_access():
        return builder.as_data_source(part)
    if importlib.util.find_spec("tensorflow") is None:
        raise InputError(_NEEDS_TENSORFLOW)
    return tfds.as_numpy(builder.as_dataset(split=part, shuffle_files=False))


if __name__ == "__main__":
    try:
        export(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # builders raise whatever they like
        lacks = isinstance(error, ImportError) and "tensorflow" in str(error).lower()
        print("\n" + (_NEEDS_TENSORFLOW if lacks else " ".join(str(error).split())[:500]))
        sys.exit(UNSUITABLE if lacks or isinstance(error, InputError) else 1)
