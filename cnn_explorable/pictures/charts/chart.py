"""`cx.chart`: a finished chart in one call."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from cnn_explorable.errors import InputError
from cnn_explorable.pictures.charts.plot import Plot
from cnn_explorable.pictures.marks import SHARPNESS
from cnn_explorable.pictures.png import bundle, stacked

_MOST_VALUES = 100_000


class Chart(go.Figure):
    """A plain Figure that carries a PNG too, since GitHub does not run plotly."""

    _plot: Plot
    _ipython_display_ = None  # plotly's own would leave the PNG out

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, object], dict[str, object]]:
        # JupyterLab shows the PNG until the pointer enters, pixel for pixel whatever width it asks.
        still, _sizes = bundle(stacked([self._plot.picture()]).reduce(SHARPNESS))
        figure = self.to_dict() | {"config": {"displayModeBar": False}}
        return still | {"application/vnd.plotly.v1+json": figure}, {}

    def _repr_html_(self) -> None:
        """plotly's own would store its 5 MB script in the notebook."""

    def __repr__(self) -> str:
        return "<Chart>"


def chart(
    series: Mapping[Any, ArrayLike] | ArrayLike,
    x: ArrayLike | None = None,
    *,
    bars: bool = False,
    title: str = "",
    x_title: str = "",
    y_title: str = "",
    percent: bool = False,
    decimals: int = 3,
) -> Chart:
    """Lines or `bars` of one list of numbers, or of a dict of such lists by name.

    `x` has a number or a name for each value; it is 0, 1, 2... if left out. `percent` writes 0.5
    as 50%. Values are rounded to `decimals`, so that every processor gives the same chart.
    """
    named = series if isinstance(series, Mapping) else {"": series}
    lines = {str(name): _numbers(values, decimals) for name, values in named.items()}
    counts = [len(values) for values in lines.values()]
    places = np.arange(max(counts, default=0)) if x is None else np.array(_listed(x))
    if set(counts) != {len(places)}:
        raise InputError(
            f"x has {len(places)} values, and the series have {counts}. Make them match."
        )
    names = bars or places.dtype.kind not in "iuf"
    across = [str(place) for place in places.tolist()] if names else _numbers(places, 6)
    plot = Plot(lines, across, bars, str(title), str(x_title), str(y_title), percent)
    figure = Chart(plot.figure())
    figure._plot = plot
    return figure


def _listed(values: Any) -> list[Any]:
    try:
        if 0 < len(values) <= _MOST_VALUES:
            return list(values)
    except TypeError:
        pass
    raise InputError(f"A chart takes lists of 1 to {_MOST_VALUES:,} values, such as [3, 1, 2].")


def _numbers(values: Any, decimals: int) -> list[float]:
    listed = _listed(values)
    try:
        numbers = np.array(listed, float)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise InputError("A chart takes flat lists of numbers, with no NaN or infinity in them.")
    return (numbers.round(decimals) + 0.0).tolist()  # adding 0 drops the sign of a −0
