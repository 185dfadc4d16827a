"""A line or bar chart of named series: as plotly's JSON, and as a picture."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnn_explorable.pictures.charts.axes import AXIS, LOOK, Axes, round_ticks, series_colour
from cnn_explorable.pictures.colours import INK, MUTED
from cnn_explorable.pictures.marks import Box, Line, Mark, Picture, Rect, Text
from cnn_explorable.pictures.png import MARGIN

HEIGHT = 360  # JupyterLab's own, for a plotly figure
# JupyterLab shows the picture, unscaled, until it is pointed at: it must fit a narrow window.
_WIDTH, _HEIGHT = 728, HEIGHT - 2 * MARGIN
_MOST_DOTS = 30
_MOST_NAMES = 40


@dataclass(frozen=True)
class Plot:
    """Each series has a value for each of `x`, which is all numbers or all names."""

    series: dict[str, list[float]]
    x: list[Any]
    bars: bool
    title: str
    x_title: str
    y_title: str
    percent: bool

    @property
    def _named(self) -> bool:
        return isinstance(self.x[0], str)

    @property
    def _places(self) -> list[float]:
        return list(range(len(self.x))) if self._named else self.x

    def _written(self, value: float) -> str:
        return (f"{value * 100:z,.8g}%" if self.percent else f"{value:z,.10g}").replace("-", "−")

    def _x_axis(self) -> tuple[tuple[float, float], dict[float, str]]:
        if self._named:
            names = list(enumerate(self.x))[:: 1 + len(self.x) // _MOST_NAMES]
            return (-0.5, len(self.x) - 0.5), dict(names)
        low, high = min(self.x), max(self.x)
        spare = 0.02 * (high - low) or 0.5
        ticks = round_ticks(low, high, min(10, len(self.x)))
        shown = [tick for tick in ticks if low - spare <= tick <= high + spare] or [low]
        return (low - spare, high + spare), {t: f"{t:,.10g}".replace("-", "−") for t in shown}

    def _y_axis(self) -> tuple[tuple[float, float], dict[float, str]]:
        values = np.append(list(self.series.values()), [0] if self.bars else [])
        ticks = round_ticks(values.min(), values.max())
        spare = 0.07 * (ticks[-1] - ticks[0])  # for a dot, or a bar's label
        low = 0 if self.bars and ticks[0] == 0 else ticks[0] - spare
        return (low, ticks[-1] + spare), {tick: self._written(tick) for tick in ticks}

    def figure(self) -> dict[str, Any]:
        traces = []
        for number, (name, values) in enumerate(self.series.items()):
            mode = "lines+markers" if len(values) <= _MOST_DOTS else "lines"
            trace = {"name": _plain(name), "x": self._places, "y": values}
            trace |= {"text": [*map(self._written, values)], "hovertemplate": "%{text}"}
            style = {"type": "bar", "textposition": "outside", "cliponaxis": False}
            style = style if self.bars else {"type": "scatter", "mode": mode}
            traces.append(trace | style | {"marker": {"color": series_colour(number)}})
        layout: dict[str, Any] = LOOK | {
            "height": HEIGHT,
            "margin": {"l": 72, "r": 24, "t": 64, "b": 48},
            "title": {"text": f"<b>{_plain(self.title)}</b>", "font": {"size": 14}}
            | {"x": 0.015, "y": 0.96},
            "xaxis": _axis(self.x_title, *self._x_axis()) | {"showgrid": False},
            "yaxis": _axis(self.y_title, *self._y_axis()),
            "hovermode": "x unified",
            "showlegend": any(self.series),
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        }
        if not self._named:  # a point between two ticks needs its own number when pointed at
            layout["xaxis"] = AXIS | {key: layout["xaxis"][key] for key in ("title", "range")}
        return {"data": traces, "layout": layout}

    def picture(self) -> Picture:
        (across, x_labels), (up, y_labels) = self._x_axis(), self._y_axis()
        axes = Axes(Rect(56, 52, _WIDTH - 72, _HEIGHT - 96), across, up)
        marks = axes.grid(x_labels, y_labels)
        y_title = Text(0, 42, self.y_title, 12, MUTED).within(_WIDTH / 3)
        marks += [Text(0, 17, self.title, 14, bold=True).within(_WIDTH), y_title]
        marks.append(Text(_WIDTH / 2 + 20, _HEIGHT - 6, self.x_title, 12, MUTED, "center"))
        left = max(56, y_title.width + 32)
        room = (_WIDTH - left) / len(self.series)
        for number, (name, values) in enumerate(self.series.items()):
            colour = series_colour(number)
            marks += self._bars(axes, number, values) if self.bars else []
            marks += [] if self.bars else _line(axes.places(self._places, values), colour)
            if name:
                label = Text(left + 15, 42, name, 12, INK).within(room - 20)
                marks += [Box(Rect(left, 33, 10, 10), colour), label]
                left += min(room, label.width + 35)
        return Picture.of(_WIDTH, _HEIGHT, marks)

    def _bars(self, axes: Axes, number: int, values: list[float]) -> list[Mark]:
        width = 0.8 * axes.area.width / len(values) / len(self.series)
        _, zero = axes.place(0, 0)
        marks: list[Mark] = []
        for (middle, y), value in zip(axes.places(self._places, values), values, strict=True):
            left = middle + (number - len(self.series) / 2) * width
            marks.append(Box(Rect(left, min(y, zero), width, abs(y - zero)), series_colour(number)))
            baseline = y - 5 if value >= 0 else y + 13
            label = Text(left + width / 2, baseline, self._written(value), 11, INK, "center")
            marks += [label] if label.width < 1.2 * width else []
        return marks


def _line(points: list[tuple[float, float]], colour: str) -> list[Mark]:
    dots = points if len(points) <= _MOST_DOTS else []
    return [Line(points, colour, 2), *(Box(Rect(x, y, 0, 0).grown(2.5), colour) for x, y in dots)]


def _axis(title: str, ends: tuple[float, float], labels: dict[float, str]) -> dict[str, Any]:
    ticks = {"tickvals": list(labels), "ticktext": [*map(_plain, labels.values())]}
    edges = [float(f"{end:.12g}") for end in ends]
    return AXIS | ticks | {"title": {"text": _plain(title)}, "range": edges, "automargin": True}


def _plain(text: str) -> str:
    """plotly would obey tags."""
    return html.escape(text, quote=False)
