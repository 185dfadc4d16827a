"""The one rule for what an array's pixel values mean."""

import math

import numpy as np

from cnn_explorable.errors import InputError

_ROUNDING = 1e-4  # as a rotation or a resize leaves
_FEW_GREYS = 16  # as in scikit-learn's digits
_AT_ONCE = 1024


def full_strength_for(largest: float) -> float:
    """The value that stands for full ink, or for white, where no value is over `largest`."""
    if largest <= 1 + _ROUNDING:
        return 1
    if _FEW_GREYS < largest <= 255 * (1 + _ROUNDING):
        return 255
    return largest  # few greys, or a 16-bit file, which often holds 12 bits


def full_strength(pixels: np.ndarray) -> float:
    """The same for one picture or for many together, whose values must be in a known range."""
    low, high = float(pixels.min(initial=0)), float(pixels.max(initial=0))
    if not math.isfinite(high - low):
        raise InputError("The pixels hold NaN or infinity. Replace those, as np.nan_to_num does.")
    if low < -_ROUNDING or (high > 255 * (1 + _ROUNDING) and pixels.dtype != np.uint16):
        raise InputError(f"The pixels run from {low:g} to {high:g}. Scale them to 0..1 or 0..255.")
    return full_strength_for(high)


def as_bytes(pixels: np.ndarray) -> np.ndarray:
    """uint8, with 255 for full strength."""
    full = full_strength(pixels)
    if pixels.dtype == np.uint8 and full == 255:
        return pixels
    scaled = np.empty(pixels.shape, np.uint8)
    for start in range(0, len(pixels), _AT_ONCE):  # never a copy of a whole set in floats
        block = slice(start, start + _AT_ONCE)
        scaled[block] = np.rint(pixels[block] * np.float32(255 / full))
    return scaled
