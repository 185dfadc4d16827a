"""Opening a file of data, and the limits on its size."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cnn_explorable.data.examples import MAX_IMAGES
from cnn_explorable.errors import InputError

MAX_VALUES = 1_000_000_000

Location = Path | zipfile.Path


def check_size(name: str, images: int, values: int = 0) -> None:
    if images > MAX_IMAGES or values > MAX_VALUES:
        raise InputError(
            f"{name} is over the limit of {MAX_IMAGES:,} images or {MAX_VALUES:,} pixel values. "
            "Give a part of it."
        )


@contextmanager
def opened(path: Location) -> Iterator[Any]:
    """The file's bytes, gzipped or not. Browsers unzip a download and keep its .gz name."""
    try:
        file: Any
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is cut short or corrupt. Copy it again.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
