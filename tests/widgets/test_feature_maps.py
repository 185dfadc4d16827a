import loops
import numpy as np
import pytest
from pointing import marks, middle, texts
from samples import CAPITAL_A

import cnn_explorable as cx
from cnn_explorable.explain.cells import Region
from cnn_explorable.pictures.colours import signed_shades
from cnn_explorable.pictures.marks import Cells, number
from cnn_explorable.widgets.feature_maps.overlay_picture import blend
from cnn_explorable.widgets.feature_maps.picture import thumbnail_tiles

DIGITS = cx.pretrained("digits")


def test_the_five_maps_stay_through_strokes_and_a_persons_choice_through_training():
    widget = cx.FeatureMaps(DIGITS)
    chosen = widget.maps, widget.overlaid
    widget.show(cx.Drawing(CAPITAL_A))
    assert (widget.maps, widget.overlaid) == chosen
    assert len(set(widget.maps)) == 5
    widget.maps = [3, 1]
    widget.state.network = cx.digit_network()
    assert widget.maps == (3, 1)


@pytest.mark.parametrize("shared", [False, True])
def test_large_maps_show_the_real_numbers_before_and_after_relu(shared):
    widget = cx.FeatureMaps(DIGITS)
    widget.maps, widget.shared_scale = [7], shared
    drawn = [cells for cells in marks(widget.pictures()[-1], Cells) if cells.rect.height > 100]
    for cells, maps in zip(drawn, loops.forward(DIGITS, widget.reading.image)[:2], strict=True):
        expected = signed_shades(maps[..., 7], np.abs(maps if shared else maps[..., 7]).max())
        np.testing.assert_allclose(np.asarray(cells.image(), int)[:, :24], expected, atol=1)
        assert f"n = {number(np.abs(maps[..., 7]).max())}" in texts(widget)


def test_pointing_outlines_the_input_behind_a_deep_cell_and_repaints_no_map():
    widget = cx.FeatureMaps(DIGITS, layer="conv2")
    before, cell = widget.pictures(), cx.Cell("relu2", (1, 3, widget.maps[2]))
    widget.on_point(3, middle(widget._sheets[3].rect(Region.of(cell))))
    after = widget.pictures()
    assert widget.pointed == cell
    assert (28 + 8 * 6, 26 + 8 * 2, 8 * 14, 8 * 14) in [line.rect for line in after[0].overlay]
    assert "5 × 5 of pool1 ← 10 × 10 of relu1 ← 14 × 14 of the input" in widget.summary()
    assert (after[0].panels, after[3].panels) == (before[0].panels, before[3].panels)


def test_thumbnails_add_and_remove_maps_but_never_the_last():
    widget = cx.FeatureMaps(DIGITS)
    widget.maps = [4]
    for clicked, expected in ((9, (4, 9)), (4, (9,)), (9, (9,))):
        widget.on_click(1, middle(thumbnail_tiles(widget.shape).tile(clicked)))
        assert widget.maps == expected
    widget.on_key(1, "ArrowRight")
    widget.on_key(1, "Enter")
    assert widget.maps == (9, 10)


def test_the_overlay_is_darkest_where_both_maps_respond():
    paper, first, second, both = blend(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]))
    assert (
        paper.sum() > max(first.sum(), second.sum()) >= min(first.sum(), second.sum()) > both.sum()
    )
    widget = cx.FeatureMaps(DIGITS)
    maps = widget.reading.layers["relu1"][..., list(widget.overlaid)]
    (overlay,) = (cells for cells in marks(widget.pictures()[0], Cells) if cells.columns == 24)
    painted = np.asarray(overlay.image().convert("RGBA"), int)[..., :3]
    np.testing.assert_allclose(painted, blend(maps / maps.max(axis=(0, 1))), atol=16)
