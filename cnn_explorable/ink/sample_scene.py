"""A made-up photograph, for a network that reads those and has none to show."""

import numpy as np
from PIL import Image, ImageDraw

_SIDE = 192


def sample_scene() -> Image.Image:
    """A red boat with a white sail, on the sea, under the sun."""
    sky = np.linspace((90, 150, 225), (215, 230, 245), _SIDE).astype(np.uint8)
    picture = Image.fromarray(sky[:, None].repeat(_SIDE, axis=1))
    draw = ImageDraw.Draw(picture)
    draw.ellipse([140, 18, 174, 52], (255, 215, 70))
    draw.rectangle([0, 126, _SIDE, _SIDE], (25, 85, 125))
    draw.polygon([30, 120, 160, 120, 138, 150, 50, 150], (200, 45, 40))
    draw.polygon([92, 28, 92, 112, 38, 112], (250, 250, 245))
    draw.polygon([100, 46, 100, 112, 144, 112], (240, 230, 200))
    draw.line([96, 24, 96, 120], (70, 45, 30), 5)
    return picture
