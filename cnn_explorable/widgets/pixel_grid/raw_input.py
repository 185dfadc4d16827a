"""A state's input as it was before it was framed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cnn_explorable.explain.pixels import (
    DETAIL,
    PHOTO_SIDE,
    brightness,
    halfway_framed,
    inked,
    made_up_photo,
    shrunk,
)
from cnn_explorable.ink.framing import SIDE
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.network.layout import PEN_WIDTH
from cnn_explorable.widgets.pixel_grid.framing_picture import STEPS


@dataclass(frozen=True, eq=False)
class RawInput:
    """Has `strokes` if drawn and `photo` if photographed; with neither, it came as 28×28."""

    network: Network
    reading: Reading | None
    strokes: list[np.ndarray] | None = None
    photo: np.ndarray | None = None

    @cached_property
    def page(self) -> np.ndarray:
        """(DETAIL, DETAIL) ink, or the photo's colours."""
        if self.photo is not None:
            return self.photo
        if self.strokes:
            return inked(self.strokes, PEN_WIDTH)
        image = self.reading.image if self.reading else np.zeros((SIDE, SIDE))
        return image.repeat(DETAIL // SIDE, axis=0).repeat(DETAIL // SIDE, axis=1)

    @cached_property
    def colours(self) -> np.ndarray:
        """uint8 (PHOTO_SIDE, PHOTO_SIDE, 3): the photo, or one made up from the ink."""
        photo = made_up_photo(self.page) if self.photo is None else self.photo
        return shrunk(photo, PHOTO_SIDE).round().astype(np.uint8)

    @cached_property
    def steps(self) -> dict[str, Reading]:
        """The reading after each step of framing. A photo is framed in one go."""
        if self.reading is None:
            return {}
        if self.strokes:
            images = halfway_framed(self.strokes, PEN_WIDTH, self.network.framing.size)
        elif self.photo is not None:
            images = {"off": 1 - shrunk(brightness(self.photo), SIDE) / 255}
        else:
            return dict.fromkeys(STEPS, self.reading)
        read = {step: self.network.read(image, frame=False) for step, image in images.items()}
        return read | {"on": self.reading}

    @property
    def colour_note(self) -> str:
        if self.photo is not None:
            return f"your photo, shrunk to {PHOTO_SIDE} × {PHOTO_SIDE} · point at any pixel"
        return "a made-up photo of the input · the pad’s Photo button takes your own"

    @property
    def framing_note(self) -> str:
        if self.photo is not None:
            return "a photo is cleaned and framed in one go"
        if self.strokes or self.reading is None:
            return "draw small or in a corner, then click a step"
        return "this image came framed, so no step changes it · draw your own"
