"""A sheet is a picture made of sections, each of which shows one layer of a reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cnn_explorable.explain.arithmetic import Arithmetic
from cnn_explorable.explain.cells import Cell, Region
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import CARD, GREEN, MUTED, signed_shades
from cnn_explorable.pictures.images import plane_cells
from cnn_explorable.pictures.marks import Cells, Mark, Outline, Panel, Picture, Rect, Text

WIDTH = 896  # fits a laptop's JupyterLab beside the file browser
NARROWEST, WIDEST = 236, 1200  # of a picture that takes its width from the page
NARROW = 700  # below this, as in style.css, parts lie one under another
HEADING = 26
LEGEND = 56
_REACH = 120  # how far an arrow key looks for the next cell


class Section(Protocol):
    @property
    def bottom(self) -> float: ...

    def panels(self, reading: Reading | None) -> list[Panel]: ...

    def cell_at(self, x: float, y: float) -> Cell | None: ...

    def rect(self, region: Region) -> Rect | None:
        """Where `region` is drawn, if in this section."""


@dataclass(frozen=True)
class Sheet:
    width: float
    sections: Sequence[Section]

    @property
    def height(self) -> float:
        return max((section.bottom for section in self.sections), default=0) + 4

    def panels(self, reading: Reading | None) -> list[Panel]:
        return [panel for section in self.sections for panel in section.panels(reading)]

    def picture(self, panels: list[Panel], arithmetic: Arithmetic | None) -> Picture:
        """With the explained cell outlined, and its map, and what it comes from."""
        outlines = []
        for region in [] if arithmetic is None else [*arithmetic.sources, *arithmetic.itself]:
            if rect := self.rect(region):
                outlines += highlight(rect)
        return Picture(self.width, self.height, panels, outlines)

    def cell_at(self, x: float, y: float) -> Cell | None:
        return next(filter(None, (section.cell_at(x, y) for section in self.sections)), None)

    def rect(self, region: Region) -> Rect | None:
        return next(filter(None, (section.rect(region) for section in self.sections)), None)

    def neighbour(self, cell: Cell | None, right: int, down: int) -> Cell | None:
        """The next cell in a direction, across gaps. From elsewhere, the sheet's first cell."""
        if cell is None or (rect := self.rect(Region.of(cell))) is None:
            places = ((x, y) for y in range(HEADING, 200, 4) for x in range(0, 200, 4))
            return next(filter(None, (self.cell_at(*place) for place in places)), None)
        x = rect.x + rect.width / 2 * (1 + right)
        y = rect.y + rect.height / 2 * (1 + down)
        places_ahead = ((x + right * far, y + down * far) for far in np.arange(0.2, _REACH))
        return next(filter(None, (self.cell_at(*place) for place in places_ahead)), cell)


def highlight(rect: Rect) -> list[Outline]:
    """A pale edge keeps the line visible on any colour."""
    return [Outline(rect.grown(-0.5), CARD, 3), Outline(rect, GREEN, 2)]


def heading(rect: Rect, title: str, note: str, room: float | None = None) -> list[Mark]:
    """A bold title and a quiet note, together at most `room` wide."""
    bold = Text(rect.x, rect.y + 17, title, 14, bold=True)
    quiet = Text(bold.x + bold.width + 10, bold.y, note, 12.5, MUTED)
    return [bold, quiet.within((room or rect.width) - bold.width - 10)]


def legend(right: float, y: float, low: str, high: str, shades: np.ndarray) -> list[Mark]:
    """A colour bar between two labels, ending at `right`, on the baseline `y`."""
    last = Text(right, y, high, 11, MUTED, "right")
    bar = Rect(round(right - last.width) - 5 - LEGEND, y - 9, LEGEND, 10)
    first = Text(bar.x - 5, y, low, 11, MUTED, "right")
    return [first, Cells(bar, len(shades), shades.tobytes()), last]


def pixel_legend(right: float, y: float, low: str, unit: str) -> list[Mark]:
    """For `plane_cells`."""
    first, bar, last = legend(right, y, low, f"1 {unit}", SIGNED_RAMP)
    assert isinstance(bar, Cells)
    return [first, plane_cells(bar.rect, np.linspace(0, 1, 25)[None], unit), last]


SIGNED_RAMP = signed_shades(np.linspace(-1, 1, LEGEND), 1)


def outlines_around(rects: list[Rect]) -> list[Outline]:
    return [line for rect in rects for line in highlight(rect)]


def outlined_sheet(sheet: Sheet, panels: list[Panel], regions: list[Region]) -> Picture:
    """With an outline around each of `regions` that is on the sheet."""
    rects = [rect for region in regions if (rect := sheet.rect(region))]
    return Picture(sheet.width, sheet.height, panels, outlines_around(rects))
