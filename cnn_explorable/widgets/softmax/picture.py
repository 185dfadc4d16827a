"""Raw scores, their exponentials and their shares, in a column for each class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cnn_explorable.explain.scores import powers_of
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import BLUE, CARD, GREEN, INK, MUTED, ORANGE, PANEL
from cnn_explorable.pictures.marks import (
    Box,
    Mark,
    Outline,
    Panel,
    Picture,
    Rect,
    Text,
    number,
    percent,
)
from cnn_explorable.pictures.network.input_and_answer import SQUARE, InputSection
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.rounding import adding_up_to, digits, rounded
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading, highlight
from cnn_explorable.pictures.tiles import snapped

_SCORES = Rect(0, HEADING + 20, WIDTH, 160)
_POWERS = Rect(0, _SCORES.bottom + 28 + HEADING, WIDTH, 48)
_SHARES = Rect(0, _POWERS.bottom + 28 + HEADING, WIDTH, 48)
_NUMBERED = 32  # a column this wide has room for its numbers
_EDGE = 3  # room for the outline of the first and the last column
_LISTED = 6
_PALE = ("#f3c3a5", "#fbe3d4")  # taken in turn, to tell neighbours apart


@dataclass(frozen=True)
class Columns:
    """Scores are drawn from −`limit` to +`limit`."""

    classes: tuple[str, ...]
    limit: float

    @property
    def pitch(self) -> float:
        return (WIDTH - 2 * _EDGE) / len(self.classes)

    def class_at(self, x: float) -> str:
        return self.classes[min(max(int((x - _EDGE) // self.pitch), 0), len(self.classes) - 1)]

    def score_at(self, y: float) -> float:
        return self.limit * min(max(1 - 2 * (y - _SCORES.y) / _SCORES.height, -1), 1)

    def holds_scores(self, x: float, y: float) -> bool:
        return _SCORES.grown(6).holds(x, y)

    def picture(self, scores: np.ndarray, shares: np.ndarray, selected: int) -> Picture:
        powers = powers_of(scores)
        drag = f"drag any bar up or down, from {number(-self.limit, 0)} to {number(self.limit, 0)}"
        # From the scores as they are written. The strip below has the digits for a whole share.
        written = [
            number(power) if power >= 0.005 else "<.01" for power in powers_of(rounded(scores, 2))
        ]
        panels = [
            self._scores(scores, drag),
            self._row(_POWERS, "2. Made positive", "exp(score − top score)", powers, written),
            self._row(
                _SHARES,
                "3. Shares",
                "each one’s part of their total · point at a class for its sum",
                shares,
                [percent(each) for each in shares],
            ),
        ]
        bands = [Rect(0, HEADING + 2, 0, _SCORES.bottom + 16 - HEADING), _POWERS, _SHARES]
        bands[1:] = [band._replace(y=band.y - 2, height=band.height + 20) for band in bands[1:]]
        marked = [
            band._replace(x=_EDGE + selected * self.pitch, width=self.pitch) for band in bands
        ]
        outlines = [line for rect in marked for line in highlight(rect)]
        return Picture(WIDTH, _SHARES.bottom + 22, panels, outlines)

    def _scores(self, scores: np.ndarray, note: str) -> Panel:
        whole, zero = Rect(0, 0, WIDTH, _SCORES.bottom + 22), _SCORES.y + _SCORES.height / 2
        marks = heading(whole, "1. Raw scores", note)
        for x, colour, name in ((WIDTH - 140, ORANGE, "positive"), (WIDTH - 66, BLUE, "negative")):
            marks += [Box(Rect(x, 8, 10, 10), colour), Text(x + 15, 17, name, 11, MUTED)]
        for place, score in enumerate(scores.tolist()):
            slot = self._slot(place, _SCORES)
            tip = snapped(zero - score / self.limit * _SCORES.height / 2)
            bar = slot._replace(y=min(tip, zero), height=abs(tip - zero))
            grip = slot._replace(y=tip - 1.5, height=3)
            marks += [Box(slot, PANEL), Box(bar, ORANGE if score > 0 else BLUE), Box(grip, INK)]
            if self.pitch >= 10:
                title = Text(slot.x + slot.width / 2, slot.y - 5, self.classes[place], 12, INK)
                marks.append(
                    title._replace(align="center", bold=True)
                    .fitted(self.pitch, 9)
                    .within(self.pitch)
                )
            marks += self._under(slot, digits(round(score, 2)))
        return Panel(whole, marks)

    def _row(
        self, area: Rect, title: str, note: str, values: np.ndarray, texts: list[str]
    ) -> Panel:
        whole = Rect(0, area.y - HEADING, WIDTH, HEADING + area.height + 22)
        marks = heading(whole, title, note)
        for place, (value, text) in enumerate(zip(values.tolist(), texts, strict=True)):
            slot, height = self._slot(place, area), round(value * area.height * 2) / 2
            bar = slot._replace(y=slot.bottom - height, height=height)
            marks.append(Box(slot, PANEL))
            if height > 0:
                marks.append(Box(bar, ORANGE))
            marks += self._under(slot, text, INK if value >= 0.005 else MUTED)
        return Panel(whole, marks)

    def _slot(self, place: int, area: Rect) -> Rect:
        gap = min(self.pitch / 5, 12)
        x = snapped(_EDGE + place * self.pitch + gap / 2)
        return area._replace(x=x, width=snapped(self.pitch - gap))

    def _under(self, slot: Rect, text: str, colour: str = INK) -> list[Mark]:
        size = 12 if self.pitch > 50 else 10.5 if len(text) < 5 else 9.5 if len(text) < 6 else 8.5
        label = Text(slot.x + slot.width / 2, slot.bottom + 13, text, size, colour, "center")
        return [label.fitted(self.pitch - 2)] if self.pitch >= _NUMBERED else []


def hundred_picture(reading: Reading, selected: int, note: str) -> Picture:
    """The image, and the answer as 100 squares shared out among the classes."""
    shares, x = reading.probabilities, SQUARE + 2 * GUTTER
    order, counts = (
        np.argsort(-shares, kind="stable"),
        adding_up_to(100, 100 * shares, 0).astype(int),
    )
    whole, cell = Rect(x, 0, BESIDE - x, HEADING + SQUARE), 22.5
    marks = heading(whole, "Its answer", note)
    colours = {int(place): _PALE[rank % 2] for rank, place in enumerate(order)} | {selected: ORANGE}
    for square, place in enumerate(np.repeat(order, counts[order]).tolist()):
        box = Rect(x + square % 10 * cell, HEADING + square // 10 * cell, cell - 1.5, cell - 1.5)
        name, colour = reading.classes[place][:2], CARD if place == selected else INK
        marks.append(Box(box, colours[place]))
        marks.append(Text(box.x + box.width / 2, box.y + 14.5, name, 11, colour, "center"))
    left, outlines = x + SQUARE + 18, []
    rows = [(reading.classes[place], counts[place], colours[place]) for place in order[:_LISTED]]
    if len(order) > _LISTED:
        rows.append((f"other {len(order) - _LISTED}", counts[order[_LISTED:]].sum(), CARD))
    for row, (name, count, colour) in enumerate(rows):
        y, size = HEADING + 18 + 26 * row, 15 if row == 0 else 13
        marks += [
            Box(Rect(left, y - 10, 10, 10), colour),
            Text(left + 16, y, name, size, bold=row == 0).within(96),
            Text(BESIDE - 6, y, f"{count}%", size, INK, "right", bold=row == 0),
        ]
        if row < _LISTED and order[row] == selected:
            outlines.append(Outline(Rect(left - 4, y - 15, BESIDE - left + 2, 21), GREEN))
    y = HEADING + SQUARE - 8
    marks += [Box(Rect(left, y - 20, BESIDE - left - 6, 1), MUTED)]
    marks += [
        Text(left + 16, y, "together"),
        Text(BESIDE - 6, y, f"{counts.sum()}%", align="right"),
    ]
    shape: Any = np.atleast_3d(reading.image).shape
    panels = [*InputSection(GUTTER, shape).panels(reading), Panel(whole, marks)]
    return Picture(BESIDE, whole.height + 4, panels, outlines)
