"""A widget on one layer's maps, with a choice among them."""

from typing import Any

import traitlets

from cnn_explorable.explain.cells import shapes_of
from cnn_explorable.explain.map_choice import probe_network
from cnn_explorable.networks.network import Network
from cnn_explorable.widgets.core.cell_selection import CellSelection
from cnn_explorable.widgets.core.checks import checked_layer


class LayerSelection(CellSelection):
    """A subclass gives `layer_names` and `suggest`, and keeps `_sheets` up to date.

    Its `pictures` begins with `update_choices`, which fits the choice of maps to the layer.
    """

    layer = traitlets.Unicode().tag(redraw=True)

    _chosen_for: str | None = None  # the layer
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
        self._probes = probe_network(network)
        shapes: dict[str, tuple[int, ...]] = {
            name: shape for name, shape in shapes_of(network).items() if len(shape) == 3
        }
        if self._chosen_for is None or shapes != self._shapes:
            self._shapes, self._chosen_for = shapes, None
        if self.layer not in self.layer_names():
            self.layer = self.layer_names()[0]

    def update_choices(self) -> None:
        """A new layer resets the choices. New weights keep those that a person has made."""
        self.cached("choices", self.layer, self._choose)

    def _choose(self) -> None:
        afresh = self._chosen_for != self.layer
        if afresh:
            self.pinned = self.pointed = None
        suggested = self.suggest()
        for name, value in suggested.items():
            if afresh or getattr(self, name) == self._suggested[name]:
                setattr(self, name, value)
        self._chosen_for, self._suggested = self.layer, suggested

    @traitlets.validate("layer")
    def _known(self, proposal: Any) -> str:
        return checked_layer(proposal.value, self.layer_names())
