"""What a Collector does to its drawings, apart from how it looks."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path

from cnn_explorable.data.collection import Collection, Drawings, checked_name
from cnn_explorable.data.collection_file import CollectionFile, decode, encode
from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.training.new_classes import dataset_of, examples_of
from cnn_explorable.widgets.collector.samples import SAMPLES, as_stored


class SavedDrawings:
    """Each change is saved before it is shown. `label` is the chosen class, or "" for none."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._file = CollectionFile(path, SAMPLES)
        self.label = next(iter(self._file.collection.classes), "")

    @property
    def path(self) -> Path:
        return self._file.path

    @property
    def drawings(self) -> dict[str, Drawings]:
        return dict(self._file.read().classes)

    @property
    def examples(self) -> Examples:
        """One image a drawing, of the classes that have any."""
        return examples_of(self._file.read().drawn)

    @property
    def dataset(self) -> Dataset:
        """The drawings split three ways. Only the training part has distorted copies."""
        return dataset_of(self._file.read().drawn)

    def new_class(self, name: str) -> None:
        name = checked_name(name)
        self._change(lambda held: _own(held).adding(name), name)

    def add(self, name: str, drawing: Drawing) -> None:
        """Add a drawing, and its class if that is new. One that is there already gets a warning."""
        if not isinstance(drawing, Drawing):
            raise InputError(f"Give a cx.Drawing(strokes), not a {type(drawing).__name__}.")
        name, stored = checked_name(name), as_stored(drawing)

        if (holder := self._file.read().class_of(stored)) is not None:
            return warnings.warn(f"That drawing is in “{holder}” already.", stacklevel=2)

        def adding(held: Collection) -> Collection:
            return (held if name in held.classes else _own(held)).adding(name, stored)

        return self._change(adding, name)

    def rename(self, old: str, new: str) -> None:
        old, new = checked_name(old), checked_name(new)
        self._change(lambda held: held.renaming(old, new), new)

    def remove(self, name: str, drawing: Drawing | None = None) -> None:
        """Remove one of `drawings[name]` or, given none, the class. `put_back` reverses it."""
        name = checked_name(name)
        # No other class is chosen in its place, or a double click would remove that one too.
        label = "" if drawing is None and name == self.label else self.label
        self._change(lambda held: held.removing(name, drawing), label)

    def put_back(self) -> None:
        removed = self._file.read().removed
        self._change(Collection.restoring, removed[-1][0] if removed else self.label)

    def changed(self) -> None:
        """Called after every change."""

    def _merge(self, name: str, content: bytes) -> None:
        if (uploaded := decode(content, name)).classes:
            self._change(lambda held: _own(held).merging(uploaded), self.label)

    def _to_download(self) -> bytes:
        with suppress(InputError):  # what is on show can be rescued from a file gone bad
            self._file.read()
        return encode(Collection(self._file.collection.classes))

    def _change(self, edit: Callable[[Collection], Collection], label: str) -> None:
        self._file.change(edit)
        self.label = label
        self.changed()


def _own(collection: Collection) -> Collection:
    """The samples give way to a learner's first class. Drawings added to them stay."""
    samples = {drawing for own in SAMPLES.classes.values() for drawing in own}

    def is_sample(name: str, drawings: Drawings) -> bool:
        return name in SAMPLES.classes or not samples.isdisjoint(drawings)

    def without_samples(entries: Iterable[tuple[str, Drawings]]) -> Iterator[tuple[str, Drawings]]:
        for name, drawings in entries:
            own = tuple(drawing for drawing in drawings if drawing not in samples)
            if own or not is_sample(name, drawings):
                yield name, own

    classes, removed = collection.classes.items(), collection.removed
    has_samples = any(samples.intersection(own) for _, own in (*classes, *removed))
    if not has_samples or not all(is_sample(*entry) for entry in classes):
        return collection
    return Collection(dict(without_samples(classes)), tuple(without_samples(removed)))
