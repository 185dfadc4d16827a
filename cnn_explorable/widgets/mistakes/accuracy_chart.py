"""Accuracy by class: as a plotly figure, and as a picture for its still."""

import html

import numpy as np
import plotly.graph_objects as go

from cnn_explorable.explain.confusions import Confusions
from cnn_explorable.pictures.charts.axes import LOOK
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE, PANEL
from cnn_explorable.pictures.marks import Box, Picture, Rect, Text
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading

HEIGHT = 360  # JupyterLab's own, for a plotly figure
_TITLE = "Accuracy by class"


def _note(confusions: Confusions) -> str:
    return f"{confusions.title}: {confusions.accuracy:.1%} of {len(confusions.labels):,} right"


def accuracy_figure(confusions: Confusions) -> go.Figure:
    """A plain Figure: a FigureWidget would send 5 MB."""
    names = [html.escape(name, quote=False) for name in confusions.examples.classes]
    counts = np.column_stack([confusions.matrix.diagonal(), confusions.matrix.sum(axis=1)])
    bars = go.Bar(
        x=names,
        y=[None if np.isnan(share) else share for share in confusions.by_class.tolist()],
        customdata=counts.tolist(),
        marker_color=ORANGE,
        texttemplate="%{y:.1%}" if len(names) <= 16 else "%{y:.0%}",
        textangle=0,
        hovertemplate="%{x}: %{customdata[0]:,} of %{customdata[1]:,} read right<extra></extra>",
    )
    title = f"<b>{_TITLE}</b>  {html.escape(_note(confusions), quote=False)}"
    shares = {"range": [0, 1.02], "tickformat": ".0%", "gridcolor": PANEL, "fixedrange": True}
    layout = LOOK | {
        "height": HEIGHT,
        "margin": {"l": 56, "r": 4, "t": 34, "b": 44},
        "title": {"text": title, "x": 0, "font": {"size": 14}},
        "xaxis": {"type": "category", "title": {"text": "label"}, "fixedrange": True},
        "yaxis": shares | {"title": {"text": "share read right"}},
    }
    return go.Figure(bars, layout)


def accuracy_picture(confusions: Confusions) -> Picture:
    classes, top, tall = confusions.examples.classes, HEADING + 22, HEIGHT - HEADING - 44
    marks, pitch = (
        heading(Rect(0, 0, WIDTH, HEADING), _TITLE, _note(confusions)),
        WIDTH / len(classes),
    )
    for place, (name, share) in enumerate(zip(classes, confusions.by_class.tolist(), strict=True)):
        x = (place + 0.5) * pitch
        marks.append(Text(x, HEIGHT - 6, name, 12, MUTED, "center").within(pitch))
        if not np.isnan(share):
            bar = Rect(x - 0.4 * pitch, top + (1 - share) * tall, 0.8 * pitch, share * tall)
            marks += [Box(bar, ORANGE), Text(x, bar.y - 5, f"{share:.1%}", 10, INK, "center")]
    return Picture.of(WIDTH, HEIGHT, marks)
