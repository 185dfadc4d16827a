"""Images that are framed already, on paper of any grey, as light ink on black."""

import numpy as np

from cnn_explorable.ink.shrinking import border

DARK = 16  # of 255: paper that is black already
_FAINT_INK = 200
_AT_ONCE = 1024


def on_dark_paper(images: np.ndarray) -> np.ndarray:
    """For uint8 grey images. Ink lies on whichever side of its paper the values reach further."""
    rims = np.sort(border(images), axis=1)
    darker, lighter = rims[:, images.shape[1]], rims[:, -images.shape[1]]  # quartiles
    grey = np.flatnonzero(darker >= DARK)
    if not len(grey):
        return images
    images = images.copy()
    for start in range(0, len(grey), _AT_ONCE):
        rows = grey[start : start + _AT_ONCE]
        own = images[rows].astype(np.float32)
        low, high = (each[rows, None, None].astype(np.float32) for each in (darker, lighter))
        least, most = own.min(axis=(1, 2), keepdims=True), own.max(axis=(1, 2), keepdims=True)
        is_dark = low - least > most - high
        ink = np.where(is_dark, 1 - own / low, (own - high) / np.maximum(255 - high, 1))
        images[rows] = np.rint(255 * ink.clip(0))
    # A drawing or a photo will be read with its ink at full strength.
    if DARK < (usual := np.median(images.max(axis=(1, 2))[grey])) < _FAINT_INK:
        stronger = np.rint(np.arange(256) * 255 / usual).clip(0, 255).astype(np.uint8)
        images[grey] = stronger[images[grey]]
    return images
