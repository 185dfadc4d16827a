"""Telling ink from paper, shadow and desk.

No one threshold suits every photo. So both polarities, three pen widths and a few thresholds are
all tried, and the winner is the one that yields the most convincing stroke: long, thin, and with
a sharp edge all the way round.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cnn_explorable.ink.photo.components import Components, measure

_FAINTEST = 0.035  # of the paper's brightness


def find_marks(pixels: np.ndarray, dark_ink: bool | None = None) -> tuple[Components, int] | None:
    """The marks in (H, W, C) pixels of 0..255, and which is the main one; None if all is paper."""
    channels = np.ascontiguousarray(np.moveaxis(pixels, 2, 0).round(), np.uint8)
    padded = _pad(channels, 1, "edge")
    steps = (_sweep(np.maximum, padded, 3) - _sweep(np.minimum, padded, 3)).max(axis=0)
    grain = float(np.percentile(steps[::3, ::3], 25))
    # The root makes an outline that is sharp throughout beat one that is very sharp in part.
    edges = np.sqrt(np.maximum(steps - grain, 0))
    grey = padded.mean(axis=0, dtype=np.float32)
    slopes = grey[1:-1, 2:] - grey[1:-1, :-2] + 1j * (grey[2:, 1:-1] - grey[:-2, 1:-1])
    dark, light = (
        [measure(ink, edges, slopes) for ink in _guesses(polarity)] if tried else []
        for polarity, tried in ((channels, dark_ink is not False), (255 - channels, not dark_ink))
    )
    # The holes of a very bold character also look like strokes, so lean to the rarer polarity.
    rarer = dark if grey.mean() < np.median(grey[::3, ::3]) else light
    best = max(dark + light, key=lambda m: m.scores.max() * (4 if m in rarer else 1), default=None)
    if best is None or best.scores.max() == 0:
        return None
    if best.sharpness[best.scores.argmax()] <= 1.5 * grain + 2:
        return None
    return _completed(best, dark if best in dark else light)


def _completed(best: Components, trials: list[Components]) -> tuple[Components, int]:
    """Slenderness may favour just the thin parts of a stroke. Edges alone say where it ends."""
    main = int(best.scores.argmax())
    inside = np.flatnonzero(best.labels == main + 1)
    versions = [(best, main)]
    for marks in trials:
        shared = np.bincount(marks.labels.ravel()[inside], minlength=2)[1:]
        match = int(shared.argmax())
        # A shadow that had joined the stroke would make it blurrier or much wider.
        as_sharp = marks.sharpness[match] > 0.95 * best.sharpness[main]
        as_narrow = marks.widths[match] < 2 * best.widths[main]
        if as_sharp and as_narrow and shared[match] > 0.7 * len(inside):
            versions.append((marks, match))
    return max(versions, key=lambda v: v[0].outlines[v[1]] * v[0].sharpness[v[1]] ** 2)


def _guesses(channels: np.ndarray) -> Iterator[np.ndarray]:
    """(H, W) masks of what is darker than the paper around it, for three widths of pen."""
    # Repeating the border makes a dark margin a wide region, hence not ink. The widest pen mirrors
    # it instead, to keep the strokes that lie along the border of a close crop.
    for share, border in ((28, "edge"), (8, "edge"), (2, "reflect")):
        darker = darkness(channels, max(channels.shape[1:]) // share // 2 + 1, border)
        yield from (darker > level for level in _levels(darker))


def darkness(channels: np.ndarray, half: int, border: str) -> np.ndarray:
    """How far uint8 (C, H, W) pixels lie below the paper, in marks up to 2 × `half` wide."""
    padded = _pad(channels, 2 * half, border)
    paper = _sweep(np.minimum, _sweep(np.maximum, padded, 2 * half + 1), 2 * half + 1)
    darker = np.sqrt(np.square(paper - channels, dtype=np.float32).mean(axis=0))
    return darker / (paper.mean(axis=0, dtype=np.float32) + 48)  # shadow dims ink and paper alike


def strongest_near(strength: np.ndarray, reach: int) -> np.ndarray:
    """The greatest of the (H, W) values within `reach` of each."""
    return _sweep(np.maximum, _pad(strength[None], reach, "edge"), 2 * reach + 1)[0]


def paper_levels(strength: np.ndarray) -> tuple[float, float]:
    """The darkness of plain paper, and a darkness that its grain does not reach."""
    low, floor = np.percentile(strength[::3, ::3], [10, 35])
    return floor, floor + max(5 * (floor - low), _FAINTEST)


def _pad(channels: np.ndarray, margin: int, mode: Any) -> np.ndarray:
    return np.pad(channels, ((0, 0), (margin, margin), (margin, margin)), mode)


def _sweep(extreme: np.ufunc, channels: np.ndarray, side: int) -> np.ndarray:
    """The extreme of each square that fits in (C, H, W). Doubling far outruns SciPy's filters."""
    covered = 1
    while step := min(covered, side - covered):
        channels = extreme(channels[:, step:], channels[:, :-step])
        channels = extreme(channels[:, :, step:], channels[:, :, :-step])
        covered += step
    return channels


def _levels(strength: np.ndarray) -> list[float]:
    """Thresholds between the grain of the paper and the strongest ink."""
    floor, above_grain = paper_levels(strength)
    peak = strength.max()
    levels = {max(floor + share * (peak - floor), above_grain) for share in (0.5, 0.28, 0.12)}
    return sorted((level for level in levels if level < peak), reverse=True)
