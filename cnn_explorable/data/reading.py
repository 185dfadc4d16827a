"""Opening a file of data, and the limits on its size."""

import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cnn_explorable.errors import InputError
from cnn_explorable.file_kinds import HEAD

Location = Path | zipfile.Path


@contextmanager
def opened(path: Location) -> Iterator[Any]:
    """The file's bytes, gzipped or not. Browsers unzip a download and keep its .gz name."""
    try:
        file: Any
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (
        EOFError,
        gzip.BadGzipFile,
        zipfile.BadZipFile,
        zlib.error,
        NotImplementedError,
    ) as error:
        raise InputError(f"{path} is cut short or corrupt. Copy it again.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


@contextmanager
def opened_as_text(path: Location) -> Iterator[io.TextIOWrapper]:
    with opened(path) as file:
        encoding = json.detect_encoding(file.peek(4)[:4])  # by the byte-order mark
        with io.TextIOWrapper(file, encoding, errors="replace") as text:
            yield text


def head_of(path: Location) -> bytes:
    """Its first bytes, after any gzip."""
    with opened(path) as file:
        return file.read(HEAD)


def size_of(path: Location) -> int:
    """In bytes, without unpacking."""
    if isinstance(path, zipfile.Path):
        return path.root.getinfo(path.at).file_size
    return path.stat().st_size
