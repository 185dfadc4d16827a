import asyncio
import io
import json

import numpy as np
import plotly.graph_objects as go
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from scipy import ndimage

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
        (({},), "1 to 100,000"),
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


def test_a_real_history_is_plotted_at_its_own_epochs():
    network, data = (
        cx.Network([cx.Flatten(), cx.Dense(10)], "0123456789"),
        cx.local_dataset("digits"),
    )
    trainer = cx.Trainer(network, data, cx.Recipe(epochs=3))
    asyncio.run(trainer.run())
    history = trainer.history
    training, validation = cx.chart(history, curve="accuracy").data
    assert len(history.accuracy) != len(history.validation_accuracy)
    assert validation.x == pytest.approx(history.validation_epoch, abs=1e-6)
    assert validation.y == pytest.approx(history.validation_accuracy, abs=1e-3)
    assert training.x[-1] == 3
    assert np.mean(training.y) == pytest.approx(np.mean(history.accuracy), abs=0.02)
    with pytest.raises(cx.InputError, match=r"cx.chart\(history\)"):
        cx.chart({"a": history.accuracy, "b": history.validation_accuracy}, history.epoch)


def test_a_log_axis_spaces_powers_evenly_and_keeps_tiny_values():
    chart = cx.chart([1e-7, 1e-5, 1e-3], scatter=True, log="y")
    assert (chart.data[0].y, chart.data[0].mode) == ((1e-7, 1e-5, 1e-3), "markers")
    assert chart.layout.yaxis.type == "log"
    dots, count = ndimage.label(painted(chart, ORANGE))
    top, middle, bottom = (row for row, _ in ndimage.center_of_mass(dots > 0, dots, [1, 2, 3]))
    assert count == 3
    assert middle - top == pytest.approx(bottom - middle, abs=1.5)
    with pytest.raises(cx.InputError, match="no place for 0"):
        cx.chart([0, 1], log="y")


def test_error_bars_are_as_long_as_the_errors_and_fit_the_axes():
    chart = cx.chart([5, 5], scatter=True, errors=[1, 3])
    assert chart.data[0].error_y.array == (1, 3)
    assert chart.layout.yaxis.range[0] < 2 < 8 < chart.layout.yaxis.range[1]
    short, long = (half.any(axis=1).sum() for half in np.hsplit(painted(chart, ORANGE), 2))
    assert long == pytest.approx(3 * short, abs=6)
    with pytest.raises(cx.InputError, match="one number for each value"):
        cx.chart([5, 5], errors=[1])
