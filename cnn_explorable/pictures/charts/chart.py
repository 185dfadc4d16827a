"""`cx.chart`: a finished chart in one call."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from PIL import Image

from cnn_explorable.errors import InputError
from cnn_explorable.pictures.charts.plot import Plot, Series
from cnn_explorable.pictures.marks import SHARPNESS
from cnn_explorable.pictures.png import bundle, stacked
from cnn_explorable.training.history import History

_MOST_VALUES = 100_000
_MOST_STEPS = 200  # of a history; more are averaged

Values = Mapping[Any, ArrayLike] | ArrayLike  # one list, or a list for each name


class Chart(go.Figure):
    """A plain Figure that carries a PNG too, since GitHub does not run plotly."""

    _plot: Plot
    _ipython_display_ = None  # plotly's own would leave the PNG out

    def picture(self, scale: float = SHARPNESS) -> Image.Image:
        return stacked([self._plot.picture()], scale=scale)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, object], dict[str, object]]:
        # JupyterLab shows the PNG until the pointer enters, pixel for pixel whatever width it asks.
        still, _sizes = bundle(self.picture().reduce(SHARPNESS))
        figure = self.to_dict() | {"config": {"displayModeBar": False}}
        return still | {"application/vnd.plotly.v1+json": figure}, {}

    def _repr_html_(self) -> None:
        """plotly's own would store its 5 MB script in the notebook."""

    def __repr__(self) -> str:
        return "<Chart>"


def chart(
    series: Values | History,
    x: Values | None = None,
    *,
    bars: bool = False,
    scatter: bool = False,
    errors: Values | None = None,
    log: bool | str = False,
    curve: str = "loss",
    title: str = "",
    x_title: str = "",
    y_title: str = "",
    percent: bool = False,
    decimals: int = 3,
) -> Chart:
    """Lines, `bars` or a `scatter` of one list of numbers, or of a dict of such lists by name.

    `x` has a number or a name for each value; it is 0, 1, 2... if left out. `errors` reach so far
    above and below each value. Both may be dicts by name too. `log` is "x", "y" or "xy". A History
    gives its `curve`, "loss" or "accuracy". `percent` writes 0.5 as 50%. Values are rounded to
    `decimals`, so that every processor gives the same chart.
    """
    if isinstance(series, History):
        series, x = _curves(series, curve)
        x_title, y_title = x_title or "epochs", y_title or curve
        percent = percent or curve == "accuracy"
    if log not in (False, True, "x", "y", "xy"):
        raise InputError(f'log must be "x", "y" or "xy", not {log!r}.')
    logs = "y" if log is True else log or ""
    if bars and (scatter or isinstance(x, Mapping)):
        raise InputError("Bars share one x, and cannot be a scatter too.")
    named = series if isinstance(series, Mapping) else {"": series}
    _listed(named)  # refuses an empty one
    lines = {}
    for name, values in named.items():
        ys = _numbers(values, decimals, "y" in logs)
        own_x, spread = _for(name, x), _for(name, errors)
        if isinstance(x, Mapping) and own_x is None:
            raise InputError(f"x has no list for {name!r}.")
        places = np.arange(len(ys)) if own_x is None else np.array(_listed(own_x))
        names = bars or places.dtype.kind not in "iuf"
        xs = [*map(str, places.tolist())] if names else _numbers(places, 6, "x" in logs)
        if spread is not None:
            spread = _numbers(spread, decimals + 3 * ("y" in logs))
        lines[str(name)] = Series(xs, ys, spread)
    _check_fit(lines, shared_x=not isinstance(x, Mapping), log_x="x" in logs)
    kind = "bars" if bars else "scatter" if scatter else "lines"
    plot = Plot(lines, kind, logs, str(title), str(x_title), str(y_title), percent)
    figure = Chart(plot.figure())
    figure._plot = plot
    return figure


def _curves(history: History, curve: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values and the epochs, for training and for validation."""
    if curve not in ("loss", "accuracy"):
        raise InputError(f'curve must be "loss" or "accuracy", not {curve!r}.')
    steps = np.unique(np.linspace(0, len(history.loss), _MOST_STEPS + 1).astype(int))[1:]
    history = history.averaged(steps)
    epochs = {"training": history.epoch, "validation": history.validation_epoch}
    values = {
        "training": getattr(history, curve),
        "validation": getattr(history, f"validation_{curve}"),
    }
    if not any(map(len, values.values())):
        raise InputError("This history is empty. Train first.")
    return {name: own for name, own in values.items() if len(own)}, epochs


def _for(name: Any, values: Values | None) -> Any:
    return values.get(name) if isinstance(values, Mapping) else values


def _check_fit(lines: dict[str, Series], shared_x: bool, log_x: bool) -> None:
    counts, first = [len(line.y) for line in lines.values()], next(iter(lines.values()))
    for line in lines.values():
        if len(line.x) != len(line.y) or (shared_x and len(line.x) != len(first.x)):
            raise InputError(
                f"x has {len(line.x)} values, and the series have {counts}. Make them match, or "
                "give x as a dict with a list for each. For a run’s curves, use cx.chart(history)."
            )
        if line.errors is not None and (len(line.errors) != len(line.y) or min(line.errors) < 0):
            raise InputError("errors needs one number for each value, and none below 0.")
        named = isinstance(line.x[0], str) or isinstance(first.x[0], str)
        if named and (log_x or line.x != first.x):
            raise InputError("Names in x must be the same for all series, and not on a log axis.")


def _listed(values: Any) -> list[Any]:
    try:
        if 0 < len(values) <= _MOST_VALUES:
            return list(values)
    except TypeError:
        pass
    raise InputError(f"A chart takes lists of 1 to {_MOST_VALUES:,} values, such as [3, 1, 2].")


def _numbers(values: Any, decimals: int, log: bool = False) -> list[float]:
    """For a `log` axis, the decimals count from each number's first digit."""
    listed = _listed(values)
    try:
        numbers = np.array(listed, float)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise InputError("A chart takes flat lists of numbers, with no NaN or infinity in them.")
    if log and numbers.min() <= 0:
        raise InputError("A log axis has no place for 0, or for less. Leave out log=.")
    if log:
        return [float(f"{number:.{max(decimals, 0)}e}") for number in numbers]
    return (numbers.round(decimals) + 0.0).tolist()  # adding 0 drops the sign of a −0
