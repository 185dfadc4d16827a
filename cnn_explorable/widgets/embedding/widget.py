"""See the classes pull apart, layer by layer and step by step."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import traitlets
from PIL import Image

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.sampling import validation_images
from cnn_explorable.errors import InputError
from cnn_explorable.explain.cells import INPUT
from cnn_explorable.explain.neurons import dense_stages
from cnn_explorable.explain.projection import MOST_IMAGES, Projection
from cnn_explorable.networks.default_data import NO_DATA, data_for
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import SHARPNESS, Picture, Point, counted, percent
from cnn_explorable.pictures.network.layout import BESIDE
from cnn_explorable.widgets.core.checks import checked_channels, checked_layer
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.jobs import call_later
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.embedding.picture import (
    HEIGHT,
    image_panel,
    on_page,
    plane_overlay,
    plane_panel,
)

_REACH = 14  # from the pointer to a dot
_GLIDE_FRAMES, _FRAME_SECONDS = 7, 0.06


class Embedding(InputWidget):
    """Up to 1,000 validation images, placed by the values of `layer`, and the input among them.

    `pointed` is a row of `examples`, or None. A click makes that image the shared input.
    """

    layer = traitlets.Unicode().tag(redraw=True)
    pointed = traitlets.Int(None, allow_none=True).tag(redraw=True)

    def __init__(
        self,
        network: Any = None,
        *,
        layer: str | None = None,
        data: Dataset | Examples | None = None,
    ) -> None:
        super().__init__(network, data=data)
        self.examples: Examples | None = None
        self._source_of_examples: object = None
        self._title = ""
        self._projection: Projection | None = None
        self._points = np.empty((0, 2))  # on show: the projection's, or on their way there
        if layer is not None:
            self.layer = layer
        self._layers = Choice("Layer", self.state, partial(setattr, self, "layer"))
        self._earlier = self.button("← Earlier", partial(self._step, -1))
        self._later = self.button("Later →", partial(self._step, 1))
        label = "The images. Arrow keys move from dot to dot; Enter opens one."
        self.lay_out([label], [self._layers, self._earlier, self._later])

    @property
    def projection(self) -> Projection | None:
        """For the present network and layer, or None without images. It waits for no job."""
        if self._outdated():
            self._show(self._projector()(), glide=False)
        return self._projection

    def open_image(self, row: int) -> None:
        """Make one of `examples` the shared input."""
        if self.examples is None:
            raise InputError(NO_DATA)
        (row,) = checked_channels("row", [row], len(self.examples), 1)
        self.state.show_from(self.examples, row, "Dot")

    def adapt(self, network: Network) -> None:
        data = data_for(network, None) if self.data is None else self.data
        if data is not self._source_of_examples:
            self.examples, self._title = None, ""
            if data is not None:
                examples, self._title = validation_images(data, MOST_IMAGES)
                self.examples = examples if len(examples) else None
            self._source_of_examples, self._projection, self.pointed = data, None, None
        if self.layer not in (names := self._names()):
            dense = dense_stages(network)
            self.layer = names[names.index(dense[-1].name) - 1] if dense else names[-2]

    def pictures(self) -> list[Picture]:
        names = self._names()
        self._layers.offer(names, self.layer)
        self._earlier.disabled = self.layer == names[0]
        self._later.disabled = self.layer == names[-1]
        if self._outdated() and not self.jobs.busy("project"):  # or a Trainer would outrun them all
            self.jobs.start("project", self._projector(), self._show)
        shown, row = self._projection, self.pointed
        plane = partial(plane_panel, shown, self._points, self._note())
        own = None
        if shown and (reading := self.reading):
            own = self.cached("own", (shown, reading), partial(shown.place, reading.image))
        overlay = plane_overlay(own, None if row is None or not shown else self._points[row])
        panels = [
            self.cached("plane", (shown, self._points.tobytes()), plane),
            image_panel(*self._about(), self._title, self.network.reads_photographs),
        ]
        return [Picture(BESIDE, HEIGHT, panels, overlay)]

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        if projection := self.projection:
            self._show(projection, glide=False)
        return super().picture(note, scale)

    def summary(self) -> str:
        title, _, lines = self._about()
        layer = f"Placed by {self._projection.layer}: " if self._projection else ""
        return f"{layer}{self._note()} {title}: {', '.join(lines)}."

    def on_point(self, picture: int, place: Point | None) -> None:
        gaps = np.hypot(*(on_page(self._points) - place).T) if place and self._projection else []
        self.pointed = int(np.argmin(gaps)) if len(gaps) and min(gaps) < _REACH else None

    def on_click(self, picture: int, place: Point) -> None:
        self.on_point(picture, place)
        self.on_key(picture, "Enter")

    def on_key(self, picture: int, key: str) -> None:
        if key == "Enter" and self.pointed is not None:
            self.open_image(self.pointed)
        elif key == "Escape":
            self.pointed = None
        elif key in ARROWS and self._projection:
            self.pointed = 0 if self.pointed is None else self._neighbour(self.pointed, ARROWS[key])

    def _neighbour(self, row: int, arrow: tuple[int, int]) -> int:
        """The nearest dot that lies more that way than any other."""
        steps = on_page(self._points) - on_page(self._points[row])
        lengths = np.hypot(*steps.T)
        ahead = np.flatnonzero(steps @ arrow > 0.7 * lengths)
        return int(ahead[lengths[ahead].argmin()]) if len(ahead) else row

    def _names(self) -> list[str]:
        return [INPUT, *(stage.name for stage in self.network.stages)]

    def _step(self, by: int) -> None:
        names = self._names()
        self.layer = names[min(max(names.index(self.layer) + by, 0), len(names) - 1)]

    def _outdated(self) -> bool:
        shown, wanted = self._projection, (self.network, self.layer)
        return self.examples is not None and not (shown and (shown.network, shown.layer) == wanted)

    def _projector(self) -> Callable[[], Projection]:
        assert self.examples is not None
        previous = self._projection.points if self._projection else None
        return partial(Projection, self.network, self.examples, self.layer, previous)

    def _show(self, projection: Projection, glide: bool = True) -> None:
        """From layer to layer the dots glide, so that the eye can follow them."""
        shown = self._projection
        late = shown is not None and projection is not shown and not self._outdated()
        if projection.examples is self.examples and not late:
            self._projection = projection
            moves = glide and shown is not None and shown.layer != projection.layer
            self._glide(projection, _GLIDE_FRAMES if moves else 1)
        else:
            self.redraw()

    def _glide(self, projection: Projection, frames: int) -> None:
        if projection is not self._projection or self._points is projection.points:
            return self.redraw()
        if frames == 1:
            self._points = projection.points
        else:
            self._points = self._points + (projection.points - self._points) / frames
            call_later(_FRAME_SECONDS, partial(self._glide, projection, frames - 1))
        return self.redraw()

    def _note(self) -> str:
        if (shown := self._projection) is None:
            return NO_DATA if self.examples is None else "Placing the images…"
        mistakes = counted(int(shown.wrong.sum()), "mistake")
        return f"{mistakes} in {len(shown.examples):,} · it shows {shown.kept:.0%} of the variance."

    def _about(self) -> tuple[str, np.ndarray | None, list[str]]:
        """The pointed image, or else the input."""
        shown, row, reading = self._projection, self.pointed, self.reading
        if shown and row is not None:
            label = shown.examples.classes[shown.examples.labels[row]]
            lines = [f"labelled {label}", f"read as {shown.network.classes[shown.answers[row]]}"]
            return f"Dot {row}", shown.examples.images[row] / 255, lines
        if reading is None:
            return "Your input", None, ["nothing yet"]
        answer = f"read as {reading.label}, {percent(reading.confidence)}"
        return "Your input", reading.image, [answer]

    @traitlets.validate("layer", "pointed")
    def _existing(self, proposal: Any) -> Any:
        if proposal.trait.name == "layer":
            return checked_layer(proposal.value, self._names())
        if proposal.value is not None:
            checked_channels("pointed", [proposal.value], len(self.examples or ()), 1)
        return proposal.value
