"""A line, bar or scatter chart of named series: as plotly's JSON, and as a picture."""

import html
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.pictures.charts.axes import AXIS, LOOK, Axes, round_ticks, series_colour
from cnn_explorable.pictures.colours import INK, MUTED
from cnn_explorable.pictures.marks import Box, Dots, Line, Mark, Picture, Point, Rect, Text
from cnn_explorable.pictures.png import MARGIN

HEIGHT = 360  # JupyterLab's own, for a plotly figure
# JupyterLab shows the picture, unscaled, until it is pointed at: it must fit a narrow window.
_WIDTH, _HEIGHT = 728, HEIGHT - 2 * MARGIN
_MOST_DOTS = 30
_MOST_NAMES = 40


class Series(NamedTuple):
    """`x` is all numbers or all names."""

    x: list[Any]
    y: list[float]
    errors: list[float] | None


class _Scale(NamedTuple):
    """One axis. On a `log` one, the `ends` are powers of ten; the `ticks` are always values."""

    ends: tuple[float, float]
    ticks: dict[float, str]
    log: bool = False

    def along(self, value: float) -> float:
        return math.log10(max(value, 10 ** self.ends[0])) if self.log else value

    def labels(self) -> dict[float, str]:
        return {self.along(tick): label for tick, label in self.ticks.items()}


