"""The live plotly chart of a Trainer's runs."""

from copy import deepcopy

import plotly.graph_objects as go

from cnn_explorable.widgets.trainer.curves_picture import Curve, layout, traces


class _EmptyFigure(go.FigureWidget):
    """anywidget drops all updates to a widget whose first module takes over 2 s to load.

    plotly's does on a slow computer. So this starts without it, and gets it as a hot reload.
    """

    _esm = "export default { render() {} }"


class LiveChart:
    def __init__(self) -> None:
        self.curves: list[Curve] = []
        empty = [{"type": "scatter", "xaxis": f"x{n}", "yaxis": f"y{n}"} for n in ("", "2")]
        self.figure = _EmptyFigure(empty, layout())  # plotly hides axes that have no trace
        self.figure._config |= {"displayModeBar": False}
        self._remember()

    def send_plotly(self) -> None:
        """To a page that has just shown the chart. It stays out of the state that a reload gets."""
        module = {"_esm": str(go.FigureWidget._esm)}
        self.figure._send({"method": "update", "state": module, "buffer_paths": []})

    def add(self, curve: Curve) -> None:
        self.figure.add_traces(traces(curve, len(self.curves)))
        self.curves.append(curve)
        self._remember()

    def update_last(self, curve: Curve) -> None:
        if curve == self.curves[-1]:
            return
        self.curves[-1] = curve
        lines, count = traces(curve, len(self.curves) - 1), len(self.figure.data)
        changes = {key: [line[key] for line in lines] for key in ("x", "y", "name")}
        self.figure.plotly_restyle(changes, list(range(count - len(lines), count)))
        self._remember()

    def fit(self, width: int) -> None:
        """plotly measures its place before it is on the page, and never again."""
        self.figure.layout.width = width
        self._remember()

    def _remember(self) -> None:
        """A view starts from these two traits, which plotly sets only when it displays itself.

        Keeping them current serves a reloaded page, and one that is still fetching plotly.
        """
        self.figure._widget_data = [dict(trace) for trace in self.figure._data]
        self.figure._widget_layout = deepcopy(self.figure._layout)
