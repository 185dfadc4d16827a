"""Paints pictures on ipycanvas. Every quirk of that library lives here.

Each painter has a canvas manager of its own and sends each frame as one message that names its
canvas. The shared manager names the canvas only when it changes, which freezes every canvas
after a page reload (ipycanvas issue 322). Sending the commands ourselves also allows palette
PNGs, which `put_image_data` does not.
"""

import json
from typing import Any

import ipywidgets
import numpy as np
from ipycanvas.canvas import COMMANDS, Canvas, _CanvasManager

from cnn_explorable.pictures.colours import CLEAR, dark_colour
from cnn_explorable.pictures.marks import (
    Box,
    Cells,
    Dots,
    Line,
    Mark,
    Outline,
    Panel,
    Picture,
    Rect,
    Text,
)
from cnn_explorable.pictures.png import png_bytes
from cnn_explorable.widgets.core.jobs import call_later
from cnn_explorable.widgets.core.parts import free_when_unused

_FONTS = "Inter, 'Segoe UI', 'Helvetica Neue', Roboto, Arial, sans-serif"
_LONGEST_PAINT_SECONDS = 10


class Painter:
    """A frame's grids travel as one image, and are copied from an unseen canvas to their places."""

    def __init__(self) -> None:
        self.manager = _CanvasManager()
        self.canvas, self.unseen = (
            Canvas(_canvas_manager=self.manager, width=1, height=1) for _ in range(2)
        )
        free_when_unused(self.unseen)
        self._painted: dict[Rect, Panel] = {}
        self._look: object = None

    def paint(self, picture: Picture, scale: int, dark: bool, *, afresh: bool = False) -> None:
        """Send the panels that differ from those on the canvas or, `afresh`, all of them."""
        if self.canvas.comm is None:  # closed
            return
        panels = {panel.rect: panel for panel in picture.panels}
        look = picture.width, picture.height, scale, dark, list(panels)
        afresh, self._look = afresh or look != self._look, look
        changed = [p for p in picture.panels if afresh or p != self._painted[p.rect]]
        self._painted = panels
        if afresh:
            self.canvas.width = round(picture.width * scale)
            self.canvas.height = round(picture.height * scale)
        elif not changed:
            return
        frame = _Frame(self.unseen, dark)
        frame.load([mark for panel in changed for mark in panel.marks if isinstance(mark, Cells)])
        frame.call("switchCanvas", _reference(self.canvas))
        frame.call("setTransform", scale, 0, 0, scale, 0, 0)
        frame.set(image_smoothing_enabled=False)
        whole = Rect(0, 0, picture.width, picture.height)
        for rect in [whole] if afresh else [panel.rect for panel in changed]:
            frame.call("clearRect", *rect)
        for panel in changed:
            for mark in panel.marks:
                frame.draw(mark)
        text = json.dumps(frame.commands, separators=(",", ":"), ensure_ascii=False).encode()
        self.manager.send({"shape": [len(text)], "dtype": "uint8"}, [text, *frame.buffers])
        # The frame names the canvases, so they must outlive a widget that is freed meanwhile.
        canvases = [self.canvas, self.unseen]
        call_later(_LONGEST_PAINT_SECONDS, canvases.clear)


def _reference(canvas: Canvas) -> str:
    return ipywidgets.widget_serialization["to_json"](canvas, None)


def _brief(number: float) -> float:
    return int(number) if number.is_integer() else round(float(number), 4)


