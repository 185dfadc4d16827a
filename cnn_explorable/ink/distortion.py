"""The ways in which one hand differs from another."""

from collections.abc import Sequence

import numpy as np

_HOOKED = 0.15  # the share of stroke ends at which the pen flicks aside


def distort(strokes: Sequence[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """The (n, 2) strokes of a character within the unit square, as another hand might draw them."""
    looseness = rng.uniform(0.5, 1.4)  # some writers are neat throughout, and some are not
    drawn = [_redraw(stroke - 0.5, looseness, rng) for stroke in strokes]
    points = _slant(_warp(np.concatenate(drawn), looseness, rng), rng)
    return np.split(points, np.cumsum([len(stroke) for stroke in drawn])[:-1])


def _redraw(stroke: np.ndarray, looseness: float, rng: np.random.Generator) -> np.ndarray:
    """The pen lands a little off, drifts, and stops early or late, so that joins gape or cross."""
    stroke = _subdivided(stroke) + rng.normal(0, 0.012 * looseness, 2)
    if len(stroke) == 1:
        return stroke + rng.normal(0, 0.025, 2)  # a dot is placed with less care than a line
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(stroke, axis=0).T)))
    phases = travelled[:, None] * rng.uniform(2, 8, 2) + rng.uniform(0, 2 * np.pi, 2)
    stroke = stroke + np.sin(phases) * rng.normal(0, 0.016 * looseness, 2)
    early = rng.normal(0, 0.03 * looseness, 2).clip(-travelled[-1] / 6, travelled[-1] / 6)
    kept = stroke[(travelled >= early[0]) & (travelled <= travelled[-1] - early[1])]
    outward = stroke[[0, -1]] - stroke[[1, -2]]
    outward /= np.hypot(*outward.T)[:, None]
    tips = kept[[0, -1]] + outward * np.maximum(-early, 0)[:, None]
    hooks = tips + rng.normal(0, 0.045, (2, 2)) * (rng.random((2, 1)) < _HOOKED)
    return np.concatenate([hooks[:1], tips[:1], kept, tips[1:], hooks[1:]])


def _subdivided(stroke: np.ndarray) -> np.ndarray:
    """Without repeated points, and with more between far ones, since the ends get trimmed."""
    moved = stroke[np.append(True, np.abs(np.diff(stroke, axis=0)).sum(axis=1) > 1e-9)]
    steps = np.hypot(*np.diff(moved, axis=0).T)
    if len(moved) == 1 or steps.max() < steps.sum() / 10:
        return moved
    doubled = np.repeat(moved, 2, axis=0)
    return (doubled[:-1] + doubled[1:]) / 2


def _warp(points: np.ndarray, looseness: float, rng: np.random.Generator) -> np.ndarray:
    """A few long waves across the page, which change proportions but keep strokes together."""
    phases = points @ rng.normal(0, 3.5, (2, 4)) + rng.uniform(0, 2 * np.pi, 4)
    return points + np.sin(phases) @ rng.normal(0, 0.022 * looseness, (4, 2))


def _slant(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Widen or narrow, lean (more often forwards), and turn."""
    width, lean, turn = rng.lognormal(0, 0.22), rng.normal(0.1, 0.2), rng.normal(0, 0.08)
    cos, sin = np.cos(turn), np.sin(turn)
    return points @ np.array([[width, 0], [-lean, 1]]) @ np.array([[cos, sin], [-sin, cos]])
