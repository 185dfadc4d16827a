"""A picture on the page, and the kernel's end of the scripts that report input on it."""

import asyncio
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import ipywidgets
import traitlets

from cnn_explorable.pictures.colours import GREEN
from cnn_explorable.pictures.marks import SHARPNESS, Outline, Picture, Point
from cnn_explorable.pictures.sections import NARROWEST, WIDEST, WIDTH
from cnn_explorable.pictures.svg import overlay_svg
from cnn_explorable.widgets.core.painter import Painter
from cnn_explorable.widgets.core.parts import switch_class

STATIC = Path(__file__).parents[1] / "static"


def input_module(name: str) -> str:
    return "".join((STATIC / part).read_text("utf-8") for part in ("reporter.js", name))


def reported(trait: traitlets.TraitType) -> Any:
    """A trait that the browser reports. An echo would arrive late, and undo newer input."""
    return trait.tag(sync=True, echo_update=False)


class Reporter(anywidget.AnyWidget):
    """Sets the traits that a message holds, passes it to `on_message`, and then says it is done."""

    def __init__(
        self, on_message: Callable[[dict[str, Any]], None] = lambda message: None, **traits: Any
    ) -> None:
        super().__init__(**traits)
        self._on_message = on_message
        self.on_msg(self._take)

    def _take(self, _: object, message: dict[str, Any], buffers: object) -> None:
        try:
            self.set_state(message.get("traits", {}))
            self._on_message(message)
        finally:
            if "id" in message:
                self.send({"done": message["id"]})


_PATIENCE_SECONDS = 3
_MOST_SHARPNESS = 4
ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}


class Screen(NamedTuple):
    """The `width` of a view and the `room` in its card, and device pixels to each of those."""

    width: float = 0
    room: float = WIDTH
    dark: bool = False
    density: float = 1


class Pointer(Reporter):
    _esm = input_module("pointer.js")
    painter: Any = traitlets.List().tag(sync=True)  # the ids of its manager and unseen canvas
    label = traitlets.Unicode().tag(sync=True)
    keys_used = traitlets.List([*ARROWS, "Enter", "Escape"]).tag(sync=True)
    screen = reported(traitlets.Dict())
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
        self._painter, self._overlay = Painter(), ipywidgets.HTML()
        self._on_click, self._on_key = on_click, on_key
        self._on_page, self._asked, self._received = False, 0, 0
        self.picture = Picture(1, 1, [], [])
        ids = [self._painter.manager.model_id, self._painter.unseen.model_id]
        self.pointer = Pointer(self._receive, label=label, painter=ids)
        self.pointer.observe(self._screen_changed, "screen")
        self.on_room: Callable[[], None] = lambda: None  # for a picture that takes its width
        self.pointer.observe(lambda change: on_point(change.new and self._at(change.new)), "point")
        self.pointer.observe(lambda change: on_drag(*map(self._at, change.new)), "drag")
        super().__init__([self._painter.canvas, self._overlay, self.pointer])
        self.add_class("cx-view")

    @property
    def screen(self) -> Screen:
        return Screen(**self.pointer.screen)

    @property
    def room(self) -> float:
        """How wide to make a picture that fills the card. Past `WIDEST` the page enlarges it."""
        return min(max(self.screen.room, NARROWEST), WIDEST)

    def show(self, picture: Picture) -> None:
        show_all([(self, picture)])

    def ask_for_receipt(self) -> None:
        """The page answers once it has all that has been sent so far, to any widget."""
        self._asked += 1
        self.pointer.send({"receipt": self._asked})

    async def delivered(self) -> None:
        """Wait for the last receipt, so that an animation leaves no backlog on a slow link."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._on_page and self._received < self._asked:
            await asyncio.sleep(0.005)
            if time.monotonic() > deadline:  # the page is closed, until it answers again
                self._on_page = False

    def _at(self, shares: list[float]) -> Point:
        return shares[0] * self.picture.width, shares[1] * self.picture.height

    def _paint(self, afresh: bool = False) -> None:
        width, _, dark, density = self.screen
        needed = math.ceil(density * width / self.picture.width - 0.25)
        scale = min(max(needed, SHARPNESS), _MOST_SHARPNESS)
        self._painter.paint(self.picture, scale, dark, afresh=afresh)

    def _screen_changed(self, change: Any) -> None:
        if Screen(**change.old).room != self.screen.room:
            self.on_room()
        self.show(self.picture)
        switch_class(self, "cx-dark", self.screen.dark)

    def _receive(self, message: dict[str, Any]) -> None:
        match message:
            case {"click": shares}:
                self._on_click(self._at(shares))
            case {"key": key}:
                self._on_key(key)
            case {"shown": True}:
                self._paint(afresh=True)
                self._on_page = True
            case {"received": number}:
                self._on_page, self._received = True, number


def show_all(pairs: list[tuple[View, Picture]]) -> None:
    """The tallest canvas goes first, since the browser needs longest for it."""
    for view, picture in sorted(pairs, key=lambda pair: -pair[1].height):
        view.picture = picture
        view._paint()
    for view, picture in pairs:
        view._overlay.value = overlay_svg(picture, view.screen.dark) + _chosen(picture)


def _chosen(picture: Picture) -> str:
    """Marks the place of the last green outline, which the page follows after a key."""
    rects = [m.rect for m in picture.overlay if isinstance(m, Outline) and m.colour == GREEN]
    if not rects:
        return ""
    x, y = rects[-1].middle
    place = f"left:{x / picture.width:.1%};top:{y / picture.height:.1%}"
    return f'<i class="cx-chosen" style="{place}"></i>'