@dataclass(frozen=True)
class Plot:
    """`log` holds the names of the log axes."""

    series: dict[str, Series]
    kind: str  # "lines", "bars" or "scatter"
    log: str
    title: str
    x_title: str
    y_title: str
    percent: bool

    @property
    def _names(self) -> list[str]:
        x = next(iter(self.series.values())).x
        return x if isinstance(x[0], str) else []

    def _places(self, series: Series) -> list[float]:
        return list(range(len(series.x))) if self._names else series.x

    def _written(self, value: float) -> str:
        return (f"{value * 100:z,.8g}%" if self.percent else f"{value:z,.10g}").replace("-", "−")

    def _x_scale(self) -> _Scale:
        if names := self._names:
            shown = list(enumerate(names))[:: 1 + len(names) // _MOST_NAMES]
            return _Scale((-0.5, len(names) - 0.5), dict(shown))
        xs = [x for series in self.series.values() for x in series.x]
        if "x" in self.log:
            return _log_scale(xs, _plain_number)
        low, high = min(xs), max(xs)
        spare = 0.02 * (high - low) or 0.5
        ticks = round_ticks(low, high, min(10, len(set(xs))))
        inside = [tick for tick in ticks if low - spare <= tick <= high + spare] or [low]
        return _Scale((low - spare, high + spare), {tick: _plain_number(tick) for tick in inside})

    def _y_scale(self) -> _Scale:
        values = [0.0] * (self.kind == "bars")
        for _, ys, errors in self.series.values():
            values += [*ys, *np.add(ys, errors or 0), *np.subtract(ys, errors or 0)]
        if "y" in self.log:
            return _log_scale([value for value in values if value > 0], self._written)
        ticks = round_ticks(min(values), max(values))
        spare = 0.07 * (ticks[-1] - ticks[0])  # for a dot, or a bar's label
        low = 0 if self.kind == "bars" and ticks[0] == 0 else ticks[0] - spare
        return _Scale((low, ticks[-1] + spare), {tick: self._written(tick) for tick in ticks})

    def figure(self) -> dict[str, Any]:
        layout: dict[str, Any] = LOOK | {
            "height": HEIGHT,
            "margin": {"l": 72, "r": 24, "t": 64, "b": 48},
            "title": {"text": f"<b>{_plain(self.title)}</b>", "font": {"size": 14}}
            | {"x": 0.015, "y": 0.96},
            "xaxis": _axis(self.x_title, self._x_scale()) | {"showgrid": False},
            "yaxis": _axis(self.y_title, self._y_scale()),
            "hovermode": "closest" if self.kind == "scatter" else "x unified",
            "showlegend": any(self.series),
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        }
        if not self._names:  # a point between two ticks needs its own number when pointed at
            kept = layout["xaxis"].keys() & {"title", "range", "type"}
            layout["xaxis"] = AXIS | {key: layout["xaxis"][key] for key in sorted(kept)}
        return {"data": [*map(self._trace, range(len(self.series)), self.series)], "layout": layout}

    def _trace(self, number: int, name: str) -> dict[str, Any]:
        series, colour = self.series[name], series_colour(number)
        trace: dict[str, Any] = {"name": _plain(name), "x": self._places(series), "y": series.y}
        trace |= {"text": [*map(self._written, series.y)], "hovertemplate": "%{text}"}
        if self.kind == "bars":
            labels = "none" if series.errors else "outside"
            trace |= {"type": "bar", "textposition": labels, "cliponaxis": False}
        else:
            mode = "lines+markers" if len(series.y) <= _MOST_DOTS else "lines"
            trace |= {"type": "scatter", "mode": "markers" if self.kind == "scatter" else mode}
        if series.errors:
            whiskers = INK if self.kind == "bars" else colour
            trace["error_y"] = {"array": series.errors, "color": whiskers}
        return trace | {"marker": {"color": colour}}

    def picture(self) -> Picture:
        across, up = self._x_scale(), self._y_scale()
        axes = Axes(Rect(56, 52, _WIDTH - 72, _HEIGHT - 96), across.ends, up.ends)
        marks = axes.grid(across.labels(), up.labels())
        y_title = Text(0, 42, self.y_title, 12, MUTED).within(_WIDTH / 3)
        marks += [Text(0, 17, self.title, 14, bold=True).within(_WIDTH), y_title]
        marks.append(Text(_WIDTH / 2 + 20, _HEIGHT - 6, self.x_title, 12, MUTED, "center"))
        left = max(56, y_title.width + 32)
        room = (_WIDTH - left) / len(self.series)
        for number, (name, series) in enumerate(self.series.items()):
            marks += self._marks(series, number, axes, across, up)
            if name:
                label = Text(left + 15, 42, name, 12, INK).within(room - 20)
                marks += [Box(Rect(left, 33, 10, 10), series_colour(number)), label]
                left += min(room, label.width + 35)
        return Picture.of(_WIDTH, _HEIGHT, marks)

    def _marks(
        self, series: Series, number: int, axes: Axes, across: _Scale, up: _Scale
    ) -> list[Mark]:
        colour, bars = series_colour(number), self.kind == "bars"
        width = 0.8 * axes.area.width / len(series.y) / len(self.series) * bars
        shift = (number + 0.5 - len(self.series) / 2) * width

        def places(ys: Any) -> list[Point]:
            found = axes.places(map(across.along, self._places(series)), map(up.along, ys))
            return [(x + shift, y) for x, y in found]

        points, errors = places(series.y), series.errors or 0
        highs, lows = places(np.add(series.y, errors)), places(np.subtract(series.y, errors))
        marks: list[Mark] = [Line(points, colour, 2)] if self.kind == "lines" else []
        if bars:
            _, zero = axes.place(0, up.along(0))
            for (x, y), high, low, value in zip(points, highs, lows, series.y, strict=True):
                marks.append(Box(Rect(x - width / 2, min(y, zero), width, abs(y - zero)), colour))
                baseline = high[1] - 5 if value >= 0 else low[1] + 13
                label = Text(x, baseline, self._written(value), 11, INK, "center")
                marks += [label] if label.width < 1.2 * width else []
        elif self.kind == "scatter" or len(points) <= _MOST_DOTS:
            marks.append(Dots(points, 3, colour))
        for (x, top), (_, bottom) in zip(highs, lows, strict=True) if series.errors else ():
            parts = (
                Rect(x - 0.75, top, 1.5, bottom - top),
                *(Rect(x - 4, y - 0.75, 8, 1.5) for y in (top, bottom)),
            )
            marks += [Box(part, INK if bars else colour) for part in parts]
        return marks


def _log_scale(values: list[float], write: Callable[[float], str]) -> _Scale:
    """Ticks at powers of ten, and over a short range also at 2 and 5 times those."""
    least, most = min(values), max(values)
    first, last = math.floor(math.log10(least)), math.ceil(math.log10(most))
    stride, factors = 1 + (last - first) // 8, (1, 2, 5) if most <= 100 * least else (1,)
    powers = range(first, last + stride, stride)
    ticks = [float(f"{factor}e{power}") for power in powers for factor in factors]
    ticks = ticks[max(bisect_right(ticks, least) - 1, 0) : bisect_left(ticks, most) + 1]
    low, high = math.log10(ticks[0]), math.log10(ticks[-1])
    spare = 0.04 * (high - low) or 0.5
    return _Scale((low - spare, high + spare), {tick: write(tick) for tick in ticks}, log=True)


def _plain_number(value: float) -> str:
    return f"{value:,.10g}".replace("-", "−")


def _axis(title: str, scale: _Scale) -> dict[str, Any]:
    ticks = {"tickvals": list(scale.ticks), "ticktext": [*map(_plain, scale.ticks.values())]}
    edges = [float(f"{end:.12g}") for end in scale.ends]
    axis = AXIS | ticks | {"title": {"text": _plain(title)}, "range": edges, "automargin": True}
    return axis | {"type": "log"} if scale.log else axis


def _plain(text: str) -> str:
    """plotly would obey tags."""
    return html.escape(text, quote=False)
