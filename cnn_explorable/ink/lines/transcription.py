"""From a photo or a drawing of lines to their characters, one step after another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import InputShape, in_every_channel
from cnn_explorable.ink.lines.cutting import Hand, Segment, best_segments, possible_segments
from cnn_explorable.ink.lines.page import photo_pieces
from cnn_explorable.ink.lines.pieces import Piece, stroke_pieces, writing_size
from cnn_explorable.ink.lines.punctuation import sort_out
from cnn_explorable.ink.lines.rows import find_lines, levelling, upright
from cnn_explorable.ink.lines.writing import (
    BoundingBox,
    Character,
    NoWritingError,
    TextLine,
    Writing,
)
from cnn_explorable.ink.raster import rasterise_points
from cnn_explorable.ink.sources import to_picture

MAX_LINES = 100
_MOST_RUNS = 4_000
SURE = 0.9  # a confidence below this is doubtful
_CLEAR_CUT = 1.5  # what the next best cutting must cost more, in log odds

Placed = tuple[Piece, Character]


def transcribe(
    source: Any,
    framing: Framing,
    classes: Sequence[str],
    predict: Callable[[np.ndarray], np.ndarray],
    shape: InputShape,
) -> Writing:
    """`predict` gives (N, classes) probabilities for images of that `shape`."""
    if source is None or (isinstance(source, Drawing) and not source):
        raise NoWritingError
    page = source if isinstance(source, Drawing) else to_picture(source, whole=True)
    pieces = stroke_pieces(page) if isinstance(page, Drawing) else photo_pieces(page)
    if not writing_size(pieces):
        raise NoWritingError
    turn, figures = levelling(pieces), all(name.isdigit() for name in classes)
    lines = find_lines([piece.moved(turn) for piece in pieces])
    if not lines:
        raise NoWritingError
    if len(lines) > MAX_LINES:
        raise InputError(f"There are over {MAX_LINES} lines. Read a part at a time.")

    sorted_out = [sort_out(upright(line), figures) for line in lines]
    hand = Hand.of([bodies for bodies, _ in sorted_out], figures)
    runs = [
        possible_segments(bodies, [s.piece for s in signs], hand) for bodies, signs in sorted_out
    ]
    candidates = [run.piece for line in runs for run in line]
    if len(candidates) > _MOST_RUNS:
        raise InputError("Too much of the writing is joined up. Keep the characters apart.")
    images = np.stack(
        [rasterise_points(p.ink @ turn, p.spread, framing, shape[0]) for p in candidates]
    )
    answers = zip(images, predict(in_every_channel(images, shape[2])), strict=True)

    placed = []
    for line, (_, signs) in zip(runs, sorted_out, strict=True):
        read = [_character(run, hand, classes, *next(answers)) for run in line]
        marks = [(s.piece, Character(s.label, _box(s.piece), None, s.doubt)) for s in signs]
        placed.append(sorted(_cut(line, read, hand) + marks, key=lambda pair: pair[0].x))
    return Writing(_spaced(placed, figures), page)


def _character(
    run: Segment, hand: Hand, names: Sequence[str], image: np.ndarray, shares: np.ndarray
) -> Character:
    order = np.argsort(-shares)
    label, confidence = names[order[0]], float(shares[order[0]])
    doubts = {
        "touches its neighbour": run.touches,
        "may be several that touch": hand.excess_width(run.piece, label) > 0.25,
        "is much smaller than the rest": hand.figures and run.piece.height < 0.58,
        f"may be {names[order[1 % len(order)]]}": confidence < SURE,
    }
    doubt = next((words for words, holds in doubts.items() if holds), "")
    return Character(label, _box(run.piece), confidence, doubt, image)


def _cut(runs: list[Segment], read: list[Character], hand: Hand) -> list[Placed]:
    costs = [hand.cost(run, c.label, c.confidence or 1) for run, c in zip(runs, read, strict=True)]
    placed = []
    for number, margin in best_segments(runs, costs):
        doubt = read[number].doubt or ("may be cut wrongly" if margin < _CLEAR_CUT else "")
        placed.append((runs[number].piece, replace(read[number], doubt=doubt)))
    return placed


def _box(piece: Piece) -> BoundingBox:
    low, high = piece.ink.min(axis=0) - piece.pen / 2, piece.ink.max(axis=0) + piece.pen / 2
    return BoundingBox(*low.tolist(), *high.tolist())


def _spaced(lines: list[list[Placed]], figures: bool) -> tuple[TextLine, ...]:
    """A space is a gap well over the page's usual one. In figures, a near thing is a doubt."""
    gaps = [[_gap(*pair) for pair in pairwise(line)] for line in lines]
    usual = np.clip(np.percentile([gap for line in gaps for gap in line] or [0], 40), 0.12, 0.6)
    least, spaced = 1.25 * usual + 0.38, []
    for line, between in zip(lines, gaps, strict=True):
        characters, text = [], ""
        for (_, character), gap in zip(line, [-np.inf, *between], strict=True):
            if figures and -0.06 < gap - least < 0.12 and not character.doubt:
                character = replace(character, doubt="may or may not start a new number")
            characters.append(character)
            text += f" {character.label}" if gap > least else character.label
        spaced.append(TextLine(tuple(characters), text))
    return tuple(spaced)


def _gap(first: Placed, second: Placed) -> float:
    """A narrow character, such as a 1, is given room on both sides that is no space."""
    room = sum(max(0.4 - piece.width, 0) / 2 for piece, _ in (first, second))
    return second[0].left - first[0].right - room
