"""A layer's maps, large enough to study."""

from typing import Any

import ipywidgets
import numpy as np
import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.explain.arithmetic import explain
from cnn_explorable.explain.cells import INPUT, Cell, maps_of
from cnn_explorable.explain.map_choice import activated, crossing_pair, distinct_maps
from cnn_explorable.networks.layers import Conv, Pool
from cnn_explorable.pictures.colours import GREEN
from cnn_explorable.pictures.marks import Outline, Picture, Point, Rect
from cnn_explorable.pictures.network.input_and_answer import SQUARE, InputSection
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import WIDTH, Sheet
from cnn_explorable.widgets.core.checks import checked_channels
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.layer_selection import LayerSelection
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.feature_maps.overlay_picture import Overlay
from cnn_explorable.widgets.feature_maps.picture import (
    ChosenMaps,
    receptive_field_picture,
    receptive_field_text,
    thumbnail_tiles,
    thumbnails,
)

_TOP, _THUMBNAILS, _TRAIL, _LARGE = range(4)


class FeatureMaps(LayerSelection):
    """Five clear, different maps of `layer` before and after its activation, and two overlaid.

    `maps` and `overlaid` choose others. Pointing at a cell outlines the input behind it.
    """

    maps: Any = traitlets.Any(()).tag(redraw=True)
    overlaid: Any = traitlets.Any(()).tag(redraw=True)
    shared_scale = traitlets.Bool(False).tag(redraw=True)
    _cursor = traitlets.Int(None, allow_none=True).tag(redraw=True)  # among the thumbnails

    def __init__(
        self,
        source: Any = None,
        *,
        layer: str | None = None,
        pad: bool | None = None,
        data: Dataset | Examples | None = None,
    ) -> None:
        super().__init__(source, pad=pad, data=data)
        self.layer = self.layer_names()[0] if layer is None else layer
        self._layers = Choice("Layer", self.state, lambda name: setattr(self, "layer", name))
        self._pair = [
            Choice("Overlay map", self.state, lambda map_: self._overlay(map_, self.overlaid[1])),
            Choice("and", self.state, lambda map_: self._overlay(self.overlaid[0], map_)),
        ]
        keys = "Arrow keys move from cell to cell."
        labels = [f"The input, and two maps overlaid. {keys}"]
        labels += ["Every map. Arrow keys move; Enter shows one large or puts it away."]
        labels += ["What lies behind the cell.", f"The chosen maps. {keys}"]
        controls = [
            self._layers,
            self.button("Five different", lambda: setattr(self, "maps", self._suggested["maps"])),
            self.button("All maps", lambda: setattr(self, "maps", range(self.shape[-1]))),
            self.control("shared_scale", ipywidgets.ToggleButton(description="Shared scale")),
        ]
        self.lay_out(labels, [*controls, *self._pair])
        self._views[_TRAIL].add_class("cx-inspector").add_class("cx-still")

    def layer_names(self) -> list[str]:
        stages = self.network.stages
        return [stage.name for stage in stages if isinstance(stage.layer, Conv | Pool)] or [INPUT]

    def suggest(self) -> dict[str, Any]:
        maps = distinct_maps(self.network, self._probes, self.layer)
        pair = crossing_pair(self.network, self._probes, activated(self.network, self.layer))
        return {"maps": maps, "overlaid": pair, "_cursor": None}

    def pictures(self) -> list[Picture]:
        self.update_choices()
        network, reading = self.network, self.reading
        showing = (reading, self.layer, self.maps, self.overlaid, self.shared_scale)
        self.cached("panels", showing, self._paint)  # pointing moves only the outlines
        cell = self.selected()
        arithmetic = explain(network, reading, cell) if reading and cell else None
        top, large = (self._sheets[n].picture(self._panels[n], arithmetic) for n in (_TOP, _LARGE))
        cursor = [] if self._cursor is None else [thumbnail_tiles(self.shape).tile(self._cursor)]
        small = self._thumbnails._replace(overlay=[Outline(rect, GREEN) for rect in cursor])
        return [
            top,
            small,
            receptive_field_picture(*receptive_field_text(network, reading, cell)),
            large,
        ]

    def summary(self) -> str:
        maps = ", ".join(map(str, self.maps))
        cell = " ".join(receptive_field_text(self.network, self.reading, self.selected()))
        at = "" if self._cursor is None else f" At map {self._cursor}."
        return f"{self.layer}, showing maps {maps}.{at} {cell}"

    def selected(self) -> Cell | None:
        """Left alone, the strongest cell of the first map."""
        after = activated(self.network, self.layer)
        first = maps_of(self.network, self.reading, after)[..., self.maps[0]]
        place = map(int, np.unravel_index(first.argmax(), first.shape))
        return super().selected() or Cell(after, (*place, self.maps[0]))

    def on_point(self, picture: int, place: Point | None) -> None:
        if picture == _THUMBNAILS:
            index = place and thumbnail_tiles(self.shape).index_at(*place)
            self._cursor = index[2] if index else None
        else:
            super().on_point(picture, place)

    def on_click(self, picture: int, place: Point) -> None:
        if picture == _THUMBNAILS:
            self.on_point(picture, place)
            self.on_key(picture, "Enter")
        else:
            super().on_click(picture, place)

    def on_key(self, picture: int, key: str) -> None:
        if picture != _THUMBNAILS:
            super().on_key(picture, key)
        elif key == "Escape":
            self._cursor = None
        elif key in ARROWS:
            (right, down), tiles = ARROWS[key], thumbnail_tiles(self.shape)
            ahead = 0 if self._cursor is None else self._cursor + right + down * tiles.columns
            self._cursor = ahead if 0 <= ahead < tiles.count else self._cursor
        elif self._cursor is not None:
            others = [each for each in self.maps if each != self._cursor]
            self.maps = others if others and self._cursor in self.maps else [*others, self._cursor]

    def _paint(self) -> None:
        network, shared, x = self.network, self.shared_scale, SQUARE + 2 * GUTTER
        after = activated(network, self.layer)
        rows = [ChosenMaps(network, self.layer, self.maps, shared, 0)]
        if after != self.layer:
            rows.append(ChosenMaps(network, after, self.maps, shared, rows[0].bottom + 2))
        overlay = Overlay(network, after, self.overlaid, shared, Rect(x, 0, BESIDE - x, SQUARE))
        top = Sheet(BESIDE, [InputSection(GUTTER, network.input_shape), overlay])
        self._sheets = {_TOP: top, _LARGE: Sheet(WIDTH, rows)}
        self._panels = {n: sheet.panels(self.reading) for n, sheet in self._sheets.items()}
        self._thumbnails = thumbnails(maps_of(network, self.reading, self.layer), self.maps)
        self._layers.offer(self.layer_names(), self.layer)
        for choice, channel in zip(self._pair, self.overlaid, strict=True):
            choice.offer(range(self.shape[-1]), channel)

    def _overlay(self, *pair: int) -> None:
        self.overlaid = pair

    @traitlets.validate("maps")
    def _some_maps(self, proposal: Any) -> tuple[int, ...]:
        maps = checked_channels("maps", proposal.value, self.shape[-1])
        if not maps:
            raise InputError("maps is empty. Choose at least one.")
        return tuple(dict.fromkeys(maps))

    @traitlets.validate("overlaid")
    def _two_maps(self, proposal: Any) -> tuple[int, ...]:
        return checked_channels("overlaid", proposal.value, self.shape[-1], 2)
