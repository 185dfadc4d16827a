"""A widget whose cells can be pointed at, pinned and walked over."""

from typing import Any

import traitlets

from cnn_explorable.explain.cells import Cell
from cnn_explorable.pictures.marks import Point
from cnn_explorable.pictures.sections import Sheet
from cnn_explorable.widgets.core.checks import checked_cell
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget


class CellSelection(InputWidget):
    """A subclass keeps `_sheets` and `_shapes` up to date."""

    pointed = traitlets.Instance(Cell, allow_none=True).tag(redraw=True)
    pinned = traitlets.Instance(Cell, allow_none=True).tag(redraw=True)

    _sheets: dict[int, Sheet]  # by the number of the picture
    _shapes: dict[str, tuple[int, ...]]  # of what can be pointed at

    def selected(self) -> Cell | None:
        return self.pinned or self.pointed

    def on_point(self, picture: int, place: Point | None) -> None:
        self.pointed = self._sheets[picture].cell_at(*place) if place else None

    def on_click(self, picture: int, place: Point) -> None:
        cell = self._sheets[picture].cell_at(*place)
        self.pinned = None if cell == self.pinned else cell

    def on_key(self, picture: int, key: str) -> None:
        cell = None if key == "Escape" else self.selected()
        if key in ARROWS:
            cell = self._sheets[picture].neighbour(cell, *ARROWS[key])
        self.set_together(pinned=cell, pointed=None)

    @traitlets.validate("pointed", "pinned")
    def _existing(self, proposal: Any) -> Cell | None:
        return checked_cell(proposal.value, self._shapes)
