"""Learning curves: as plotly traces for the live chart, and as a picture for its still."""

import html
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.pictures.charts.axes import AXIS, LOOK, Axes, series_colour
from cnn_explorable.pictures.marks import Line, Mark, Picture, Rect, Text
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading
from cnn_explorable.training.history import History

HEIGHT = 270
_POINTS = 120
_CHARTS = {
    "loss": ("Loss", "pale: training, bold: validation"),
    "accuracy": ("Accuracy", "the share read right"),
}


class Curve(NamedTuple):
    """A run. `offset`: the epochs that its weights had been through before."""

    name: str
    history: History
    offset: float = 0


class _Series(NamedTuple):
    chart: str
    validation: bool
    x: list[float]
    y: list[float]


def _series(curve: Curve) -> list[_Series]:
    """Single batches are noisy, so they are averaged: a few at first, where the fall is steep."""
    steps = len(curve.history.loss)
    ends = np.unique(np.ceil(steps * np.linspace(0, 1, _POINTS + 1)[1:] ** 1.5).astype(int))
    history = curve.history.averaged(ends[ends > 0])
    return [
        _Series(
            chart,
            bool(prefix),
            np.round(getattr(history, f"{prefix}epoch").astype(float) + curve.offset, 4).tolist(),
            np.round(getattr(history, prefix + chart).astype(float), 4).tolist(),
        )
        for chart in _CHARTS
        for prefix in ("", "validation_")
    ]


def traces(curve: Curve, number: int) -> list[dict[str, Any]]:
    """The four lines of run `number`, which share one entry in the legend."""
    return [
        {
            "type": "scatter",
            "mode": "lines+markers" if series.validation else "lines",
            "x": series.x,
            "y": series.y,
            "xaxis": "x" if series.chart == "loss" else "x2",
            "yaxis": "y" if series.chart == "loss" else "y2",
            "name": html.escape(curve.name, quote=False),
            "legendgroup": str(number),
            "showlegend": series.validation and series.chart == "loss",
            "opacity": 1 if series.validation else 0.4,
            "line": {"color": series_colour(number), "width": 1.5 + series.validation},
            "marker": {"size": 4},
            "hovertemplate": f"{'validation' if series.validation else 'training'} %{{y}}",
        }
        for series in _series(curve)
    ]


def layout() -> dict[str, Any]:
    axis = AXIS | {"rangemode": "tozero"}
    epochs = axis | {"title": {"text": "epochs", "standoff": 4}}
    titles = [
        {"text": f"<b>{title}</b>  {note}", "x": x, "y": 1, "showarrow": False}
        | {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 4}
        for x, (title, note) in zip((0, 0.54), _CHARTS.values(), strict=True)
    ]
    return LOOK | {
        "width": WIDTH,
        "height": HEIGHT,
        "margin": {"l": 36, "r": 8, "t": 28, "b": 70},
        "annotations": titles,
        "xaxis": epochs | {"domain": [0, 0.47]},
        "xaxis2": epochs | {"domain": [0.54, 1], "anchor": "y2"},
        "yaxis": axis,
        "yaxis2": axis | {"anchor": "x2", "range": [0, 1.03], "tickformat": ".0%"},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
    }


def curves_picture(curves: Sequence[Curve]) -> Picture:
    lines = [(n, series) for n, curve in enumerate(curves) for series in _series(curve) if series.x]
    last = max((series.x[-1] for _, series in lines), default=0) or 1
    marks: list[Mark] = []
    for left, (chart, (title, note)) in zip((0, WIDTH / 2 + 16), _CHARTS.items(), strict=True):
        area = Rect(left + 36, HEADING + 8, WIDTH / 2 - 64, 170)
        own = [(number, series) for number, series in lines if series.chart == chart]
        top = 1 if chart == "accuracy" else max((max(s.y) for _, s in own), default=0) or 1
        marks += heading(Rect(left, 0, WIDTH / 2, HEADING), title, note)
        axes, style = Axes(area, (0, last), (0, top)), ".0%" if chart == "accuracy" else ".2g"
        marks += axes.grid(
            {0: "0", last / 2: "epochs", last: f"{last:.3g}"},
            {value: format(value, style) for value in (0, top / 2, top)},
        )
        for number, (_, validation, xs, ys) in own:
            points = axes.places(xs, ys)
            colour = series_colour(number)
            marks.append(Line(points, colour if validation else _pale(colour), 1 + validation))
    for number, curve in enumerate(curves):
        colour = series_colour(number)
        marks.append(
            Text(36, 240 + 16 * number, curve.name, 12, colour, bold=True).within(WIDTH - 36)
        )
    return Picture.of(WIDTH, 236 + 16 * len(curves), marks)


def _pale(colour: str) -> str:
    return "#" + bytes(round(0.4 * part + 153) for part in bytes.fromhex(colour[1:])).hex()
