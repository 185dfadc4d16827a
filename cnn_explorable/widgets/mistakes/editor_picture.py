"""An image to paint on, with what has been changed in colour, beside the answer."""

import numpy as np

from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import ink_shades, signed_shades
from cnn_explorable.pictures.marks import Panel, Picture, Rect
from cnn_explorable.pictures.network.input_and_answer import SQUARE, AnswerSection, InputSection
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import HEADING, heading, legend, outlines_around

PIXELS = InputSection(GUTTER).tiles
BRUSH = 2  # pixels: about as wide as a stroke
_ANSWER = SQUARE + 2 * GUTTER
_RAMP = signed_shades(np.linspace(-1, 1, 56), 1)


def editor_picture(
    classes: tuple[str, ...],
    reading: Reading | None,
    original: np.ndarray,
    brush: tuple[int, int] | None,
    caption: str,
) -> Picture:
    """`brush` is the top left pixel under it."""
    image = reading.image if reading else original
    change = image - original
    shades = np.where(np.abs(change) > 0.01, signed_shades(change, 1), ink_shades(image))
    whole = Rect(GUTTER, 0, SQUARE, HEADING + SQUARE + 20)
    marks = heading(whole, "Try a fix", "drag or tap on it")
    marks += [PIXELS.mosaic(shades[..., None])]
    marks += legend(whole.right, whole.bottom - 5, "ink erased", "added", _RAMP)
    line = Rect(_ANSWER, HEADING + SQUARE, BESIDE - _ANSWER, 20)
    source = heading(line._replace(x=line.x - 10, y=line.y - 2), "", caption, line.width + 10)[1:]
    answer = AnswerSection(classes, _ANSWER, line.width).panels(reading)
    rects = [PIXELS.rect((*brush, 0), tuple(at + BRUSH - 1 for at in brush))] if brush else []
    panels = [Panel(whole, marks), *answer, Panel(line, source)]
    return Picture(BESIDE, whole.height, panels, outlines_around(rects))
