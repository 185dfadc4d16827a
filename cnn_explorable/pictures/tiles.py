"""Where each number of an array lies on the page, and which number lies under a point."""

import math
from dataclasses import dataclass

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.pictures.colours import CLEAR, MUTED
from cnn_explorable.pictures.images import TINTS, colour_cells, image_cells, tinted_cells
from cnn_explorable.pictures.marks import SHARPNESS, Cells, Mark, Rect, Text

Index = tuple[int, ...]


def snapped(length: float) -> float:
    """Rounded down to whole canvas pixels, so that cells are equal and crisp, if it fills one."""
    return math.floor(length * SHARPNESS) / SHARPNESS or length


@dataclass(frozen=True)
class Tiles:
    """`count` square maps of `side` cells, `columns` to a row, `gap` cells apart."""

    x: float
    y: float
    side: int
    count: int
    columns: int
    cell: float
    gap: int = 0
    between_rows: float = 0

    @property
    def rows(self) -> int:
        return math.ceil(self.count / self.columns)

    @property
    def size(self) -> float:
        return self.side * self.cell

    @property
    def pitch(self) -> float:
        return (self.side + self.gap) * self.cell

    def tile(self, channel: int) -> Rect:
        row, column = divmod(channel, self.columns)
        y = self.y + row * (self.size + self.between_rows)
        return Rect(self.x + column * self.pitch, y, self.size, self.size)

    def rect(self, first: Index, last: Index) -> Rect:
        """Around the cells from `first` to `last`, each a (row, column, channel)."""
        tile, cell = self.tile(first[2]), self.cell
        rows, columns = last[0] - first[0] + 1, last[1] - first[1] + 1
        return Rect(tile.x + first[1] * cell, tile.y + first[0] * cell, columns * cell, rows * cell)

    def index_at(self, x: float, y: float) -> Index | None:
        tile_row, down = divmod(y - self.y, self.size + self.between_rows)
        tile_column, across = divmod(x - self.x, self.pitch)
        channel = int(tile_row * self.columns + tile_column)
        inside = 0 <= tile_column < self.columns and max(down, across) < self.size
        if not inside or not 0 <= channel < self.count:
            return None
        return int(down / self.cell), int(across / self.cell), channel

    def atlas(self, shades: np.ndarray, row: int) -> Cells:
        """One row of tiles as one image, from (side, side, count) palette entries."""
        first = row * self.columns
        strip = self._grid(shades[..., first : first + self.columns])
        return Cells.at(self.x, self.tile(first).y, strip, self.cell)

    def mosaic(self, shades: np.ndarray) -> Cells:
        """All the rows as one image, for tiles whose rows are `gap` cells apart too."""
        return Cells.at(self.x, self.y, self._grid(shades), self.cell)

    def colour_mosaic(self, colours: np.ndarray) -> Cells:
        """The same from (side, side, 3, count) colours from 0 to 255."""
        together = colour_cells(self.tile(0), colours.swapaxes(2, 3).reshape(self.side, -1, 3))
        shades = np.frombuffer(together.shades, np.uint8).reshape(self.side, self.side, -1)
        return self.mosaic(shades)._replace(palette=together.palette)

    def channels(self, image: np.ndarray) -> list[Cells]:
        """The first three tiles, as the red, green and blue of an image of 0..1."""
        return [tinted_cells(self.tile(n), 255 * image[..., n], TINTS[n]) for n in range(3)]

    def _grid(self, shades: np.ndarray) -> np.ndarray:
        count, span = shades.shape[-1], self.side + self.gap
        rows = math.ceil(count / self.columns)
        spaced = np.full((rows * self.columns, span, span), CLEAR, np.uint8)
        spaced[:count, : self.side, : self.side] = shades.transpose(2, 0, 1)
        grid = spaced.reshape(rows, self.columns, span, span).swapaxes(1, 2)
        return grid.reshape(rows * span, -1)[: -self.gap or None, : -self.gap or None]


@dataclass(frozen=True)
class Strip:
    """A list of `count` numbers that fills `area` in `rows`, wrapped like text."""

    area: Rect
    count: int
    rows: int

    @property
    def columns(self) -> int:
        return math.ceil(self.count / self.rows)

    def rect(self, place: int) -> Rect:
        row, column = divmod(place, self.columns)
        width, height = self.area.width / self.columns, self.area.height / self.rows
        return Rect(self.area.x + column * width, self.area.y + row * height, width, height)

    def index_at(self, x: float, y: float) -> Index | None:
        first = self.rect(0)
        place = (y - first.y) // first.height * self.columns + (x - first.x) // first.width
        return (int(place),) if self.area.holds(x, y) and place < self.count else None

    def atlas(self, shades: np.ndarray) -> Cells:
        filled = np.full(self.rows * self.columns, CLEAR, np.uint8)
        filled[: self.count] = shades
        return Cells(self.area, self.columns, filled.tobytes())


def thumbnail(tile: Rect, example: Examples, name: str, note: str = "") -> list[Mark]:
    """One image with up to two lines below it."""
    x, room = tile.x + tile.width / 2, tile.width + 10  # into the gaps beside it
    lines = [
        Text(x, tile.bottom + 13, name, 11.5, align="center", bold=True),
        Text(x, tile.bottom + 25, note, 10, MUTED, "center"),
    ]
    return [
        image_cells(tile, example.images[0] / 255, example.are_photographs),
        *(line.fitted(room, 9).within(room) for line in lines),
    ]


def mistake_thumbnail(
    tile: Rect, example: Examples, label: str, answer: str, note: str = ""
) -> list[Mark]:
    """Words get a line each, which leaves none for the `note`."""
    if max(len(label), len(answer)) > 2:
        return thumbnail(tile, example, label, f"→ {answer}")
    return thumbnail(tile, example, f"{label} → {answer}", note)
