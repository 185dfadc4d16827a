"""Max pooling beside average pooling, and what each forgives."""

from typing import Any

import ipywidgets
import numpy as np
import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.explain.cells import INPUT, Cell, maps_of, shapes_of, stage_and_source
from cnn_explorable.explain.map_choice import activated, crossing_pair
from cnn_explorable.explain.pooling import (
    Comparison,
    Disturbance,
    disturbed,
    input_behind,
    versions,
)
from cnn_explorable.ink.input_shape import blank_image
from cnn_explorable.networks.layers import Conv, Pool
from cnn_explorable.pictures.colours import GREEN
from cnn_explorable.pictures.marks import Outline, Picture, Point, number
from cnn_explorable.pictures.network.input_and_answer import InputSection
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import WIDTH, Sheet
from cnn_explorable.widgets.core.checks import checked_channels
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.layer_selection import LayerSelection
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.pooling_comparison.maps_picture import NAMES, PoolingRow, share_text
from cnn_explorable.widgets.pooling_comparison.numbers_picture import (
    block_picture,
    change_panels,
    disturbance_text,
)

_TOP, _BLOCK, _MAPS = range(3)
_LARGEST_WINDOW = 7
_LIMITS = {"right": (-4, 4), "down": (-4, 4), "noise": (0, 0.5)}


