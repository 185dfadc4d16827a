"""Many grids as one. A browser decodes each image in a turn of its own, and would fall behind."""

import numpy as np

from .colours import CLEAR
from .marks import SHARPNESS, Cells, Rect


def collage(grids: list[Cells]) -> Cells:
    """At the canvas's own resolution, later grids over earlier ones. All share one palette."""
    edges = [(rect.x, rect.y, rect.right, rect.bottom) for rect, *_ in grids]
    corners = (np.array(edges) * SHARPNESS).round().astype(int)
    origin = corners[:, :2].min(axis=0)
    corners -= np.tile(origin, 2)
    width, height = corners[:, 2:].max(axis=0).tolist()
    whole = np.full((height, width), CLEAR, np.uint8)
    for grid, (left, top, right, bottom) in zip(grids, corners, strict=True):
        shades = np.frombuffer(grid.shades, np.uint8).reshape(-1, grid.columns)
        for axis, length in ((1, right - left), (0, bottom - top)):
            places = (np.arange(length) + 0.5) * shades.shape[axis] / length
            shades = shades.take(places.astype(int), axis)
        np.copyto(whole[top:bottom, left:right], shades, where=shades != CLEAR)
    rect = Rect(*(length / SHARPNESS for length in (*origin.tolist(), width, height)))
    return Cells(rect, width, whole.tobytes())
