"""The look: orange is positive, blue negative, near-white zero, and ink is dark on paper."""

import numpy as np
from PIL import ImageColor

CARD = "#ffffff"
PAPER = "#f5f5f2"
PANEL = "#f1f3f6"
INK = "#1b2230"
MUTED = "#5d6879"
RULE = "#d9dde4"
ORANGE = "#dd5a0a"
BLUE = "#1f6cc5"
GREEN = "#00a878"  # what is pointed at, and what it comes from

# Few enough shades to keep a frame's PNGs small, and too many for the eye to count.
_SHADES = 24
CLEAR = 0  # the palette's transparent entry
_ZERO, _BLANK = 1 + _SHADES, 2 + 2 * _SHADES


def _ramp(colour: str) -> np.ndarray:
    return np.linspace(ImageColor.getrgb(PAPER), ImageColor.getrgb(colour), _SHADES + 1).round()


PALETTE = np.vstack([[255] * 3, _ramp(BLUE)[::-1], _ramp(ORANGE)[1:], _ramp(INK)]).astype(np.uint8)
GREYS = PALETTE.copy()  # in which `signed_shades` run from black through grey to white
GREYS[1:_BLANK] = np.linspace(0, 255, _BLANK - 1).round()[:, None]


def signed_shades(values: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
    """Palette entries from full blue at −`scale` to full orange at +`scale`."""
    shares = np.clip(values / np.maximum(scale, 1e-30), -1, 1)
    return (shares * _SHADES + (_ZERO + 0.5)).astype(np.uint8)


def ink_shades(values: np.ndarray) -> np.ndarray:
    """Palette entries from paper at 0 to ink at 1."""
    return (values * _SHADES + (_BLANK + 0.5)).astype(np.uint8)


def text_colour_on(shade: int, palette: np.ndarray = PALETTE) -> str:
    return CARD if palette[shade] @ [0.3, 0.59, 0.11] < 135 else INK
