"""A line's small pieces: points, commas and minus signs, loose bars and dots, and specks.

No network here has a class for these, so they are told apart by size and place. Lengths are in
heights of a character.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cnn_explorable.ink.lines.pieces import Piece, joined
from cnn_explorable.ink.lines.rows import band_near

_DOT = 0.22
_SMALL = 0.42
_ON_THE_INK = 0.05


class Sign(NamedTuple):
    piece: Piece
    label: str
    doubt: str = ""


def sort_out(line: Sequence[Piece], figures: bool) -> tuple[list[Piece], list[Sign]]:
    """The pieces for the network, with their loose parts joined to them; and the signs."""
    tall = [piece for piece in line if piece.height > 0.7]
    signs, loose, bodies = [], [], []
    for piece in line:
        others = [other for other in tall if other is not piece]
        if others and (sign := _as_sign(piece, others, line, figures)):
            signs.append(sign)
        elif piece.height < _SMALL:
            loose.append(piece)
        elif not piece.faint or piece.height > 0.6:
            bodies.append(piece)

    # A faint point is kept only where the number would otherwise have none.
    firm = [sign.piece.x for sign in signs if sign.label != "-" and not sign.piece.faint]
    signs = [s for s in signs if not (s.piece.faint and any(abs(s.piece.x - x) < 3 for x in firm))]

    parts = {body: [body] for body in bodies}
    for piece in loose:
        if host := _host(piece, bodies, figures):
            parts[host].append(piece)
        elif piece.height > _DOT and piece.width > _DOT / 2 and not piece.faint:
            parts[piece] = [piece]
        elif figures and piece.width > _DOT and any(0 < b.left - piece.right < 1 for b in bodies):
            signs.append(Sign(piece, "-", "may be a stray mark"))
    return sorted(map(joined, parts.values()), key=lambda piece: piece.x), signs


def _as_sign(piece: Piece, tall: list[Piece], line: Sequence[Piece], figures: bool) -> Sign | None:
    top, bottom = band_near(piece, tall)
    start, level, end = ((y - top) / (bottom - top) for y in (piece.top, piece.y, piece.bottom))
    is_dot = piece.length < _DOT
    is_dash = not is_dot and piece.height < 0.45 * piece.width and piece.height < 0.3
    hangs = start > 0.5 and (end > 1.1 or piece.length < (0.45 if figures else 0.33))
    is_tail = hangs and piece.height < 0.9 and piece.width < (0.45 if figures else 0.25)
    if not (is_dot or is_dash or is_tail):
        return None
    others = [other for other in line if other is not piece and other.length >= _DOT]
    near = sorted(others, key=lambda other: -piece.overlap(other))[:3]
    clearance = min(piece.distance(other) for other in near)
    gap = -piece.overlap(near[0])
    between = any(o.x < piece.x for o in near) and any(o.x > piece.x for o in near)
    within = any(
        o.left + 0.1 < piece.x < o.right - 0.1 and o.bottom > piece.top - 0.2 for o in near
    )

    if is_dash and not (level > 0.8 and piece.length < 0.33 and gap > 0):
        if not (0.2 < level < 0.8 and -0.25 * piece.width < gap < 2) or piece.faint:
            return None
        if clearance < (0.08 if figures else 0.2) or (level < 0.33 and between and gap < 0.15):
            return None  # the bar of an H, or the flag of a 5
        return Sign(piece, "-", "may be part of its neighbour" if clearance < 0.12 else "")
    is_a_foot = within and not is_dot and (clearance < 0.2 or end < 1.1)  # as the stem of a Y
    if (clearance < _ON_THE_INK and gap < 0) or is_a_foot or gap > 0.9 or level > 1.5:
        return None
    if level < 0.68:  # some write the decimal point half-way up
        is_raised = figures and between and level > 0.3 and not within and not piece.faint
        return Sign(piece, ".", "may be a speck") if is_raised else None
    if piece.faint and not (figures and between and gap > 0.05 and level < 1.2):
        return None
    is_comma = piece.height > 0.16 and piece.height > 0.8 * piece.width
    unsure = piece.faint or level > 1.35 or (within and clearance < 0.15)
    return Sign(piece, "," if is_comma else ".", "may be a speck" if unsure else "")


def _host(piece: Piece, bodies: list[Piece], figures: bool) -> Piece | None:
    """The body that a loose bar or dot belongs to."""
    near = sorted(bodies, key=lambda body: -piece.overlap(body))[:4]
    if not near or (piece.faint and piece.length < _DOT):
        return None
    if piece.length < _DOT and not figures:  # the dot of an i or a j, which drifts to the right
        stems = [body for body in near if body.top > piece.y and _off_stem(piece, body) < 0.5]
        if stems:
            return min(stems, key=lambda body: _off_stem(piece, body))
    # A bar is drawn from left to right, so it belongs where it starts, unless it lies across.
    start = piece.part(piece.points[:, 0] <= piece.left + 0.6 * piece.width)
    under = [body for body in near if piece.overlap(body) > 0.5 * min(piece.width, body.width)]
    host = min(near, key=lambda body: start.distance(body) - 0.15 * (body in under))
    if piece.length < _DOT:
        return host if piece.distance(host) < 0.15 else None
    is_round = piece.height > 0.28 and piece.width < 2 * piece.height  # perhaps a small o
    return (
        host
        if piece.distance(host) < (0.5 if host in under else 0.06 if is_round else 0.3)
        else None
    )


def _off_stem(dot: Piece, body: Piece) -> float:
    """How far a dot is from standing over the top of `body`; a broad top counts against it."""
    tip = body.points[body.points[:, 1] < body.top + 0.15, 0]
    return abs(dot.x - 0.05 - tip.mean()) + 0.5 * (tip.max() - tip.min())
