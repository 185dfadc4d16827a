"""The look: orange is positive, blue negative, near-white zero, and ink is dark on paper."""

from functools import lru_cache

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
VIOLET, OLIVE = "#7a3cc8", "#8f8400"  # a gradient above and below 0
COLOUR_EDGES = ("#e03030", "#30b030", "#3060f0")  # around the weights for red, green and blue
GREEN = "#00a878"  # what is pointed at, and what it comes from

_BRIGHTNESS = np.array([0.3, 0.59, 0.11])
_DARK_BACKGROUND = 0x11

# Few enough shades to keep a frame's PNGs small, and too many for the eye to count.
_SHADES = 24
CLEAR = 0  # the palette's transparent entry
_ZERO, _BLANK = 1 + _SHADES, 2 + 2 * _SHADES


def _ramp(colour: str) -> np.ndarray:
    return np.linspace(ImageColor.getrgb(PAPER), ImageColor.getrgb(colour), _SHADES + 1).round()


def _palette(negative: str, positive: str) -> np.ndarray:
    ramps = _ramp(negative)[::-1], _ramp(positive)[1:], _ramp(INK)
    return np.vstack([[255] * 3, *ramps]).astype(np.uint8)


PALETTE, GRADIENTS = _palette(BLUE, ORANGE), _palette(OLIVE, VIOLET)
# A palette whose clear entry is this holds true colours, such as a photo's, which no theme changes.
TRUE_COLOURS = bytes(3)
GREYS = PALETTE.copy()  # in which `signed_shades` run from black through grey to white
GREYS[CLEAR], GREYS[1:_BLANK] = list(TRUE_COLOURS), np.linspace(0, 255, _BLANK - 1).round()[:, None]


def signed_shades(values: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
    """Palette entries from full blue at −`scale` to full orange at +`scale`."""
    shares = np.clip(values / np.maximum(scale, 1e-30), -1, 1)
    return (shares * _SHADES + (_ZERO + 0.5)).astype(np.uint8)


def ink_shades(values: np.ndarray) -> np.ndarray:
    """Palette entries from paper at 0 to ink at 1."""
    return (values * _SHADES + (_BLANK + 0.5)).astype(np.uint8)


def colour_of(shade: int, palette: np.ndarray = PALETTE) -> str:
    """A true colour is written as rgb(…), and one that follows the theme as #…"""
    if palette.tobytes().startswith(TRUE_COLOURS):
        return "rgb({},{},{})".format(*palette[shade])
    return f"#{palette[shade].tobytes().hex()}"


def text_colour_on(shade: int, palette: np.ndarray = PALETTE) -> str:
    pale, dark = ("white", "black") if palette.tobytes().startswith(TRUE_COLOURS) else (CARD, INK)
    return pale if palette[shade] @ _BRIGHTNESS < 135 else dark


@lru_cache(1024)
def dark_colour(colour: str) -> str:
    return f"#{_inverted(bytes.fromhex(colour[1:])).hex()}" if colour.startswith("#") else colour


@lru_cache(16)
def dark_palette(palette: bytes) -> bytes:
    return palette if palette.startswith(TRUE_COLOURS) else _inverted(palette)


def _inverted(colours: bytes) -> bytes:
    """Light and dark change places, and hues stay. White becomes JupyterLab's dark background."""
    rgb = np.frombuffer(colours, np.uint8).reshape(-1, 3)
    brightness = (rgb @ _BRIGHTNESS)[:, None]
    dark = _DARK_BACKGROUND + 0.95 * (255 - brightness)
    return (rgb - brightness + dark).round().clip(0, 255).astype(np.uint8).tobytes()
