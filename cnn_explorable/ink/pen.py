"""Strokes painted on a picture for people to look at. `raster.py` paints for the network."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw


def paint_strokes(
    image: Image.Image, strokes: Iterable[np.ndarray], radius: float, colour: Any = 255
) -> None:
    """With a round pen; all lengths are pixels. The edges are jagged until the image is shrunk."""
    draw = ImageDraw.Draw(image)
    for stroke in strokes:
        draw.line(stroke.ravel().tolist(), colour, round(2 * radius))
        for point in stroke.tolist():
            draw.circle(point, radius, colour)
