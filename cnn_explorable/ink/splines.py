"""A smooth pen stroke through a few points."""

import numpy as np

_POINTS_A_SPAN = 12


def spline(knots: np.ndarray) -> np.ndarray:
    """A curve through (n, 2) knots, as (m, 2) points. Neighbouring knots must differ.

    Each span is a cubic Bézier close to a circular arc, so a handful of knots gives a round bowl.
    """
    if len(knots) == 1:
        return knots
    z = knots[:, 0] + 1j * knots[:, 1]  # as complex numbers, turning is multiplying
    chords = np.diff(z)
    headings = _headings(chords / abs(chords), closed=z[0] == z[-1])
    turns = np.angle(headings[1:] / headings[:-1])
    handles = abs(chords) / (3 * np.cos(turns / 4) ** 2)
    t = np.linspace(0, 1, _POINTS_A_SPAN, endpoint=False)[:, None]
    curve = (
        (1 - t) ** 3 * z[:-1]
        + 3 * (1 - t) ** 2 * t * (z[:-1] + handles * headings[:-1])
        + 3 * (1 - t) * t**2 * (z[1:] - handles * headings[1:])
        + t**3 * z[1:]
    )
    points = np.append(curve.T, z[-1])
    return np.stack([points.real, points.imag], axis=1)


def _headings(chords: np.ndarray, closed: bool) -> np.ndarray:
    """The pen's direction at each knot: halfway between the unit chords on either side."""
    if len(chords) == 1:
        return np.repeat(chords, 2)
    inner = chords[:-1] + chords[1:]
    if closed:
        first = last = chords[0] + chords[-1]
    else:  # mirrored in the end chords, which makes the end spans arcs
        first, last = chords[0] ** 2 / inner[0], chords[-1] ** 2 / inner[-1]
    headings = np.concatenate([[first], inner, [last]])
    return headings / abs(headings)
