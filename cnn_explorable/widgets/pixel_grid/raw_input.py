"""A state's input as it was before it was framed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cnn_explorable.explain.pixels import (
    DETAIL,
    PHOTO_SIDE,
    at_side,
    brightness,
    halfway_framed,
    inked,
    made_up_photo,
)
from cnn_explorable.ink.input_shape import blank_image, in_every_channel
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.network.layout import PEN_WIDTH
from cnn_explorable.widgets.pixel_grid.framing_picture import STEPS


@dataclass(frozen=True, eq=False)
class RawInput:
    """Has `strokes` if drawn and `photo` if photographed; with neither, it came framed."""

    network: Network
    reading: Reading | None
    strokes: list[np.ndarray] | None = None
    photo: np.ndarray | None = None

    @cached_property
    def page(self) -> np.ndarray:
        """The ink, the photo's colours or the framed image, from 0 to 1."""
        if self.photo is not None:
            return self.photo / 255
        if self.strokes:
            return inked(self.strokes, PEN_WIDTH)
        return self.reading.image if self.reading else blank_image(self.network.input_shape)

    @cached_property
    def colours(self) -> np.ndarray:
        """uint8 (PHOTO_SIDE, PHOTO_SIDE, 3): the photo, or one made up from the ink."""
        page = at_side(np.rint(255 * self.page).astype(np.uint8), DETAIL)
        if page.ndim == 2:
            page = in_every_channel(page, 3) if self._is_photograph else made_up_photo(page / 255)
        return at_side(page, PHOTO_SIDE)

    @property
    def _is_photograph(self) -> bool:
        return self.page.ndim == 3 or (self.network.reads_photographs and not self.strokes)

    @cached_property
    def steps(self) -> dict[str, Reading]:
        """The reading after each step of framing. A photo is framed in one go."""
        if self.reading is None:
            return {}
        network, side = self.network, self.network.input_shape[0]
        if self.strokes:
            images = halfway_framed(self.strokes, PEN_WIDTH, network.framing.size, side)
        elif self.photo is not None:
            small = at_side(self.photo, side) / 255
            grey = brightness(small) if network.reads_photographs else 1 - brightness(small)
            images = {"off": small if network.input_shape[2] == 3 else grey}
        else:
            return dict.fromkeys(STEPS, self.reading)
        read = {step: self.network.read(image, frame=False) for step, image in images.items()}
        return read | {"on": self.reading}

    @property
    def colour_note(self) -> str:
        if self.photo is not None:
            return f"your photo, shrunk to {PHOTO_SIDE} × {PHOTO_SIDE} · point at any pixel"
        if self._is_photograph:
            return f"the input, at {PHOTO_SIDE} × {PHOTO_SIDE} · point at any pixel"
        return "a made-up photo of the input · the pad’s Photo button takes your own"

    @property
    def framing_note(self) -> str:
        if self.photo is not None:
            done = "cropped" if self.network.reads_photographs else "cleaned"
            return f"a photo is {done} and framed in one go"
        if self.strokes or self.reading is None:
            return "draw small or in a corner, then click a step"
        own = "give your own" if self.network.reads_photographs else "draw your own"
        return f"this image came framed, so no step changes it · {own}"
