"""The separate pieces of ink on a page: the strokes of a drawing, or the marks of a photo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing

MAX_PIECES = 2_000
_SAMPLES = 80  # along a stroke as long as the writing is tall
_MOST_SAMPLES = 600


@dataclass(eq=False)
class Piece:
    """Points along the middle of some ink, as (n, 2) arrays of (x, y).

    `ink` is where they lie in the source. `points` are the same ones as straightened so far, and
    the box and the lengths are theirs.
    """

    ink: np.ndarray
    points: np.ndarray
    pen: float = 0  # the ink's width, in the source's units
    spread: float = 0  # the width of the band that the points fill
    faint: bool = False  # paler or smaller than the pen would leave

    def __post_init__(self) -> None:
        self.left, self.top = self.points.min(axis=0).tolist()
        self.right, self.bottom = self.points.max(axis=0).tolist()
        self.width, self.height = self.right - self.left, self.bottom - self.top
        self.x, self.y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        self.length = max(self.width, self.height)

    def moved(self, matrix: np.ndarray) -> "Piece":
        return replace(self, points=self.points @ matrix)

    def part(self, chosen: np.ndarray) -> "Piece":
        return replace(self, ink=self.ink[chosen], points=self.points[chosen])

    def distance(self, other: "Piece") -> float:
        """Between the nearest points of the two."""
        few = other.points[:: len(other.points) // 200 + 1]
        return float(KDTree(self.points[:: len(self.points) // 400 + 1]).query(few)[0].min())

    def overlap(self, other: "Piece") -> float:
        """How far the two share columns. Negative where there is a gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)


def joined(pieces: Sequence[Piece]) -> Piece:
    ink, points = (np.concatenate([getattr(p, name) for p in pieces]) for name in ("ink", "points"))
    return replace(max(pieces, key=lambda piece: piece.length), ink=ink, points=points)


def could_be_character(piece: Piece) -> bool:
    """Neither a dot nor a dash."""
    return not piece.faint and piece.height > max(1.2 * piece.pen, 0.12 * piece.width)


def writing_size(pieces: Sequence[Piece]) -> float:
    """The height of a usual character, or 0 if there is none."""
    heights = np.array([piece.height for piece in pieces if could_be_character(piece)])
    if not len(heights):
        return 0
    # Tall pieces count for more, so that commas and loose bars do not; one huge mark cannot win.
    weights = heights.clip(max=2 * np.quantile(heights, 0.75))
    return float(np.quantile(heights, 0.55, weights=weights, method="inverted_cdf"))


def check_count(count: int) -> None:
    if count > MAX_PIECES:
        raise InputError(
            f"There are over {MAX_PIECES:,} separate marks. "
            "Crop the picture to the writing, or read a part at a time."
        )


def stroke_pieces(drawing: Drawing) -> list[Piece]:
    """A piece for each stroke, filled in with points whatever the pointer's rate was."""
    check_count(len(drawing.strokes))
    # Lengths are taken in a unit square, where none can overflow.
    origin = drawing.strokes[0][0] / 2
    span = np.ptp(np.concatenate(drawing.strokes) / 2 - origin, axis=0).max() or 1
    strokes = [Piece(stroke, (stroke / 2 - origin) / span) for stroke in drawing.strokes]
    step = (writing_size(strokes) or 1) / _SAMPLES
    return [_filled_in(stroke, step) for stroke in strokes]


def _filled_in(stroke: Piece, step: float) -> Piece:
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(stroke.points, axis=0).T)))
    marks = np.arange(0, travelled[-1], max(step, travelled[-1] / _MOST_SAMPLES))
    corners = np.append(stroke.points.argmin(axis=0), stroke.points.argmax(axis=0))
    marks = np.sort(np.append(marks, travelled[[*corners, -1]]))  # so that the box is exact
    ink, points = (
        np.stack([np.interp(marks, travelled, axis) for axis in both.T], axis=1)
        for both in (stroke.ink, stroke.points)
    )
    return Piece(ink, points)
