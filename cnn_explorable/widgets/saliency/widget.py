"""See which ink speaks for a class, and which against it."""

from functools import partial
from typing import Any

import ipywidgets
import numpy as np
import traitlets
from PIL import Image

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.explain.cells import INPUT, Cell, Region
from cnn_explorable.explain.saliency import covered_scores, gradient, log_odds
from cnn_explorable.ink.input_shape import blank_image
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import SHARPNESS, Picture, Point
from cnn_explorable.pictures.network.layout import ends_sheet
from cnn_explorable.pictures.sections import outlined_sheet
from cnn_explorable.widgets.core.checks import checked_choice, checked_place
from cnn_explorable.widgets.core.controls import Choice, next_class, next_place
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.saliency.picture import (
    Evidence,
    Pixel,
    by_pixel,
    pixel_at,
    pixel_words,
    saliency_panels,
    saliency_picture,
)

_COVERS = (1, 3, 5, 7, 9)
_ENDS = 0


class Saliency(InputWidget):
    """`target` names the class, or is "" for the answer. `cover` is the side of the cover."""

    target = traitlets.Unicode().tag(redraw=True)
    cover = traitlets.Int(5).tag(redraw=True)
    pointed: Any = traitlets.Any(None, help="A (row, column), or None.").tag(redraw=True)
    pinned: Any = traitlets.Any(None, help="The same, kept by a click.").tag(redraw=True)

    def __init__(self, network: Any = None, *, data: Dataset | Examples | None = None) -> None:
        super().__init__(network, data=data)
        self._menu = Choice("For and against", self.state, partial(setattr, self, "target"))
        sizes = ipywidgets.ToggleButtons(
            options=[(f"{side} × {side}", side) for side in _COVERS], description="Cover"
        )
        self.lay_out(
            [
                "The input and the answer. Arrow keys choose a class.",
                "The ink for and against the class. Arrow keys move from pixel to pixel.",
            ],
            [self._menu, self.control("cover", sizes)],
        )
        self.add_class("cx-choices")

    def adapt(self, network: Network) -> None:
        self._ends, self._side = ends_sheet(network), network.input_shape[0]
        if max((*(self.pointed or ()), *(self.pinned or ())), default=0) >= self._side:
            self.pointed = self.pinned = None
        self.target = self.target if self.target in network.classes else ""

    def pictures(self) -> list[Picture]:
        reading, classes = self.reading, self.network.classes
        self._menu.offer([("its answer", ""), *zip(classes, classes, strict=True)], self.target)
        self._covering = self.cached("covering", (reading, self.cover), self._start_covering)
        self.cached("panels", (reading, self.cover, self.target, len(self._covering)), self._paint)
        pixel, cells = self._pixel(), []
        if pixel:
            target = classes.index(self.evidence.name)
            cells = [Cell(INPUT, (*pixel, each)) for each in range(self.network.input_shape[2])]
            cells.append(Cell("softmax", (target,)))
        ends = outlined_sheet(self._ends, self._panels[0], [Region.of(cell) for cell in cells])
        return [ends, saliency_picture(self._panels[1], self.evidence, pixel)]

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        if self.reading and not self._covering:  # a still cannot wait for the job
            self._covering.append(covered_scores(self.network, self.reading.image, self.cover))
            self.redraw()
        return super().picture(note, scale)

    def summary(self) -> str:
        about = f"For and against {self.evidence.name}. " if self.reading else ""
        return about + pixel_words(self.evidence, self._pixel())

    def on_point(self, picture: int, place: Point | None) -> None:
        if place and picture == _ENDS:
            cell = self._ends.cell_at(*place)
            self.pointed = cell.index[:2] if cell and cell.layer == INPUT else None
        else:
            self.pointed = place and pixel_at(*place, self._side)

    def on_click(self, picture: int, place: Point) -> None:
        self.on_point(picture, place)
        if self.pointed:
            self.set_together(pinned=self.pointed, pointed=None)
        if picture == _ENDS and (cell := self._ends.cell_at(*place)) and cell.layer != INPUT:
            self.target = self.network.classes[cell.index[0]]

    def on_key(self, picture: int, key: str) -> None:
        if picture == _ENDS:
            self.target = next_class(self.network.classes, self.evidence.name, key)
        elif key in (*ARROWS, "Escape"):
            self.set_together(pinned=next_place(self._pixel(), key, self._side), pointed=None)

    def _start_covering(self) -> list[np.ndarray]:
        """A list that gets the scores' changes when the job is done."""
        found: list[np.ndarray] = []

        def done(changes: np.ndarray) -> None:
            found.append(changes)
            self.redraw()

        if self.reading:
            work = partial(covered_scores, self.network, self.reading.image, self.cover)
            self.jobs.start("cover", work, done)
        return found

    def _paint(self) -> None:
        self.evidence = self._weigh()
        self._panels = self._ends.panels(self.reading), saliency_panels(self.evidence)

    def _weigh(self) -> Evidence:
        unit = "light" if self.network.reads_photographs else "ink"
        if (reading := self.reading) is None:
            blank = blank_image(self.network.input_shape)
            return Evidence(
                self.target or "a class", blank, 0, blank, self.cover, by_pixel(blank), unit
            )
        name = self.target or reading.label
        target, scores = reading.classes.index(name), reading.layers[self.network.stages[-2].name]
        odds = float(log_odds(scores, target))
        lost = odds - log_odds(scores + self._covering[0], target) if self._covering else None
        slopes = gradient(self.network, reading.image, target)
        return Evidence(name, reading.image, odds, slopes, self.cover, lost, unit)

    def _pixel(self) -> Pixel | None:
        """Left alone, the pixel whose ink matters most."""
        strongest = int(np.abs(by_pixel(self.evidence.gradient * self.evidence.image)).argmax())
        return (
            (self.pointed or self.pinned or divmod(strongest, self._side)) if self.reading else None
        )

    @traitlets.validate("target", "cover", "pointed", "pinned")
    def _possible(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name == "target":
            return checked_choice(name, value, ("", *self.network.classes))
        if name == "cover" and value not in _COVERS:
            raise InputError(f"cover must be one of {_COVERS}, not {value!r}.")
        return value if name == "cover" or value is None else checked_place(name, value, self._side)
