"""A character as the pen made it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from cnn_explorable.errors import InputError

MAX_POINTS = 100_000
MAX_STROKES = 10_000

_SHAPE = "Give a list of strokes, each a list of (x, y) numbers: [[(0, 0), (5, 0), (2, 9)]]."


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Drawing:
    """Strokes, each a list of (x, y) in any units, y down. A stroke may be a single point.

    `strokes` holds them as read-only float (n, 2) arrays, without the empty ones. A drawing with
    no strokes is falsy.
    """

    strokes: tuple[np.ndarray, ...]

    def __init__(self, strokes: Iterable[Any]) -> None:
        kept, room = [], MAX_POINTS
        try:
            listed = list(islice(strokes, MAX_STROKES + 1))
            for stroke in listed:
                points = stroke if isinstance(stroke, np.ndarray) else [*islice(stroke, room + 1)]
                room -= len(points)
                if room < 0:
                    break
                if len(points):
                    kept.append(np.array(points))
        except (TypeError, ValueError) as error:
            raise InputError(f"These are not strokes. {_SHAPE}") from error
        if room < 0 or len(listed) > MAX_STROKES:
            raise InputError(
                f"A drawing holds at most {MAX_POINTS:,} points in {MAX_STROKES:,} strokes. "
                "Clear it, or keep fewer points."
            )
        object.__setattr__(self, "strokes", tuple(map(_checked, kept)))

    def __bool__(self) -> bool:
        return bool(self.strokes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawing) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Drawing: {len(self.strokes)} strokes, {sum(map(len, self.strokes))} points>"

    def _key(self) -> tuple[bytes, ...]:
        return tuple(stroke.tobytes() for stroke in self.strokes)


def _checked(points: np.ndarray) -> np.ndarray:
    if points.dtype.kind not in "iuf" or points.ndim != 2 or points.shape[1] != 2:
        raise InputError(f"A stroke holds something other than (x, y) pairs of numbers. {_SHAPE}")
    if not np.isfinite(points).all():
        raise InputError("A stroke holds NaN or infinity. Remove those points.")
    stroke = points.astype(float) + 0.0  # -0.0 becomes 0.0, so equal drawings have equal bytes
    stroke.flags.writeable = False
    return stroke
