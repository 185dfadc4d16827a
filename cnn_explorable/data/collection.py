"""Named classes of a learner's own drawings. Every change gives a new collection."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing

UNITS = 1000  # a side of the square in which the drawings lie
MAX_DRAWN_CLASSES = 50
MAX_DRAWINGS = 1000
MAX_NAME = 60
REMOVALS_KEPT = 20

Drawings = tuple[Drawing, ...]


@dataclass(frozen=True)
class Collection:
    """`removed` holds the latest removals, oldest first, each with the name of its class.

    Changes name a drawing by its strokes, never by its place, so they also hold for a collection
    that someone else has changed since.
    """

    classes: Mapping[str, Drawings] = field(default_factory=dict)
    removed: tuple[tuple[str, Drawings], ...] = ()

    def __post_init__(self) -> None:
        if len(self.classes) > MAX_DRAWN_CLASSES or self.count > MAX_DRAWINGS:
            raise InputError(
                f"A collection holds at most {MAX_DRAWINGS:,} drawings in "
                f"{MAX_DRAWN_CLASSES} classes. Remove some, or start another file."
            )

    @property
    def count(self) -> int:
        return sum(map(len, self.classes.values()))

    @property
    def drawn(self) -> dict[str, Drawings]:
        """The classes that have drawings."""
        return {name: drawings for name, drawings in self.classes.items() if drawings}

    def adding(self, name: str, *drawings: Drawing) -> "Collection":
        """With the class, and those of `drawings` that no class has yet."""
        known = {drawing for each in self.classes.values() for drawing in each}
        new = tuple(drawing for drawing in dict.fromkeys(drawings) if drawing not in known)
        if drawings and not new:
            return self
        return replace(self, classes={**self.classes, name: self.classes.get(name, ()) + new})

    def class_of(self, drawing: Drawing) -> str | None:
        return next((name for name, own in self.classes.items() if drawing in own), None)

    def merging(self, other: "Collection") -> "Collection":
        merged = self
        for name, drawings in other.classes.items():
            merged = merged.adding(name, *drawings)
        return merged

    def renaming(self, old: str, new: str) -> "Collection":
        self._check(old)
        if new != old and new in self.classes:  # two classes poured together could not be parted
            raise InputError(f"There is a class called “{new}” already. Choose another name.")
        return Collection(
            {new if name == old else name: each for name, each in self.classes.items()},
            tuple((new if name == old else name, each) for name, each in self.removed),
        )

    def removing(self, name: str, drawing: Drawing | None = None) -> "Collection":
        """Without one drawing or, given none, the whole class."""
        self._check(name)
        classes = dict(self.classes)
        if drawing is None:
            gone = classes.pop(name)
        elif drawing in classes[name]:
            gone, classes[name] = (drawing,), tuple(d for d in classes[name] if d != drawing)
        else:
            raise InputError(f"“{name}” has no such drawing. Choose one of its own.")
        return Collection(classes, (*self.removed, (name, gone))[-REMOVALS_KEPT:])

    def restoring(self) -> "Collection":
        """With the last removal put back."""
        if not self.removed:
            raise InputError("Nothing has been removed, so there is nothing to put back.")
        name, drawings = self.removed[-1]
        return replace(self, removed=self.removed[:-1]).adding(name, *drawings)

    def _check(self, name: str) -> None:
        if name not in self.classes:
            raise InputError(f"No class is called “{name}”. Choose from {list(self.classes)}.")


def checked_name(name: str) -> str:
    """Without stray spaces, and with one spelling of each accent: keyboards differ in that."""
    if not isinstance(name, str):
        raise InputError(f'A class’s name is text, such as "cat", not {name!r:.60}.')
    tidy = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(tidy) <= MAX_NAME or {"Cc", "Cs"} & set(map(unicodedata.category, tidy)):
        raise InputError(
            f"A class’s name is 1 to {MAX_NAME} characters that can be printed, not {name!r:.70}."
        )
    return tidy


def checked_drawing(drawing: Drawing) -> Drawing:
    """With whole numbers, as it is stored."""
    if not drawing or not all(((s >= 0) & (s <= UNITS)).all() for s in drawing.strokes):
        raise InputError(f"A drawing needs at least one stroke, with x and y from 0 to {UNITS}.")
    return Drawing([stroke.round() for stroke in drawing.strokes])
