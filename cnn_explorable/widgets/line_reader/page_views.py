"""The boxed page and one line's tiles, which share a chosen character."""

from collections.abc import Callable

import numpy as np

from cnn_explorable.ink.lines.writing import Writing
from cnn_explorable.pictures.marks import Point
from cnn_explorable.widgets.core.view import ARROWS, View, show_all
from cnn_explorable.widgets.line_reader.characters_picture import line_picture, place_at
from cnn_explorable.widgets.line_reader.page_picture import PageLayout, lay_out, page_picture


class PageViews:
    """`chosen` is a (line, character). A click or Enter keeps it, and gives `on_pick` its image."""

    def __init__(self, on_pick: Callable[[np.ndarray | None], None]) -> None:
        self._on_pick = on_pick
        self.chosen = self._kept = (0, 0)  # pointing changes only the first
        self._writing: Writing | None = None
        self.layout = lay_out(None)
        self.page = self._view("The writing, with a box on each character.", self.point_at_page)
        self.tiles = self._view("One line, as the network saw it.", self.point_at_tile)

    def show(self, writing: Writing | None, layout: PageLayout) -> None:
        """Starting at the first doubt."""
        self._writing, self.layout = writing, layout
        doubts = (
            (number, place)
            for number, line in enumerate(writing.lines if writing else ())
            for place, character in enumerate(line.characters)
            if character.doubtful
        )
        self._kept = next(doubts, (0, 0))
        self._choose(self._kept)

    def point_at_page(self, point: Point | None) -> None:
        under = [
            (box.width * box.height, (number, place))
            for number, boxes in enumerate(self.layout.boxes)
            for place, box in enumerate(boxes)
            if point and box.grown(3).holds(*point)
        ]
        if under and min(under)[1] != self.chosen:  # the smallest, since a point may lie under a 7
            self._choose(min(under)[1])

    def point_at_tile(self, point: Point | None) -> None:
        if point:
            self._step(place_at(point[0], self.chosen[1]) - self.chosen[1], 0)

    def press(self, key: str) -> None:
        if key in ARROWS:
            self._step(*ARROWS[key])
        self._kept = self.chosen
        if key == "Enter" and self._writing:
            self._on_pick(self._writing.lines[self.chosen[0]].characters[self.chosen[1]].image)

    def _view(self, label: str, point_at: Callable[[Point | None], None]) -> View:
        def point(place: Point | None) -> None:
            if place is None and self.chosen != self._kept:
                self._choose(self._kept)
            point_at(place)

        def click(place: Point) -> None:
            point_at(place)
            self.press("Enter")

        return View(f"{label} Arrow keys choose a character.", point, click, self.press)

    def _step(self, across: int, down: int) -> None:
        if boxes := self.layout.boxes:
            number = min(max(self.chosen[0] + down, 0), len(boxes) - 1)
            chosen = number, min(max(self.chosen[1] + across, 0), len(boxes[number]) - 1)
            if chosen != self.chosen:
                self._choose(chosen)

    def _choose(self, chosen: tuple[int, int]) -> None:
        self.chosen = chosen
        line = self._writing.lines[chosen[0]] if self._writing else None
        page = page_picture(self._writing, self.layout, chosen)
        show_all([(self.page, page), (self.tiles, line_picture(line, chosen))])
