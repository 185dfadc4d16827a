"""A bar for each class: the share of its images that are read right."""

import numpy as np

from cnn_explorable.explain.confusions import Confusions
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE
from cnn_explorable.pictures.marks import Box, Picture, Rect, Text
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading

_HEIGHT = 360


def accuracy_picture(confusions: Confusions) -> Picture:
    classes, top, tall = confusions.examples.classes, HEADING + 22, _HEIGHT - HEADING - 60
    note = f"{confusions.title}: {confusions.accuracy:.1%} of {len(confusions.labels):,} right"
    marks = heading(Rect(0, 0, WIDTH, HEADING), "Accuracy by class", f"{note} · below: the misses")
    pitch = WIDTH / len(classes)
    misses = confusions.matrix.sum(axis=1) - confusions.matrix.diagonal()
    for place, (name, share) in enumerate(zip(classes, confusions.by_class.tolist(), strict=True)):
        x = (place + 0.5) * pitch
        marks.append(Text(x, _HEIGHT - 22, name, 12, INK, "center", True).within(pitch))
        if not np.isnan(share):
            bar = Rect(x - 0.4 * pitch, top + (1 - share) * tall, 0.8 * pitch, share * tall)
            figure = f"{share:.1%}" if pitch > 44 else f"{share:.0%}"
            above = Text(x, bar.y - 5, figure, 11, INK, "center").fitted(pitch - 1)
            below = Text(x, _HEIGHT - 6, f"{misses[place]:,}", 11, MUTED, "center")
            marks += [Box(bar, ORANGE), *(text for text in (above, below) if text.width < pitch)]
    return Picture.of(WIDTH, _HEIGHT, marks)
