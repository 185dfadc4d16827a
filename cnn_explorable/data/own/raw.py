"""What every reader gives, and the limits that they share."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cnn_explorable.data.examples import MAX_IMAGES
from cnn_explorable.errors import InputError

MAX_VALUES = 1_000_000_000
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), 0),
    **dict.fromkeys(("validation", "valid", "val"), 1),
    **dict.fromkeys(("test", "testing", "t10k"), 2),
}


@dataclass(frozen=True)
class Raw:
    """`pictures`: one array, or a list of anything that `Network.read` takes.

    `splits` has each picture's value of SPLIT_NAMES, if the source came split. `names` are those
    of labels that are numbers, if the source has them. `notes` tell the user what was done.
    """

    title: str
    pictures: np.ndarray | Sequence[Any]
    labels: Any
    splits: np.ndarray | None = None
    names: Sequence[str] | None = None
    notes: tuple[str, ...] = ()


def check_size(name: str, images: int, values: int = 0) -> None:
    if images > MAX_IMAGES or values > MAX_VALUES:
        raise InputError(
            f"{name} is over the limit of {MAX_IMAGES:,} images or {MAX_VALUES:,} pixel values. "
            "Give a part of it."
        )


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """The file's bytes, gzipped or not. Browsers unzip a download and keep its .gz name."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path.name} is cut short or corrupt. Copy it again.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def listed(items: Sequence[object], most: int = 10, between: str = ", ") -> str:
    more = f"{between}and {len(items) - most:,} more" if len(items) > most else ""
    return between.join(map(str, items[:most])) + more