class PoolingComparison(LayerSelection):
    """Two `maps` of `layer` under windows of `size`, for the input as it is and as changed.

    The changed input is shifted `right` and `down` by whole pixels, and has `noise` added.
    """

    maps: Any = traitlets.Any(()).tag(redraw=True)
    size = traitlets.Int(2).tag(redraw=True)
    right = traitlets.Int(1).tag(redraw=True)
    down = traitlets.Int(0).tag(redraw=True)
    noise = traitlets.Float(0).tag(redraw=True)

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
        self._choices = [
            Choice("Layer", self.state, lambda name: setattr(self, "layer", name)),
            Choice("Maps", self.state, lambda map_: setattr(self, "maps", (map_, self.maps[1]))),
            Choice("and", self.state, lambda map_: setattr(self, "maps", (self.maps[0], map_))),
            Choice("Window", self.state, lambda size: setattr(self, "size", size)),
        ]
        sliders = [
            ipywidgets.IntSlider(0, *_LIMITS["right"], description="Shift right"),
            ipywidgets.IntSlider(0, *_LIMITS["down"], description="Shift down"),
            ipywidgets.FloatSlider(
                0, min=0, max=_LIMITS["noise"][1], step=0.02, description="Noise"
            ),
        ]
        controls = [*self._choices, ipywidgets.Box().add_class("cx-break")]
        controls += map(self.control, _LIMITS, sliders)
        labels = ["The input, and the changed input. Arrow keys shift it.", "One block’s numbers."]
        self.lay_out([*labels, "Two maps, pooled. Arrow keys move from block to block."], controls)
        self._views[_BLOCK].add_class("cx-inspector").add_class("cx-still")

    @property
    def changes(self) -> dict[str, float | None]:
        """How much each version of the whole layer changes, as a share; None if it is blank."""
        return dict(zip(NAMES, self._comparison.changes(), strict=True))

    def layer_names(self) -> list[str]:
        """What the network pools, and then its other convolutions' maps."""
        network, shapes = self.network, shapes_of(self.network)
        stages = network.stages
        names = [stage_and_source(network, s.name)[1] for s in stages if isinstance(s.layer, Pool)]
        names += [activated(network, s.name) for s in stages if isinstance(s.layer, Conv)]
        return [name for name in dict.fromkeys(names) if shapes[name][0] > 1] or [INPUT]

    def suggest(self) -> dict[str, Any]:
        """The window is the network's own, if it pools this layer."""
        following = self.network.stages[list(self._shapes).index(self.layer)].layer
        size = following.size if isinstance(following, Pool) else 2
        pair = crossing_pair(self.network, self._probes, self.layer)
        return {"maps": pair, "size": min(max(size, 2), self._sizes()[-1])}

    def pictures(self) -> list[Picture]:
        self.update_choices()
        showing = (self.reading, self.layer, self.maps, self.size, self._disturbance())
        self.cached("panels", showing, self._paint)  # pointing moves only the outlines
        cell, height = self.selected(), self._input_section.bottom + 4
        blocks = [line for row in self._rows for line in row.outlines(cell)] if cell else []
        region = input_behind(self.network, cell, self.size) if cell else None
        behind = self._input_section.rect(region) if region else None
        return [
            Picture(BESIDE, height, self._top, [Outline(behind, GREEN)] if behind else []),
            block_picture(self._comparison, self.maps, cell),
            Picture(WIDTH, self._sheets[_MAPS].height, self._panels, blocks),
        ]

    def summary(self) -> str:
        if (cell := self.selected()) is None:
            return "Nothing to read yet."
        row, column = (place // self.size for place in cell.index[:2])
        _, largest, average = self._comparison.original
        at = row, column, cell.index[2]
        changes = ", ".join(f"{name} {share_text(share)}" for name, share in self.changes.items())
        return (
            f"Map {at[2]}, {self.size} × {self.size} block at row {row}, column {column}: "
            f"max {number(largest[at])}, average {number(average[at])}. "
            f"Changed input, {disturbance_text(self._disturbance())}: {changes}."
        )

    def selected(self) -> Cell | None:
        """Left alone, or off the blocks, one where max and average differ in both maps."""
        if self.reading is None:
            return None
        _, largest, average = self._comparison.original
        cell = super().selected()
        if cell and cell.layer == self.layer and max(cell.index[:2]) < len(largest) * self.size:
            return cell
        gaps = np.sqrt((largest - average)[..., list(self.maps)].clip(0)).sum(axis=-1)
        row, column = divmod(int(gaps.argmax()), len(gaps))
        return Cell(self.layer, (row * self.size, column * self.size, self.maps[0]))

    def on_point(self, picture: int, place: Point | None) -> None:
        if picture == _MAPS:
            super().on_point(picture, place)

    def on_click(self, picture: int, place: Point) -> None:
        if picture == _MAPS:
            super().on_click(picture, place)

    def on_key(self, picture: int, key: str) -> None:
        cell, (right, down) = self.selected(), ARROWS.get(key, (0, 0))
        if key not in ARROWS:
            super().on_key(picture, key)
        elif picture == _TOP:
            self.right = int(np.clip(self.right + right, *_LIMITS["right"]))
            self.down = int(np.clip(self.down + down, *_LIMITS["down"]))
        elif cell:
            block = np.array(cell.index[:2]) // self.size + (down, right)
            corner = block.clip(0, self.shape[0] // self.size - 1) * self.size
            self.pinned = Cell(self.layer, (*corner.tolist(), cell.index[2]))

    def _paint(self) -> None:
        network, reading, layer = self.network, self.reading, self.layer
        image, photograph = blank_image(network.input_shape), network.reads_photographs
        if reading:
            image = disturbed(reading.image, self._disturbance(), photograph)
        self._input_section = InputSection(GUTTER, network.input_shape)
        changed = reading and network.read(image, frame=False)
        pooled = (versions(maps_of(network, each, layer), self.size) for each in (reading, changed))
        self._comparison = comparison = Comparison(layer, self.size, *pooled)
        first = PoolingRow(comparison, self.maps[0], 0)
        self._rows = [first, PoolingRow(comparison, self.maps[1], first.bottom + 4)]
        self._sheets = {_MAPS: Sheet(WIDTH, self._rows)}
        self._panels = self._sheets[_MAPS].panels(reading)
        self._top = self._input_section.panels(reading)
        self._top += change_panels(comparison, image, self._disturbance(), photograph)
        layers, first_map, second_map, window = self._choices
        layers.offer(self.layer_names(), layer)
        first_map.offer(range(self.shape[-1]), self.maps[0])
        second_map.offer(range(self.shape[-1]), self.maps[1])
        window.offer([(f"{size} × {size}", size) for size in self._sizes()], self.size)

    def _disturbance(self) -> Disturbance:
        return Disturbance(self.right, self.down, self.noise)

    def _sizes(self) -> range:
        return range(2, min(self.shape[0], _LARGEST_WINDOW) + 1)

    @traitlets.validate("maps")
    def _two_maps(self, proposal: Any) -> tuple[int, ...]:
        return checked_channels("maps", proposal.value, self.shape[-1], 2)

    @traitlets.validate("size", *_LIMITS)
    def _in_range(self, proposal: Any) -> float:
        name = proposal.trait.name
        low, high = _LIMITS.get(name) or (2, self._sizes()[-1])
        if not low <= proposal.value <= high:
            raise InputError(f"{name} must be from {low} to {high}, not {proposal.value}.")
        return proposal.value
