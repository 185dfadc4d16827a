import io
import json

import numpy as np
import plotly.graph_objects as go
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import cnn_explorable as cx
from cnn_explorable.pictures.charts.axes import round_ticks

PLOTLY = "application/vnd.plotly.v1+json"
ORANGE, BLUE = (0xDD, 0x5A, 0x0A), (0x1F, 0x6C, 0xC5)


def shown(chart):
    return DisplayFormatter().format(chart)[0]


def painted(chart, colour):
    """Where the PNG has that colour, below the legend."""
    image = Image.open(io.BytesIO(chart._repr_mimebundle_()[0]["image/png"])).convert("RGB")
    return (np.array(image)[65:] == colour).all(axis=2)


def test_a_chart_is_a_small_plotly_figure_with_a_picture_and_a_fixed_text():
    chart = cx.chart({"a": np.float32([0.1, 1 / 3, -1e-9])}, x=range(1, 4))
    data = shown(chart)
    assert isinstance(chart, go.Figure)
    assert set(data) == {PLOTLY, "image/png", "text/plain"}
    assert data["text/plain"] == "<Chart>"
    (line,) = data[PLOTLY]["data"]
    assert json.dumps([line["name"], line["x"], line["y"]]) == (
        '["a", [1.0, 2.0, 3.0], [0.1, 0.333, 0.0]]'
    )
    assert len(json.dumps(data[PLOTLY])) < 2000


def test_the_picture_fits_a_notebook_without_being_scaled():
    png = cx.chart([1, 2])._repr_mimebundle_()[0]["image/png"]
    assert Image.open(io.BytesIO(png)).size == (760, 360)  # as tall as the live chart


def test_bars_in_the_picture_are_as_tall_as_their_values():
    chart = cx.chart({"one": [0.25], "three": [0.75]}, ["only"], bars=True, percent=True)
    short, tall = (painted(chart, colour).sum(axis=0).max() for colour in (ORANGE, BLUE))
    assert tall == pytest.approx(3 * short, abs=3)
    assert [bar.text for bar in chart.data] == [("25%",), ("75%",)]


def test_a_rising_line_rises_in_the_picture():
    rows, columns = painted(cx.chart([1, 2, 3]), ORANGE).nonzero()
    assert np.corrcoef(rows, columns)[0, 1] < -0.99


@pytest.mark.parametrize("bars", [False, True])
@pytest.mark.parametrize("values", [[0], [5, 5], [-2, -1], [0, 1e9]])
def test_flat_lone_and_negative_values_fit_the_axes(values, bars):
    chart = cx.chart(values, bars=bars)
    low, high = chart.layout.yaxis.range
    assert low <= min(values) <= max(values) < high
    assert "image/png" in shown(chart)


def test_ticks_are_round():
    assert round_ticks(0.871, 0.993) == [0.85, 0.9, 0.95, 1]
    assert round_ticks(-3, 7) == [-4, -2, 0, 2, 4, 6, 8]


def test_names_stay_text():
    tag = "<i>x</i>"
    chart = cx.chart({tag: [1]}, [tag], title=tag, x_title=tag, y_title=tag)
    assert "<i>" not in json.dumps(shown(chart)[PLOTLY])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (({"a": [1, 2], "b": [1]},), "match"),
        (([1, 2], "abc"), "match"),
        (({},), "match"),
        (([],), "1 to 100,000"),
        (({"a": 3},), "1 to 100,000"),
        ((range(10**9),), "1 to 100,000"),
        (([1, np.nan],), "NaN"),
        (([[1, 2], [3, 4]],), "flat lists"),
        ((["one"],), "numbers"),
    ],
)
def test_bad_series_are_refused(arguments, cause):
    with pytest.raises(cx.InputError, match=cause):
        cx.chart(*arguments)
