import numpy as np
import pytest
from PIL import Image
from samples import DIGITS, TINY, WIDGETS

import cnn_explorable as cx

NETWORK = cx.Network(TINY, DIGITS)
OTHERS = {
    "a network": lambda: NETWORK,
    "chart": lambda: cx.chart([1, 3, 2]),
    "show": lambda: cx.show(np.eye(3)),
    "Trainer": lambda: cx.Trainer(NETWORK, cx.local_dataset("digits")),
    "Collector": cx.Collector,
}


@pytest.mark.parametrize("name", dict.fromkeys([*WIDGETS, *OTHERS]))
def test_every_figure_is_the_same_picture_at_any_scale(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figure = OTHERS[name]() if name in OTHERS else getattr(cx, name)(NETWORK)
    cx.save_png(figure, "small.png", scale=1)
    cx.save_png(figure, tmp_path / "large.PNG", scale=3)
    small, large = (Image.open(name).convert("L") for name in ("small.png", "large.PNG"))
    assert large.size == pytest.approx((3 * small.width, 3 * small.height), abs=2)
    shrunk = (np.ravel(each.resize((100, 60), Image.Resampling.BOX)) for each in (small, large))
    assert np.corrcoef(*shrunk)[0, 1] > 0.95


@pytest.mark.parametrize(
    ("figure", "name", "scale", "cause"),
    [
        (NETWORK, "a.jpg", 2, "must end in .png"),
        (NETWORK, "a.png", 100, "scale must be from"),
        (NETWORK, "nowhere/a.png", 2, "cannot be written"),
        (np.eye(2), "a.png", 2, "cx.show"),
    ],
)
def test_bad_requests_are_refused_and_leave_no_file(figure, name, scale, cause, tmp_path):
    with pytest.raises(cx.InputError, match=cause):
        cx.save_png(figure, tmp_path / name, scale=scale)
    assert list(tmp_path.iterdir()) == []
