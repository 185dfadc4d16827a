"""Which section of a network lies where on the sheet, and the pad as a picture."""

import math
from collections.abc import Collection

import numpy as np

from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import INK, RULE
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import Line, Outline, Picture, Rect
from cnn_explorable.pictures.network.input_and_answer import SQUARE, AnswerSection, InputSection
from cnn_explorable.pictures.network.maps import MapSection
from cnn_explorable.pictures.network.vectors import ListSection
from cnn_explorable.pictures.sections import HEADING, WIDTH, Section, Sheet, heading

GUTTER = 28
BESIDE = WIDTH - SQUARE  # the width of a picture that lies beside the pad
PEN_WIDTH = 0.055  # of the pad's side


def ends_sheet(network: Network) -> Sheet:
    """What lies beside the pad: the input and the answer."""
    width, answer = BESIDE, SQUARE + 2 * GUTTER
    seen = InputSection(GUTTER, network.input_shape, split=True)
    return Sheet(width, [seen, AnswerSection(network.classes, answer, width - answer)])


def layers_sheet(network: Network, shown: Collection[str]) -> Sheet:
    """The `shown` layers, top to bottom. Two lists of one length lie side by side."""
    stages = [stage for stage in network.stages[:-1] if stage.name in shown]
    scores, half = network.stages[-2], (WIDTH - 32) / 2
    flatten = next(stage for stage in network.stages if len(stage.shape) == 1)
    sections: list[Section] = []
    while stages:
        stage = stages.pop(0)
        top = math.ceil(max((section.bottom for section in sections), default=0)) + 4
        if len(stage.shape) == 3:
            sections.append(MapSection(network, stage, top))
        elif stage == scores:
            sections.append(ListSection(stage, 0, top, WIDTH, classes=network.classes))
        elif stage.shape == flatten.shape and stage.shape[0] <= WIDTH * flatten.input_shape[0]:
            # A row for each row of the maps keeps the character's shape in sight.
            sections.append(ListSection(stage, 0, top, WIDTH, rows=flatten.input_shape[0]))
        elif stages and stages[0].shape == stage.shape and stages[0] != scores:
            sections.append(ListSection(stage, 0, top, half))
            sections.append(ListSection(stages.pop(0), WIDTH - half, top, half))
        else:
            sections.append(ListSection(stage, 0, top, WIDTH))
    return Sheet(WIDTH, sections)


def pad_picture(
    title: str,
    strokes: list[np.ndarray],
    side: float = SQUARE,
    photograph: np.ndarray | None = None,
) -> Picture:
    """The pad, with strokes from the unit square, or the `photograph` that is in its place."""
    whole, paper = Rect(0, 0, side, HEADING + side), Rect(0, HEADING, side, side)
    points = [[(x * side, HEADING + y * side) for x, y in stroke.tolist()] for stroke in strokes]
    marks = [*heading(whole, title, ""), Outline(paper.grown(-1), RULE, 1)]
    if photograph is not None:
        return Picture.of(side, whole.height, [*marks, image_cells(paper, photograph, True)])
    ink = [Line(stroke, INK, side * PEN_WIDTH) for stroke in points]
    return Picture.of(whole.width, whole.height, [*marks, *ink])
