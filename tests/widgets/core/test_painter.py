import asyncio
import gc
import weakref

import numpy as np
import pytest
from ipycanvas.canvas import _CanvasManager
from samples import SEVEN

import cnn_explorable as cx
from cnn_explorable.pictures.marks import Cells
from cnn_explorable.widgets.core.painter import packed


@pytest.fixture
def images(monkeypatch):
    """How many images each message to a canvas has held."""
    counts = []

    def send(manager, content, buffers):
        counts.append(sum(buffer.startswith(b"\x89PNG") for buffer in buffers))

    monkeypatch.setattr(_CanvasManager, "send", send)
    return counts


@pytest.mark.parametrize(
    "name", ["Explorer", "Backprop", "FeatureMaps", "PoolingComparison", "FilterGallery"]
)
def test_a_stroke_sends_few_images(name, images):
    widget = getattr(cx, name)(cx.pretrained("digits"))
    images.clear()
    widget.show(cx.Drawing([[(0, 0), (1, 3)], *SEVEN]))
    assert 0 < sum(images) <= 4


def test_pointing_repaints_only_the_inspector(images):
    explorer = cx.Explorer()
    images.clear()
    explorer.pointed = cx.Cell("conv1", (3, 4, 5))
    assert images == [0]


def test_packed_grids_can_be_cut_out_again():
    rng = np.random.default_rng(0)
    arrays = [rng.integers(1, 70, rng.integers(1, 300, 2), np.uint8) for _ in range(30)]
    sheet, places = packed([Cells.at(0, 0, array, 1) for array in arrays])
    whole = np.asarray(sheet.image())
    for array, (x, y) in zip(arrays, places, strict=True):
        np.testing.assert_array_equal(whole[y : y + len(array), x : x + array.shape[1]], array)


def test_a_freed_widgets_canvases_last_until_the_page_has_painted_its_frames(monkeypatch):
    monkeypatch.setattr("cnn_explorable.widgets.core.painter._LONGEST_PAINT_SECONDS", 0.5)

    async def alive():
        pad = cx.Pad(cx.pretrained("digits"))
        parts, found = [weakref.ref(pad), weakref.ref(pad._views[0]._painter.unseen)], []
        del pad
        for _ in range(2):
            gc.collect()
            found.append([part() is not None for part in parts])
            await asyncio.sleep(0.6)
        return found

    assert asyncio.run(alive()) == [[False, True], [False, False]]
