"""A collection as a JSON file. docs/collector.md describes the format."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cnn_explorable.data.collection import (
    MAX_DRAWINGS,
    MAX_DRAWN_CLASSES,
    REMOVALS_KEPT,
    Collection,
    Drawings,
    checked_drawing,
    checked_name,
)
from cnn_explorable.errors import InputError
from cnn_explorable.files import write_atomically
from cnn_explorable.ink.drawing import Drawing

FORMAT, FORMAT_VERSION = "cnn-explorable drawings", 1
MAX_BYTES = 5_000_000
_LOCK_SECONDS = 5


class CollectionFile:
    """Each change is made to what the file holds at that moment, so that several can share it.

    `collection` is the latest that was read or written. It stands in while there is no file.
    """

    def __init__(self, path: str | PathLike[str], start: Collection) -> None:
        self.path, self.collection = Path(path).expanduser().resolve(), start
        self.read()

    def read(self) -> Collection:
        try:
            with self.path.open("rb") as file:
                self.collection = decode(file.read(MAX_BYTES + 1), self.path.name)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}. Name a file.") from error
        return self.collection

    def change(self, edit: Callable[[Collection], Collection]) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=_LOCK_SECONDS):
                changed = _within_the_limit(edit(self.read()))
                write_atomically(self.path, encode(changed))
        except Timeout as error:
            raise InputError(f"Another notebook is saving {self.path.name}. Try again.") from error
        except OSError as error:
            raise InputError(
                f"Cannot save {self.path}: {error.strerror}. Give the Collector another path."
            ) from error
        self.collection = changed


def _within_the_limit(collection: Collection) -> Collection:
    """Removals are in the file too, and the oldest give way when it is full."""
    while collection.removed and len(_content(collection)) > MAX_BYTES:
        collection = replace(collection, removed=collection.removed[1:])
    return collection


def encode(collection: Collection) -> bytes:
    if len(content := _content(collection)) > MAX_BYTES:
        limit = f"{MAX_BYTES // 10**6} MB"
        raise InputError(f"The drawings would pass {limit}. Remove some, or start another file.")
    return content


def _content(collection: Collection) -> bytes:
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "classes": _entries(collection.classes.items()),
        "removed": _entries(collection.removed),
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def decode(content: bytes, name: str) -> Collection:
    """`name` is the file's, for the messages."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB. Choose a Collector’s file.")
    try:
        document = json.loads(content)
        ours = isinstance(document, dict) and document.get("format") == FORMAT
        if ours and document["format_version"] <= FORMAT_VERSION:
            return _collection(document["classes"], document.get("removed", []))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(
            f"{name} is cut short, damaged or not a Collector’s file, and was left as it is. "
            f"Copy it again, or choose another. ({error})"
        ) from error
    if not ours:
        raise InputError(f"{name} is not a Collector’s file, and was left as it is. Name another.")
    raise InputError(
        f"{name} has format version {document['format_version']}, and this release reads up to "
        f"{FORMAT_VERSION}. Upgrade cnn-explorable."
    )


def _entries(classes: Iterable[tuple[str, Drawings]]) -> list[dict[str, Any]]:
    return [
        {"name": name, "drawings": [[s.astype(int).tolist() for s in d.strokes] for d in drawings]}
        for name, drawings in classes
    ]


def _collection(classes: Any, removed: Any) -> Collection:
    if not isinstance(classes, list) or not isinstance(removed, list):
        raise TypeError("classes and removed must be lists")
    sizes = [len(entry["drawings"]) for entry in classes]
    if len(sizes) > MAX_DRAWN_CLASSES or sum(sizes) > MAX_DRAWINGS:
        raise ValueError(f"the limit is {MAX_DRAWINGS:,} drawings in {MAX_DRAWN_CLASSES} classes")
    merged: dict[str, Drawings] = {}
    for name, drawings in map(_entry, classes):
        merged[name] = merged.get(name, ()) + drawings
    return Collection(merged, tuple(map(_entry, removed[-REMOVALS_KEPT:])))


def _entry(entry: Any) -> tuple[str, Drawings]:
    if len(entry["drawings"]) > MAX_DRAWINGS:
        raise ValueError(f"the limit is {MAX_DRAWINGS:,} drawings")
    drawings = (checked_drawing(Drawing(strokes)) for strokes in entry["drawings"])
    return checked_name(entry["name"]), tuple(drawings)
