"""Where one character ends and the next begins.

Neighbouring pieces may make one character, and a wide piece may be two that touch. The network
reads every plausible run of pieces, and the cheapest way through the line wins. A run costs less
the surer the network is, the closer its pieces lie, and the more usual its size.
Lengths are in heights of a character, and costs are in units of log odds.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cnn_explorable.ink.lines.pieces import Piece, joined

_LONGEST_RUN = 6
_APART = 6.0  # a joint that costs more than this is not tried
_TOUCHING = 0.03
_STEM = 0.25  # its greatest width
_COLUMN = 0.04


class Segment(NamedTuple):
    """Pieces `start` to `stop` of a line, taken as one character."""

    start: int
    stop: int
    piece: Piece
    joints: float  # the cost of taking them together
    touches: bool


class Hand(NamedTuple):
    """What is usual on this page. A few made-up values steady it where there is little writing."""

    figures: bool  # or letters, which vary far more in size and in their strokes
    widest: float  # of an ordinary character
    spacing: float  # between the ink of neighbours

    @classmethod
    def of(cls, lines: Sequence[Sequence[Piece]], figures: bool) -> "Hand":
        bodies = [body for line in lines for body in line if body.height > 0.5]
        widths = [body.width / max(body.height, 1) for body in bodies if body.width > 0.35]
        width = np.median([*widths, *[0.62 if figures else 0.8] * 3])
        gaps = [a.distance(b) for line in lines for a, b in pairwise(line[:12])]
        gap = np.median([gap for gap in gaps if 0.08 < gap < 0.8] + [0.3] * 3)
        return cls(figures, np.clip(1.4 * width, 0.8, 1.1 if figures else 1.4), min(gap, 0.5))

    def excess_width(self, piece: Piece, label: str) -> float:
        """How much wider `piece` is than that character usually gets."""
        share = {"1": 0.8, "I": 0.7, "M": 1.4, "W": 1.4}.get(label.upper(), 1)
        return max(piece.width - share * self.widest * max(piece.height, 1), 0)

    def cost(self, run: Segment, label: str, confidence: float) -> float:
        if not self.figures and run.piece.width < _STEM:
            confidence = 1  # whether a stem is an I or an l says nothing about the cut
        least, per_width, per_doubt = (0.8, 12, 4.0) if self.figures else (0.5, 6, 2.5)
        misfit = 10.0 * max(least - run.piece.height, 0)
        misfit += per_width * self.excess_width(run.piece, label)
        return run.joints + misfit - per_doubt * np.log(confidence)


def possible_segments(bodies: Sequence[Piece], signs: Sequence[Piece], hand: Hand) -> list[Segment]:
    """Every run that might be a character, in order of its start."""
    owned = [(part, body) for body in bodies for part in _split(body, hand)]
    owned.sort(key=lambda pair: pair[0].x)
    pieces = [part for part, _ in owned]
    costs, touching = [0.0], [False]
    for place in range(1, len(pieces)):
        before, after = owned[max(place - 2, 0) : place], owned[place : place + 2]
        joints = [
            _cut(a, hand) if whole is same else _joint(a, b, hand)
            for a, whole in before
            for b, same in after
        ]
        cost, touches = min(joints)
        parted = any(pieces[place - 1].x < sign.x < pieces[place].x for sign in signs)
        costs.append(cost + 4 * parted)
        touching.append(touches)
    touching.append(False)

    runs = []
    for start in range(len(pieces)):
        for stop in range(start + 1, min(start + _LONGEST_RUN, len(pieces)) + 1):
            piece = joined(pieces[start:stop])
            if stop > start + 1 and (costs[stop - 1] > _APART or piece.width > 3):
                break
            touches = touching[start] or touching[stop]
            runs.append(Segment(start, stop, piece, sum(costs[start + 1 : stop]), touches))
    return runs


def best_segments(runs: Sequence[Segment], costs: Sequence[float]) -> list[tuple[int, float]]:
    """The runs on the cheapest way through, by number, and how much dearer the best way without."""
    count = runs[-1].stop
    to, onward = np.full((2, count + 1), np.inf)
    to[0] = onward[count] = 0
    for run, cost in zip(runs, costs, strict=True):
        to[run.stop] = min(to[run.stop], to[run.start] + cost)
    for run, cost in zip(runs[::-1], costs[::-1], strict=True):
        onward[run.start] = min(onward[run.start], cost + onward[run.stop])
    starts, stops = np.array([(run.start, run.stop) for run in runs]).T
    through = to[starts] + costs + onward[stops]

    chosen, place = [], 0
    while place < count:
        best = int(np.where(starts == place, through, np.inf).argmin())
        rivals = (starts < stops[best]) & (stops > place) & (np.arange(len(runs)) != best)
        chosen.append((best, through[rivals].min(initial=np.inf) - through[best]))
        place = stops[best]
    return chosen


def _cut(part: Piece, hand: Hand) -> tuple[float, bool]:
    """The cost of leaving a piece whole. One stroke on a pad is seldom two characters."""
    return (-7 if not part.pen else -3.5 if hand.figures else -5), True


def _joint(a: Piece, b: Piece, hand: Hand) -> tuple[float, bool]:
    """The cost of reading two pieces as one character, and whether they touch."""
    if a.overlap(b) < -0.4:
        return np.inf, False
    distance, narrower = a.distance(b), min(a.width, b.width)
    shared = np.clip((a.overlap(b) + 0.05) / (narrower + 0.1), 0, 1)
    alongside = min(a.bottom, b.bottom) - max(a.top, b.top)
    stacked = 1 - np.clip(alongside / 0.5, 0, 1)
    # No digit has two full-height strokes side by side. In a letter, one of them is a bare stem.
    rivals = np.clip((alongside - 0.6) / 0.2 if hand.figures else (narrower - 0.2) / 0.2, 0, 1)
    cost = 6 * distance / hand.spacing - 2 - shared * (4 + 4 * stacked) + 4 * rivals * (1 - shared)
    if not hand.figures and narrower < _STEM < max(a.width, b.width):
        cost -= 1.5
    return float(cost), distance < _TOUCHING


def _split(body: Piece, hand: Hand) -> list[Piece]:
    """A wide piece in parts, cut where it is narrowest from top to bottom."""
    is_one_letter = not (hand.figures or body.pen)  # or else joined up, which is out of reach
    if not 0.9 * hand.widest < body.width < 4 or body.height < 0.5 or is_one_letter:
        return [body]
    columns = ((body.points[:, 0] - body.left) / _COLUMN).astype(int)
    tops, bottoms = np.full((2, columns.max() + 1), [[body.bottom], [body.top]])
    np.minimum.at(tops, columns, body.points[:, 1])
    np.maximum.at(bottoms, columns, body.points[:, 1])
    spans = ndimage.gaussian_filter1d((bottoms - tops).clip(0), 1)
    spans[:4] = spans[-4:] = np.inf
    cuts: list[int] = []
    while len(cuts) < 3 * body.width - 1 and np.isfinite(spans.min()):
        cuts.append(cut := int(spans.argmin()))
        spans[max(cut - 5, 0) : cut + 6] = np.inf
    parts = [(a <= columns) & (columns < b) for a, b in pairwise([0, *sorted(cuts), len(spans)])]
    return [body.part(chosen) for chosen in parts if chosen.any()]
