"""Which pieces of ink share a line, once the page's tilt and the hand's lean are taken out."""

from collections.abc import Sequence

import numpy as np

from cnn_explorable.ink.lines.pieces import Piece, could_be_character, joined, writing_size

_TILTS = np.radians(np.arange(-20, 20.1, 0.5))
_LEANS = np.arange(-0.3, 0.71, 0.1)


def levelling(pieces: Sequence[Piece]) -> np.ndarray:
    """The rotation that puts the most characters level with each other."""
    size = writing_size(pieces)
    centres = np.array([(p.x, p.y) for p in pieces if _is_tall(p, 0.6 * size)][:150]) / size
    first, second = np.triu_indices(len(centres), 1)
    across, down = (centres[first] - centres[second]).T
    drops = np.outer(np.cos(_TILTS), down) - np.outer(np.sin(_TILTS), across)
    # Two or three characters prove little, so a tilt has a price.
    scores = np.exp(-((drops / 0.3) ** 2)).sum(axis=1) - (_TILTS / 0.25) ** 2
    tilt = _TILTS[scores.argmax()]
    return np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])


def find_lines(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Level pieces in lines, from the top down. Rules and far-off specks are dropped."""
    size = writing_size(pieces)
    rest = [piece for piece in pieces if not _is_rule(piece, size)]
    lines: list[list[Piece]] = []
    for least in (0.6, 0.3):  # the second round is for lines in a smaller hand
        tall = [piece for piece in rest if _is_tall(piece, least * size)]
        chains = _chains(tall)
        lines += [list(chain) for chain in chains]
        rest = [piece for piece in rest if piece not in tall]
        found = lines[len(lines) - len(chains) :]
        rest = [piece for piece in rest if not _adopt(piece, chains, found)]
    return sorted(lines, key=lambda line: float(np.median([piece.y for piece in line])))


def upright(line: Sequence[Piece]) -> list[Piece]:
    """A line's pieces from left to right, with the hand's lean undone and characters 1 tall."""
    size = writing_size(line)
    tall = [p.points[:: len(p.points) // 50 + 1] for p in line if p.height > 0.5 * size]
    widths = sum(np.ptp(points[:, :1] + points[:, 1:] * _LEANS, axis=0) for points in tall)
    lean = _LEANS[np.argmin(widths / size + _LEANS**2)]
    matrix = np.array([[1, 0], [lean, 1]]) / size
    return sorted((piece.moved(matrix) for piece in line), key=lambda piece: piece.x)


def band_near(piece: Piece, others: Sequence[Piece]) -> tuple[float, float]:
    """The top and the bottom of the writing around `piece`."""
    near = sorted(others, key=lambda other: abs(other.x - piece.x))[:4]
    return _middle([other.top for other in near]), _middle([other.bottom for other in near])


def _middle(values: list[float]) -> float:
    """The median, without NumPy's cost for each call."""
    values.sort()
    return (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2


def _is_tall(piece: Piece, least: float) -> bool:
    return could_be_character(piece) and piece.height >= least


def _is_rule(piece: Piece, size: float) -> bool:
    """An underline, the line above a sum, a margin or a box."""
    return piece.height > 3.5 * size or (piece.width > 1.8 * size and piece.height < 0.4 * size)


def _chains(tall: Sequence[Piece]) -> list[list[Piece]]:
    """From left to right, each piece goes on the line whose end it is most level with."""
    chains: list[list[Piece]] = []
    for piece in sorted(tall, key=lambda piece: piece.x):
        shares = []
        for chain in chains:
            top, bottom = band_near(piece, chain[-3:])
            shared = min(bottom, piece.bottom) - max(top, piece.top)
            shares.append(shared / min(bottom - top, piece.height))
        if max(shares, default=0) > 0.25:
            chains[int(np.argmax(shares))].append(piece)
        else:
            chains.append([piece])
    for lone in [chain for chain in chains if len(chain) == 1]:  # such as the lower loop of a g
        others = [(c, n) for c in chains if c is not lone for n in range(len(c))]
        for chain, place in others:
            if lone and _stands_on(lone[0], chain[place]):
                chain[place] = joined([chain[place], lone.pop()])
    return [chain for chain in chains if chain]


def _stands_on(a: Piece, b: Piece) -> bool:
    return a.overlap(b) >= 0 and a.distance(b) < 0.15 * min(a.height, b.height)


def _adopt(piece: Piece, chains: list[list[Piece]], lines: list[list[Piece]]) -> bool:
    """Add a small piece to the line of the nearest chain, if any is near."""
    offsets = []
    for chain in chains:
        top, bottom = band_near(piece, chain)
        offset = (piece.y - (top + bottom) / 2) / (bottom - top)
        is_dot = piece.length < 0.3 * (bottom - top)
        offsets.append(max(offset, -offset * (0.65 if is_dot else 1)))  # an i's dot flies high
    if min(offsets, default=2) > 1.05:
        return False
    lines[int(np.argmin(offsets))].append(piece)
    return True
