"""Images as cells: ink on paper, a photograph, one of its colours, or a colour filter."""

import numpy as np
from PIL import Image

from cnn_explorable.ink.input_shape import CHANNEL_NAMES
from cnn_explorable.pictures.colours import GREYS, TRUE_COLOURS, ink_shades, signed_shades
from cnn_explorable.pictures.marks import Cells, Rect

TINTS = np.eye(3, dtype=int)  # red, green and blue


def image_cells(rect: Rect, image: np.ndarray, photograph: bool = False) -> Cells:
    """For values of 0..1. In colour, or in a `photograph`, 1 is white; otherwise it is ink."""
    if image.ndim == 3:
        return colour_cells(rect, 255 * image)
    if photograph:
        return Cells(
            rect, image.shape[1], signed_shades(2 * image - 1, 1).tobytes(), GREYS.tobytes()
        )
    return Cells(rect, image.shape[1], ink_shades(image).tobytes())


def tinted_cells(rect: Rect, plane: np.ndarray, tint: np.ndarray) -> Cells:
    """Values from 0 to 255, from black to a `tint`."""
    levels = np.arange(256).repeat(3).reshape(256, 3) * tint
    shades = plane.round().clip(1).astype(np.uint8)  # the first entry is the clear one
    return Cells(rect, plane.shape[1], shades.tobytes(), levels.astype(np.uint8).tobytes())


def signed_colours(values: np.ndarray) -> np.ndarray:
    """(rows, columns, 3, ...) values as colours from 0 to 255, each grid on its own scale.

    0 is grey. A filter then looks like the patch that it likes best.
    """
    return 127.5 + 127.5 * values / np.maximum(np.abs(values).max(axis=(0, 1, 2)), 1e-30)


def colour_cells(rect: Rect, colours: np.ndarray) -> Cells:
    """(rows, columns, 3) colours from 0 to 255, in a palette of their own."""
    image = Image.fromarray(colours.round().astype(np.uint8))
    image = image.quantize(255, Image.Quantize.FASTOCTREE if image.width > 64 else None)
    shades = np.asarray(image) + 1  # the first entry is the clear one
    return Cells(
        rect, image.width, shades.tobytes(), TRUE_COLOURS + bytes(image.getpalette() or [])
    )


def plane_cells(rect: Rect, plane: np.ndarray, unit: str) -> Cells:
    """One channel, whose values from 0 to 1 are amounts of "ink", "light" or a colour."""
    if unit in CHANNEL_NAMES:
        return tinted_cells(rect, 255 * plane, TINTS[CHANNEL_NAMES.index(unit)])
    return image_cells(rect, plane, unit == "light")


def plane_shades(plane: np.ndarray, unit: str) -> tuple[np.ndarray, np.ndarray]:
    """The shades of `plane_cells` and their palette, for painting cell by cell."""
    cells = plane_cells(Rect(0, 0, 0, 0), plane, unit)
    shades = np.frombuffer(cells.shades, np.uint8).reshape(plane.shape)
    return shades, np.frombuffer(cells.palette, np.uint8).reshape(-1, 3)
