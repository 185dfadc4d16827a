"""Maps with no pooling, with max pooling and with average pooling, and how much each changes."""

from typing import NamedTuple

import numpy as np

from cnn_explorable.explain.cells import INPUT, Cell, Region, regions_behind
from cnn_explorable.networks.network import Network

_TIE = 1e-6


class Versions(NamedTuple):
    """Each is (rows, columns, maps)."""

    unpooled: np.ndarray
    max: np.ndarray
    average: np.ndarray


class Comparison(NamedTuple):
    """The versions of a layer's maps, for the input as it is and as changed."""

    layer: str
    size: int
    original: Versions
    changed: Versions

    def changes(self, maps: int | slice = slice(None)) -> list[float | None]:
        pairs = zip(self.original, self.changed, strict=True)
        return [change(before[..., maps], after[..., maps]) for before, after in pairs]


class Disturbance(NamedTuple):
    """A shift in pixels, and the standard deviation of the noise."""

    right: int
    down: int
    noise: float


def blocks(maps: np.ndarray, size: int) -> np.ndarray:
    """(rows, columns, maps, size²). Cells that fill no whole block are dropped, as in a network."""
    side = len(maps) // size
    whole = maps[: side * size, : side * size].reshape(side, size, side, size, -1)
    return whole.transpose(0, 2, 4, 1, 3).reshape(side, side, -1, size * size)


def versions(maps: np.ndarray, size: int) -> Versions:
    cut = blocks(maps, size)
    return Versions(maps, cut.max(axis=-1), cut.mean(axis=-1))


def winners(one_map: np.ndarray, size: int) -> np.ndarray:
    """The (row, column) of each block's largest cell. A block of equal cells has no winner."""
    cut = blocks(one_map, size)[:, :, 0]
    contested = np.ptp(cut, axis=-1) > _TIE
    return np.argwhere(contested) * size + np.stack(divmod(cut[contested].argmax(-1), size), -1)


def disturbed(image: np.ndarray, how: Disturbance, photograph: bool = False) -> np.ndarray:
    """Shifted over blank paper or its own edge, with noise that is always the same."""
    side, (right, down, noise) = len(image), how
    margins = [(side, side)] * 2 + [(0, 0)] * (image.ndim - 2)
    moved = np.pad(image, margins, "edge" if photograph else "constant")[
        side - down :, side - right :
    ][:side, :side]
    specks = np.random.default_rng(0).standard_normal(image.shape)
    return np.clip(moved + noise * specks, 0, 1).astype(np.float32)


def change(before: np.ndarray, after: np.ndarray) -> float | None:
    """The differences, added up, as a share of all of `before`; None if that is blank."""
    total = np.abs(before).sum()
    return float(np.abs(after - before).sum() / total) if total else None


def input_behind(network: Network, cell: Cell, size: int) -> Region | None:
    """What the block that holds `cell` depends on, unless a corner of it sees only padding."""
    top, left = (place - place % size for place in cell.index[:2])
    corners = [Cell(cell.layer, (top + far, left + far, 0)) for far in (0, size - 1)]
    first, last = ([Region.of(each), *regions_behind(network, each)][-1] for each in corners)
    return Region(INPUT, first.first, last.last) if first.layer == last.layer == INPUT else None