class _Frame:
    """One message in ipycanvas's wire format: [command, arguments, number of buffers]."""

    def __init__(self, unseen: Canvas, dark: bool) -> None:
        self.commands: list[list[Any]] = []
        self.buffers: list[bytes] = []
        self._unseen, self._dark = unseen, dark
        self._places: dict[Cells, tuple[int, int]] = {}
        self._style: dict[str, Any] = {}

    def load(self, grids: list[Cells]) -> None:
        """Put `grids` on the unseen canvas, in an image for each palette."""
        unseen, top = self._unseen, 0
        for palette in dict.fromkeys(grid.palette for grid in grids):
            own = [grid for grid in grids if grid.palette == palette]
            sheet, places = packed(own)
            image = sheet.image(self._dark)
            self.call("switchCanvas", _reference(unseen))
            self.call("clearRect", 0, top, image.width + 1, image.height + 1)
            self.commands.append([COMMANDS["putImageData"], [0, top], 1])
            self.buffers.append(png_bytes(image))
            self._places |= {grid: (x, top + y) for grid, (x, y) in zip(own, places, strict=True)}
            top += image.height + 1
            unseen.width, unseen.height = max(unseen.width, image.width), max(unseen.height, top)

    def call(self, command: str, *arguments: Any) -> None:
        brief = [_brief(part) if isinstance(part, float) else part for part in arguments]
        self.commands.append([COMMANDS[command], brief])

    def call_with_arrays(self, command: str, arrays: list[np.ndarray], *numbers: float) -> None:
        """In binary, which takes half the room."""
        named = [{"shape": a.shape, "dtype": "float32", "idx": n} for n, a in enumerate(arrays)]
        self.commands.append([COMMANDS[command], [*named, *numbers], len(arrays)])
        self.buffers += [array.astype(np.float32).tobytes() for array in arrays]

    def set(self, **style: Any) -> None:
        for name, value in style.items():
            if self._style.get(name) != value:
                self.call("set", Canvas.ATTRS[name], value)
        self._style |= style

    def draw(self, mark: Mark) -> None:
        colour = "" if isinstance(mark, Cells) else mark.colour
        colour = dark_colour(colour) if self._dark else colour
        match mark:
            case Text(x, y, text, size, _, align, bold):
                font = f"{600 if bold else 400} {size}px {_FONTS}"
                self.set(font=font, fill_style=colour, text_align=align)
                # The browser's font may be wider than the one that the layout measured.
                limit = [round(mark.width + 1)] if len(text) > 4 else []
                self.call("fillText", text, round(x, 1), round(y, 1), *limit)
            case Box(rect):
                self.set(fill_style=colour)
                self.call("fillRect", *rect)
            case Outline(rect, _, width):
                self.set(stroke_style=colour, line_width=width)
                self.call("strokeRect", *rect.grown(width / 2))
            case Line(points, _, width):
                self.set(stroke_style=colour, line_width=width)
                self.call_with_arrays("strokeLines", [np.ravel(points)])
            case Dots(points, radius, _, ring) if points:
                if ring:
                    self.set(stroke_style=colour, line_width=ring)
                else:
                    self.set(fill_style=colour)
                command = "strokeCircles" if ring else "fillCircles"
                self.call_with_arrays(command, list(np.transpose(points)), radius)
            case Cells(rect, columns, shades):
                across, down = rect.width / columns, rect.height * columns / len(shades)
                x, y = self._places[mark]
                self.call("save")
                self.call("beginPath")
                self.call("rect", *rect)
                self.call("clip")
                self.call("transform", across, 0, 0, down, rect.x, rect.y)
                self.call("drawImage", _reference(self._unseen), -x, -y)
                self.call("restore")


_LEAST_WIDTH = 256


def packed(grids: list[Cells]) -> tuple[Cells, list[tuple[int, int]]]:
    """Grids of one palette in one image, a cell apart, and the (x, y) of each.

    A browser takes about 3 ms to open each image, however small.
    """
    arrays = [np.frombuffer(grid.shades, np.uint8).reshape(-1, grid.columns) for grid in grids]
    width = max(_LEAST_WIDTH, *(grid.columns for grid in grids))
    places, x, y, bottom = [], 0, 0, 0
    for array in arrays:
        rows, columns = array.shape
        if x + columns > width:
            x, y = 0, bottom + 1
        places.append((x, y))
        x, bottom = x + columns + 1, max(bottom, y + rows)
    sheet = np.full((bottom, width), CLEAR, np.uint8)
    for array, (x, y) in zip(arrays, places, strict=True):
        sheet[y : y + array.shape[0], x : x + array.shape[1]] = array
    rect = Rect(0, 0, width, bottom)
    return grids[0]._replace(rect=rect, columns=width, shades=sheet.tobytes()), places
