"""A lens on one layer's maps, with a choice among them."""

from typing import Any

import traitlets

from ..explain.cells import shapes_of
from ..explain.telling import probe
from ..networks.network import Network
from .checks import checked_layer
from .sheet_lens import SheetLens


class MapLens(SheetLens):
    """A subclass gives `layer_names` and `suggest`, and keeps `_sheets` up to date.

    Its `pictures` begins with `settle`, which brings the choice of maps into line with the layer.
    """

    layer = traitlets.Unicode().tag(redraw=True)

    _settled: tuple[Network, str] | None = None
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
        self._probes = probe(network)
        shapes: dict[str, tuple[int, ...]] = {
            name: shape for name, shape in shapes_of(network).items() if len(shape) == 3
        }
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

    @traitlets.validate("layer")
    def _known(self, proposal: Any) -> str:
        return checked_layer(proposal.value, self.layer_names())
