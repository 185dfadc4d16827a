"""An image to paint on, with what has been changed in colour, beside the answer."""

import numpy as np

from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import MUTED, ink_shades, signed_shades
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import Panel, Picture, Rect, Text
from cnn_explorable.pictures.network.input_and_answer import SQUARE, AnswerSection, InputSection
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import HEADING, heading, legend, outlines_around
from cnn_explorable.pictures.tiles import Tiles

BRUSH = 2  # pixels: about as wide as a stroke
_ANSWER = SQUARE + 2 * GUTTER
_RAMP = signed_shades(np.linspace(-1, 1, 56), 1)


def pixel_tiles(network: Network) -> Tiles:
    return InputSection(GUTTER, network.input_shape).tiles


def editor_picture(
    network: Network,
    reading: Reading | None,
    original: np.ndarray,
    brush: tuple[int, int] | None,
    caption: str,
) -> Picture:
    """`brush` is the top left pixel under it."""
    image = reading.image if reading else original
    whole, pixels = Rect(GUTTER, 0, SQUARE, HEADING + SQUARE + 20), pixel_tiles(network)
    marks = heading(whole, "Try a fix", "drag or tap on it")
    if network.reads_photographs or image.ndim == 3:
        marks.append(image_cells(pixels.tile(0), image, photograph=True))
        marks.append(
            Text(whole.x, whole.bottom - 5, "Ink paints white, and erase black.", 11, MUTED)
        )
    else:
        change = image - original
        shades = np.where(np.abs(change) > 0.01, signed_shades(change, 1), ink_shades(image))
        marks += [pixels.mosaic(shades[..., None])]
        marks += legend(whole.right, whole.bottom - 5, "ink erased", "added", _RAMP)
    line = Rect(_ANSWER, HEADING + SQUARE, BESIDE - _ANSWER, 20)
    source = heading(line._replace(x=line.x - 10, y=line.y - 2), "", caption, line.width + 10)[1:]
    answer = AnswerSection(network.classes, _ANSWER, line.width).panels(reading)
    rects = [pixels.rect((*brush, 0), tuple(at + BRUSH - 1 for at in brush))] if brush else []
    panels = [Panel(whole, marks), *answer, Panel(line, source)]
    return Picture(BESIDE, whole.height, panels, outlines_around(rects))
