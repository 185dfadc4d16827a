"""See an image as numbers, a photo as three colours, and what framing is for."""

from functools import partial
from typing import Any

import ipywidgets
import numpy as np
import traitlets

from cnn_explorable.errors import InputError
from cnn_explorable.explain.cells import INPUT, maps_of
from cnn_explorable.explain.pixels import PHOTO_SIDE, brightness, square_photo
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.glyphs import in_unit_square
from cnn_explorable.ink.input_shape import CHANNEL_NAMES
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.marks import Panel, Picture, Point, number, percent
from cnn_explorable.pictures.network.input_and_answer import InputSection
from cnn_explorable.pictures.network.layer_names import pixel_word
from cnn_explorable.pictures.network.layout import GUTTER, ends_sheet
from cnn_explorable.pictures.sections import highlight
from cnn_explorable.widgets.core.checks import (
    checked_channels,
    checked_choice,
    checked_place,
    stepped,
)
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.pad_input import PAD_UNITS, PadDrawing, as_on_pad
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.pixel_grid.colour_picture import TILES, channel_panels, channels_picture
from cnn_explorable.widgets.pixel_grid.framing_picture import (
    STEPS,
    step_at,
    step_panels,
    steps_picture,
)
from cnn_explorable.widgets.pixel_grid.numbers_picture import (
    number_panels,
    number_tiles,
    numbers_picture,
)
from cnn_explorable.widgets.pixel_grid.raw_input import RawInput

VIEWS = ("numbers", "colour", "framing")
_CORNER = 0.45  # of the pad's side
_LABELS = [
    "What the network sees, and its answer. Arrow keys move from pixel to pixel.",
    "The numbers, the colours or the steps of framing. Arrow keys move among them.",
]


