"""A picture on the page, and the kernel's end of the scripts that report input on it."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from cnn_explorable.pictures.marks import Picture
from cnn_explorable.widgets.core.painter import Painter

STATIC = Path(__file__).parents[1] / "static"


def input_module(name: str) -> str:
    return "".join((STATIC / part).read_text("utf-8") for part in ("reporter.js", name))


def reported(trait: traitlets.TraitType) -> Any:
    """A trait that the browser reports. An echo would arrive late, and undo newer input."""
    return trait.tag(sync=True, echo_update=False)


class Reporter(anywidget.AnyWidget):
    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._take_report)

    def _take_report(self, _: object, message: dict[str, Any], buffers: object) -> None:
        self.set_state(message.get("traits", {}))


Point = tuple[float, float]
_PATIENCE_SECONDS = 3
ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}


class Pointer(Reporter):
    _esm = input_module("pointer.js")
    painter = traitlets.Unicode().tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)
    width = reported(traitlets.Int())
    drag = reported(traitlets.List())
    point = reported(traitlets.List(None, allow_none=True))


class View(ipywidgets.Box):
    """Shrinks with its parent. Callbacks get places in the picture's own pixels."""

    def __init__(
        self,
        label: str,
        on_point: Callable[[Point | None], None] = lambda place: None,
        on_click: Callable[[Point], None] = lambda place: None,
        on_key: Callable[[str], None] = lambda key: None,
        on_drag: Callable[[Point, Point], None] = lambda start, place: None,
    ) -> None:
        self._painter, self._outlines = Painter(), ipywidgets.HTML()
        self._on_click, self._on_key = on_click, on_key
        self._on_page, self._asked, self._received = False, 0, 0
        self.picture = Picture(1, 1, [], [])
        self.pointer = Pointer(label=label, painter=self._painter.manager.model_id)
        self.pointer.observe(lambda change: on_point(change.new and self._at(change.new)), "point")
        self.pointer.observe(lambda change: on_drag(*map(self._at, change.new)), "drag")
        self.pointer.on_msg(self._receive)
        super().__init__([self._painter.canvas, self._outlines, self.pointer])
        self.add_class("cx-view")

    def show(self, picture: Picture) -> None:
        show_all([(self, picture)])

    def ask_for_receipt(self) -> None:
        """The page answers once it has all that has been sent so far, to any widget."""
        self._asked += 1
        self.pointer.send(self._asked)

    async def delivered(self) -> None:
        """Wait for the last receipt, so that an animation leaves no backlog on a slow link."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._on_page and self._received < self._asked:
            await asyncio.sleep(0.005)
            if time.monotonic() > deadline:  # the page is closed, until it answers again
                self._on_page = False

    def _at(self, shares: list[float]) -> Point:
        return shares[0] * self.picture.width, shares[1] * self.picture.height

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        match message:
            case {"click": shares}:
                self._on_click(self._at(shares))
            case {"key": key}:
                self._on_key(key)
            case {"shown": True}:
                self._painter.paint(self.picture, afresh=True)
                self._on_page = True
            case {"received": number}:
                self._on_page, self._received = True, number


def show_all(pairs: list[tuple[View, Picture]]) -> None:
    """The tallest canvas goes first, since the browser needs longest for it."""
    for view, picture in sorted(pairs, key=lambda pair: -pair[1].height):
        view.picture = picture
        view._painter.paint(picture)
    for view, picture in pairs:
        view._outlines.value = _svg(picture)


def _svg(picture: Picture) -> str:
    """The outlines. On the canvas, each move of the pointer would resend the maps beneath."""
    shapes = [
        '<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" '.format(
            *line.rect.grown(line.width / 2)
        )
        + f'stroke="{line.colour}" stroke-width="{line.width}"/>'
        for line in picture.outlines
    ]
    box = f"0 0 {picture.width} {picture.height}"
    return f'<svg viewBox="{box}" fill="none" aria-hidden="true">{"".join(shapes)}</svg>'
