"""Painting on the pixels of a state's image."""

import numpy as np

from cnn_explorable.ink.input_shape import blank_image
from cnn_explorable.pictures.marks import Picture, Point
from cnn_explorable.widgets.core.controls import next_place
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.mistakes.editor_picture import BRUSH, editor_picture, pixel_tiles

Pixel = tuple[int, int]
_EDITED = ", edited"


class PixelEditor:
    """`brush` is where the brush hovers. Any other input to the state starts afresh."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.brush: Pixel | None = None
        self._edited: np.ndarray | None = None
        self._original = self._image
        self._stroke: tuple[Point, Point] | None = None  # where a drag began, and where it last was

    @property
    def _image(self) -> np.ndarray:
        reading = self.state.reading
        return reading.image if reading else blank_image(self.state.network.input_shape)

    @property
    def changed(self) -> bool:
        is_edited = self._edited is not None and self.state.source is self._edited
        return is_edited and self._original.shape == self._image.shape

    def picture(self) -> Picture:
        state, original = self.state, self._original if self.changed else self._image
        return editor_picture(state.network, state.reading, original, self.brush, state.caption)

    def point(self, place: Point | None) -> None:
        self.brush, self._stroke = place and self._pixel_at(*place), None

    def drag(self, start: Point, place: Point, ink: float) -> None:
        """Only the newest place of a drag arrives, so the way to it is filled in."""
        last = self._stroke[1] if self._stroke and self._stroke[0] == start else start
        self._stroke, self.brush = (start, place), self._pixel_at(*place)
        way = (self._pixel_at(x, y) for x, y in np.linspace(last, place, 4 * len(self._image)))
        self.paint([pixel for pixel in way if pixel], ink)

    def press(self, key: str, ink: float) -> None:
        if key != "Enter":
            self.brush = next_place(self.brush, key, len(self._image) - BRUSH + 1)
        elif self.brush:
            self.paint([self.brush], ink)

    def paint(self, pixels: list[Pixel], ink: float) -> None:
        image = self._image.copy()
        for row, column in pixels:
            image[row : row + BRUSH, column : column + BRUSH] = ink
        if not np.array_equal(image, self._image):
            if not self.changed:
                self._original = self._image
            self._edited, caption = image, self.state.caption.removesuffix(_EDITED)
            self.state.show(image, frame=False, caption=caption and caption + _EDITED)

    def undo(self) -> None:
        if self.changed:
            caption = self.state.caption.removesuffix(_EDITED)
            self.state.show(self._original, frame=False, caption=caption)

    def _pixel_at(self, x: float, y: float) -> Pixel | None:
        """The top left pixel of a brush that is centred on a place."""
        pixels = pixel_tiles(self.state.network)
        if not pixels.tile(0).holds(x, y):
            return None
        offsets = np.array([y - pixels.y, x - pixels.x]) / pixels.cell - BRUSH / 2
        row, column = np.clip(np.rint(offsets), 0, pixels.side - BRUSH)
        return int(row), int(column)
