"""Paints pictures on ipycanvas. Every quirk of that library lives here.

Each painter has a canvas manager of its own and sends each frame as one message that names its
canvas. The shared manager names the canvas only when it changes, which freezes every canvas
after a page reload (ipycanvas issue 322). Sending the commands ourselves also allows palette
PNGs, which `put_image_data` does not.
"""

from typing import Any

import ipywidgets
from ipycanvas.canvas import COMMANDS, Canvas, _CanvasManager

from ..pictures.marks import SHARPNESS, Box, Cells, Line, Mark, Outline, Panel, Picture, Rect, Text
from ..pictures.png import encode

_FONTS = "Inter, 'Segoe UI', 'Helvetica Neue', Roboto, Arial, sans-serif"


class Painter:
    def __init__(self) -> None:
        self.manager = _CanvasManager()
        self.canvas = Canvas(_canvas_manager=self.manager, width=1, height=1)
        self._painted: dict[Rect, Panel] = {}

    def paint(self, picture: Picture, *, afresh: bool = False) -> None:
        """Send the panels that differ from those on the canvas or, `afresh`, all of them."""
        size = (round(picture.width * SHARPNESS), round(picture.height * SHARPNESS))
        panels = {panel.rect: panel for panel in picture.panels}
        frame = _Frame(self.canvas)
        if afresh or panels.keys() != self._painted.keys():
            self.canvas.width, self.canvas.height = size
            self._painted = {}
            frame.call("clearRect", 0, 0, picture.width, picture.height)
        changed = [panel for rect, panel in panels.items() if panel != self._painted.get(rect)]
        for panel in changed:
            frame.call("clearRect", *panel.rect)
            for mark in panel.marks:
                frame.draw(mark)
        if changed:
            self.manager._send_custom(frame.commands, frame.images)
        self._painted = panels


class _Frame:
    """One message in ipycanvas's wire format: [command, arguments, number of buffers]."""

    def __init__(self, canvas: Canvas) -> None:
        self.commands: list[list[Any]] = []
        self.images: list[bytes] = []
        self._style: dict[str, Any] = {}
        self.call("switchCanvas", ipywidgets.widget_serialization["to_json"](canvas, None))
        self.call("setTransform", SHARPNESS, 0, 0, SHARPNESS, 0, 0)
        self.set(image_smoothing_enabled=False)

    def call(self, command: str, *arguments: Any) -> None:
        self.commands.append([COMMANDS[command], arguments])

    def set(self, **style: Any) -> None:
        for name, value in style.items():
            if self._style.get(name) != value:
                self.call("set", Canvas.ATTRS[name], value)
        self._style |= style

    def draw(self, mark: Mark) -> None:
        match mark:
            case Text(x, y, text, size, colour, align, bold):
                font = f"{600 if bold else 400} {size}px {_FONTS}"
                self.set(font=font, fill_style=colour, text_align=align)
                # The browser's font may be wider than the one that the layout measured.
                limit = [round(mark.width + 1)] if len(text) > 6 else []
                self.call("fillText", text, round(x, 1), round(y, 1), *limit)
            case Box(rect, colour):
                self.set(fill_style=colour)
                self.call("fillRect", *rect)
            case Outline(rect, colour, width):
                self.set(stroke_style=colour, line_width=width)
                self.call("strokeRect", *rect.grown(width / 2))
            case Line(points, colour, width):
                self.set(stroke_style=colour, line_width=width)
                self.call("beginPath")
                for point in points:
                    self.call("lineTo", *point)
                self.call("stroke")
            case Cells(rect):
                image = mark.image()
                stretch = (rect.width / image.width, 0, 0, rect.height / image.height)
                self.call("save")
                self.call("transform", *stretch, rect.x, rect.y)
                self.commands.append([COMMANDS["putImageData"], [0, 0], 1])
                self.images.append(encode(image))
                self.call("restore")
