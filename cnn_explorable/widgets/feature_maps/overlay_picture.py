"""Two maps printed over each other, each in an ink of its own."""

import numpy as np
from PIL import ImageColor

from cnn_explorable.explain.cells import Cell, Region, maps_of, shapes_of
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import MUTED, ORANGE, PAPER
from cnn_explorable.pictures.marks import Cells, Mark, Panel, Rect, Text, number
from cnn_explorable.pictures.network.input_and_answer import SQUARE
from cnn_explorable.pictures.sections import HEADING, heading
from cnn_explorable.pictures.tiles import Tiles, snapped

_SECOND_INK = "#7d4fe0"  # not blue, which means negative
_INKS = np.array([ImageColor.getrgb(colour) for colour in (ORANGE, _SECOND_INK)])
_PAPER = np.array(ImageColor.getrgb(PAPER))
_STEPS = 12
_RAMP = 130


def blend(shares: np.ndarray) -> np.ndarray:
    """(..., 3) colours for (..., 2) shares of the two inks. Together they are nearly black."""
    passed = 1 - shares[..., None] * (1 - _INKS / _PAPER)
    return (_PAPER * passed.prod(axis=-2)).round().astype(np.uint8)


_MIXTURES = blend(np.array(list(np.ndindex(_STEPS + 1, _STEPS + 1))) / _STEPS)


def _mixed(rect: Rect, steps: np.ndarray) -> Cells:
    """From (rows, columns, 2) steps of the two inks. A palette's entry 0 is the transparent one."""
    entries = (1 + steps @ [_STEPS + 1, 1]).astype(np.uint8)
    return Cells(rect, entries.shape[1], entries.tobytes(), b"\xff" * 3 + _MIXTURES.tobytes())


class Overlay:
    """The positive values of a `pair` of the maps of `layer`, with a key to their right."""

    def __init__(
        self, network: Network, layer: str, pair: tuple[int, ...], shared: bool, area: Rect
    ) -> None:
        self.network, self.layer, self.pair, self.shared = network, layer, list(pair), shared
        side = shapes_of(network)[layer][0]
        self.tiles = Tiles(area.x, HEADING, side, 1, 1, snapped(SQUARE / side))
        self.bottom = HEADING + SQUARE
        self._head = area._replace(height=HEADING)
        self._key = Rect(area.x + SQUARE + 14, HEADING, area.width - SQUARE - 14, SQUARE)

    def panels(self, reading: Reading | None) -> list[Panel]:
        every = maps_of(self.network, reading, self.layer).clip(0)
        maps = every[..., self.pair]
        peaks = np.full(2, every.max()) if self.shared else maps.max(axis=(0, 1))
        steps = (maps / np.maximum(peaks, 1e-30) * _STEPS).round()
        note = f"{self.layer} · mixed where both respond"
        return [
            Panel(self._head, heading(self._head, "Two maps overlaid", note)),
            Panel(self.tiles.tile(0), [_mixed(self.tiles.tile(0), steps)]),
            *self._key_panels(peaks.tolist()),
        ]

    def _key_panels(self, peaks: list[float]) -> list[Panel]:
        """The numbers have panels of their own, so that a stroke resends no ramp."""
        x, _, width, _ = self._key
        panels, ramp = [], np.arange(_STEPS + 1)[None, :, None]
        keys = [
            (f"map {self.pair[0]}", (1, 0), number(peaks[0])),
            (f"map {self.pair[1]}", (0, 1), number(peaks[1])),
            ("both", (1, 1), "both largest"),
        ]
        for place, (name, inks, high) in enumerate(keys):
            y = HEADING + 62 * place
            bar = _mixed(Rect(x, y + 21, _RAMP, 12), ramp * inks)
            panels.append(Panel(Rect(x, y, width, 34), [Text(x, y + 14, name, 12, bold=True), bar]))
            ends: list[Mark] = [
                Text(x, y + 47, "0 or less", 11, MUTED),
                Text(x + _RAMP, y + 47, high, 11, MUTED, "right"),
            ]
            panels.append(Panel(Rect(x, y + 34, width, 20), ends))
        return panels

    def cell_at(self, x: float, y: float) -> Cell | None:
        index = self.tiles.index_at(x, y)
        return Cell(self.layer, (*index[:2], self.pair[0])) if index else None

    def rect(self, region: Region) -> Rect | None:
        if region.layer != self.layer or region.first != region.last:
            return None
        return self.tiles.rect((*region.first[:2], 0), region.last)
