"""A lens on one layer's maps, whose cells can be pointed at, pinned and walked over."""

from typing import Any

import traitlets

from ..errors import InputError
from ..explain.cells import Cell, shapes_of
from ..explain.telling import probe
from ..networks.network import Network
from ..pictures.sections import Sheet
from .choice import checked_layer
from .lens import Lens
from .view import ARROWS, Point


class MapLens(Lens):
    """A subclass gives `layer_names` and `suggest`, and keeps `_sheets` up to date.

    Its `pictures` begins with `settle`, which brings the choice of maps into line with the layer.
    """

    layer = traitlets.Unicode().tag(redraw=True)
    pointed = traitlets.Instance(Cell, allow_none=True).tag(redraw=True)
    pinned = traitlets.Instance(Cell, allow_none=True).tag(redraw=True)

    _sheets: dict[int, Sheet]  # by the number of the picture
    _settled: tuple[Network, str] | None = None
    _shapes: dict[str, tuple[int, ...]]
    _suggested: dict[str, Any]

    def layer_names(self) -> list[str]:
        """Those that can be chosen; the first is the default."""
        raise NotImplementedError

    def suggest(self) -> dict[str, Any]:
        """Values for the traits that depend on the layer."""
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the chosen layer: (rows, columns, maps)."""
        return self._shapes[self.layer]

    def adapt(self, network: Network) -> None:
        self._probes, shapes = probe(network), shapes_of(network)
        if self._settled is None or shapes != self._shapes:
            self._shapes, self._settled = shapes, None
        if self.layer not in self.layer_names():
            self.layer = self.layer_names()[0]

    def settle(self) -> None:
        """A new layer resets the choices. New weights keep those that a person has made."""
        if self._settled == (self.network, self.layer):
            return
        afresh = self._settled is None or self._settled[1] != self.layer
        if afresh:
            self.pinned = self.pointed = None
        suggested = self.suggest()
        for name, value in suggested.items():
            if afresh or getattr(self, name) == self._suggested[name]:
                setattr(self, name, value)
        self._settled, self._suggested = (self.network, self.layer), suggested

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
        with self.hold_trait_notifications():
            self.pinned, self.pointed = cell, None

    @traitlets.validate("layer")
    def _known(self, proposal: Any) -> str:
        return checked_layer(proposal.value, self.layer_names())

    @traitlets.validate("pointed", "pinned")
    def _existing(self, proposal: Any) -> Cell | None:
        if (cell := proposal.value) is not None:
            shape = self._shapes.get(cell.layer, ())
            inside = (0 <= place < side for place, side in zip(cell.index, shape, strict=False))
            if not len(cell.index) == len(shape) == 3 or not all(inside):
                raise InputError(f"No map has the cell {cell}. See reading.layers for the shapes.")
        return cell