class PixelGrid(InputWidget):
    """`view` is "numbers", "colour" or "framing".

    `framing` is how far the input is framed here: "off", "centred", "resized" or "on". Widgets
    that share the input always get it framed.
    """

    view = traitlets.Any("numbers").tag(redraw=True)
    framing = traitlets.Any("on").tag(redraw=True)
    pixel = traitlets.Any((0, 0), help="A (row, column) of the image.").tag(redraw=True)
    channel = traitlets.Int(0, help="Of an image in colour: 0 is red.").tag(redraw=True)
    photo_pixel = traitlets.Any((28, 28), help="A (row, column) of the photo.").tag(redraw=True)
    _pointed = traitlets.Any(None, help="Shown in place of either.").tag(redraw=True)

    def __init__(self, source: Any = None, *, view: str = "numbers", **options: Any) -> None:
        super().__init__(source, **options)
        self.view = view
        self._raw, self._opening = RawInput(self.network, None), False
        if self.reading:  # an edge, where the numbers are neither 0 nor 1
            self.pixel = divmod(np.abs(self._plane(self.reading) - 0.6).argmin(), self._side)
        self._follow_input()
        self.photo_pixel = divmod(self.photo[..., 0].argmin(), PHOTO_SIDE)
        views = ipywidgets.ToggleButtons(options=[(name.capitalize(), name) for name in VIEWS])
        steps = ipywidgets.ToggleButtons(options=STEPS)
        corner = self.button("Put it in a corner", self._put_in_corner)
        self._channels = Choice("colour", self.state, partial(setattr, self, "channel"))
        controls = [self.control("view", views), self._channels, ipywidgets.Label("framing")]
        controls += [self.control("framing", steps), corner]
        self.lay_out(_LABELS, controls)

    @property
    def seen(self) -> Reading | None:
        """What the network makes of the input, framed as far as `framing` says."""
        return self.reading if self.framing == "on" else self._raw.steps.get(self._step())

    @property
    def photo(self) -> np.ndarray:
        """The uint8 (56, 56, 3) photo of the colour view."""
        return self._raw.colours

    def adapt(self, network: Network) -> None:
        self._ends = ends_sheet(network)
        self._seen = InputSection(GUTTER, network.input_shape, split=True).tiles
        self.channel, self._pointed = min(self.channel, network.input_shape[2] - 1), None
        self.pixel = stepped(self.pixel, (0, 0), self._side)
        self._channels.layout.display = None if network.input_shape[2] == 3 else "none"

    def pictures(self) -> list[Picture]:
        self._follow_input()
        seen, basis = self.seen, (self._raw, self.view, self._step(), self.channel)
        image, unit = self._plane(seen), pixel_word(self.network, self.channel)
        self._channels.offer(zip(CHANNEL_NAMES, range(3), strict=True), self.channel)
        top, panels = self.cached(  # pointing repaints little
            "panels", basis, lambda: (self._ends.panels(seen), self._below(image, unit))
        )
        ends = self._ends.picture(top, None)
        if self.view == "colour":
            return [ends, channels_picture(panels, self.photo, self._shown(), self.network)]
        if self.view == "framing":
            return [ends, steps_picture(panels, self._step())]
        pixel = (*self._shown(), self.channel)
        ends = ends._replace(overlay=highlight(self._seen.rect(pixel, pixel)))
        return [ends, numbers_picture(panels, image, self._shown(), unit)]

    def summary(self) -> str:
        if (seen := self.seen) is None:
            return "Nothing to read yet."
        answer = f"Framing {self._step()}: read as {seen.label}, {percent(seen.confidence)}."
        if self.view == "framing":
            steps = ", ".join(f"{step} {each.label}" for step, each in self._raw.steps.items())
            return f"{answer} At each step: {steps}."
        if self.view == "numbers":
            return "{} Row {}, column {}: {}.".format(
                answer, *self._shown(), number(self._plane(seen)[self._shown()])
            )
        (row, column), colour = self._shown(), self.photo[self._shown()]
        whose = "Made-up" if self._raw.photo is None else "Your"
        parts = "red {}, green {}, blue {}, brightness {:.0f}".format(*colour, brightness(colour))
        return f"{answer} {whose} photo, row {row}, column {column}: {parts}."

    def on_point(self, picture: int, place: Point | None) -> None:
        tiles = {
            ("numbers", 0): self._seen,
            ("numbers", 1): number_tiles(self._side),
            ("colour", 1): TILES,
        }
        under = tiles.get((self.view, picture))
        index = under.index_at(*place) if under and place else None
        self._pointed = index[:2] if index else None

    def on_click(self, picture: int, place: Point) -> None:
        self.on_point(picture, place)
        if self._pointed and not picture and (index := self._seen.index_at(*place)):
            self.channel = index[2]
        if self._pointed:
            self._keep(self._pointed)
        if self.view == "framing" and picture:
            self.framing = step_at(place[0]) or self.framing

    def on_drag(self, picture: int, start: Point, place: Point) -> None:
        self.on_click(picture, place)

    def on_key(self, picture: int, key: str) -> None:
        arrow = ARROWS.get(key, (0, 0))
        if self.view != "framing":
            self._keep(
                stepped(self._shown(), arrow, PHOTO_SIDE if self.view == "colour" else self._side)
            )
        elif steps := list(self._raw.steps):
            self.framing = steps[(steps.index(self._step()) + sum(arrow)) % len(steps)]

    @property
    def _side(self) -> int:
        return self.network.input_shape[0]

    def _plane(self, reading: Reading | None) -> np.ndarray:
        return maps_of(self.network, reading, INPUT)[..., self.channel]

    def _shown(self) -> tuple[int, int]:
        return self._pointed or (self.photo_pixel if self.view == "colour" else self.pixel)

    def _keep(self, place: tuple[int, int]) -> None:
        name = "photo_pixel" if self.view == "colour" else "pixel"
        self.set_together(**{name: place}, _pointed=None)

    def _step(self) -> str:
        """`framing`, unless the input has no such step."""
        return "on" if self.framing == "on" or self.framing not in self._raw.steps else self.framing

    def _below(self, image: np.ndarray, unit: str) -> list[Panel]:
        raw, opening = self._raw, "opening your photo…" if self._opening else ""
        if self.view == "colour":
            return channel_panels(raw.colours, opening or raw.colour_note)
        if self.view == "framing":
            return step_panels(raw.page, raw.steps, raw.network, opening or raw.framing_note)
        return number_panels(image, unit)

    def _follow_input(self) -> None:
        self.cached("input", self.reading, self._take_input)

    def _take_input(self) -> None:
        reading, source = self.reading, self.state.source
        strokes = as_on_pad(source) if reading and isinstance(source, Drawing) else None
        self._raw = raw = RawInput(self.network, reading, strokes)
        self._opening = bool(reading and not strokes and self.state.reframed)
        if self._opening:
            self.jobs.start("photo", partial(square_photo, source), partial(self._opened, raw))

    def _opened(self, raw: RawInput, photo: np.ndarray) -> None:
        if raw is self._raw:
            self._raw, self._opening = RawInput(raw.network, raw.reading, photo=photo), False
            self.redraw()

    def _put_in_corner(self) -> None:
        if not self._raw.strokes:
            raise InputError("Only a drawing can be moved. Draw one, or press Example.")
        strokes = [each * _CORNER * PAD_UNITS for each in in_unit_square(self._raw.strokes).strokes]
        self.state.show(PadDrawing(strokes), caption="The same drawing, small and in a corner.")
        self.framing = "off"

    @traitlets.validate("view", "framing")
    def _known(self, proposal: Any) -> str:
        name = proposal.trait.name
        self._pointed = None  # it is a place in the view before
        return checked_choice(name, proposal.value, VIEWS if name == "view" else STEPS)

    @traitlets.validate("channel")
    def _existing(self, proposal: Any) -> int:
        return checked_channels("channel", [proposal.value], self.network.input_shape[2], 1)[0]

    @traitlets.validate("pixel", "photo_pixel")
    def _inside(self, proposal: Any) -> tuple[int, int]:
        name = proposal.trait.name
        return checked_place(name, proposal.value, self._side if name == "pixel" else PHOTO_SIDE)
