"""Many grids in one image. A browser takes about 3 ms to open each image, however small."""

import numpy as np

from .colours import CLEAR
from .marks import Cells, Rect

_LEAST_WIDTH = 256


def packed(grids: list[Cells]) -> tuple[Cells, list[tuple[int, int]]]:
    """Grids of one palette on shelves, a cell apart, and the (x, y) of each."""
    arrays = [np.frombuffer(grid.shades, np.uint8).reshape(-1, grid.columns) for grid in grids]
    width = max(_LEAST_WIDTH, *(grid.columns for grid in grids))
    places, x, y, bottom = [], 0, 0, 0
    for array in arrays:
        rows, columns = array.shape
        if x + columns > width:
            x, y = 0, bottom + 1
        places.append((x, y))
        x, bottom = x + columns + 1, max(bottom, y + rows)
    sheet = np.full((bottom, width), CLEAR, np.uint8)
    for array, (x, y) in zip(arrays, places, strict=True):
        sheet[y : y + array.shape[0], x : x + array.shape[1]] = array
    return grids[0]._replace(
        rect=Rect(0, 0, width, bottom), columns=width, shades=sheet.tobytes()
    ), places
