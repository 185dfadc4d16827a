"""`cx.save_png`: any figure as a file, for slides and reports."""

import io
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from cnn_explorable.errors import InputError
from cnn_explorable.files import write_atomically
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import SHARPNESS
from cnn_explorable.pictures.network.diagram import diagram
from cnn_explorable.pictures.png import stacked

_LEAST_SCALE, _MOST_SCALE = 0.5, 8
_PIXELS_AN_INCH = 96  # on a page


def save_png(figure: Any, path: str | PathLike[str], *, scale: float = SHARPNESS) -> None:
    """Save a widget as it is now, a chart, a `cx.show` or a network's diagram.

    The file has `scale` pixels for each one that the figure has on the page.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() != ".png":
        raise InputError(f"The file’s name must end in .png, and {path.name!r} does not.")
    if not (isinstance(scale, Real) and _LEAST_SCALE <= scale <= _MOST_SCALE):
        raise InputError(f"scale must be from {_LEAST_SCALE} to {_MOST_SCALE}, not {scale!r}.")
    if isinstance(figure, Network):
        image = stacked([diagram(figure.stages, figure.finding)], scale=scale)
    elif hasattr(figure, "picture"):
        image = figure.picture(scale=scale)
    else:
        kinds = "a widget, a network, or what cx.chart or cx.show gives"
        raise InputError(f"Give {kinds}, not a {type(figure).__name__}.")
    image.save(file := io.BytesIO(), "png", dpi=(_PIXELS_AN_INCH * scale,) * 2)
    try:
        write_atomically(path, file.getvalue())
    except OSError as error:
        raise InputError(f"'{path}' cannot be written: {error.strerror}.") from error
