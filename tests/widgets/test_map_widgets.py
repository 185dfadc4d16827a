"""FeatureMaps, PoolingComparison and FilterGallery."""

import asyncio

import loops
import numpy as np
import pytest
from PIL import ImageColor
from samples import CAPITAL_A, EVERY_NETWORK, SEVEN, TINY, any_network, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.explain.cells import Region
from cnn_explorable.pictures.colours import INK, ORANGE, PALETTE, signed_shades
from cnn_explorable.pictures.feature_maps import thumbnail_tiles
from cnn_explorable.pictures.marks import Cells, Text, number
from cnn_explorable.pictures.overlay import blend
from cnn_explorable.pictures.png import render

WIDGETS = [cx.FeatureMaps, cx.PoolingComparison, cx.FilterGallery]
FEW = cx.load_dataset("digits-starter").validation[::20]
DIGITS = cx.pretrained("digits")


def marks(picture, kind):
    return [mark for panel in picture.panels for mark in panel.marks if isinstance(mark, kind)]


def words(widget):
    return [text.text for picture in widget.pictures() for text in marks(picture, Text)]


def middle(rect):
    return rect.x + rect.width / 2, rect.y + rect.height / 2


@pytest.mark.parametrize("name", EVERY_NETWORK)
@pytest.mark.parametrize("kind", WIDGETS)
def test_every_layer_of_any_network_with_or_without_an_input(kind, name):
    widget = kind(scrambled(TINY), data=FEW)
    widget.state.network = any_network(name)
    dropdown = widget.children[3].children[0]
    assert (dropdown.value or "") == widget.layer
    for layer in dropdown.options or [None]:
        dropdown.value = layer
        assert widget.layer == (layer or "")
        for source in (None, cx.Drawing(SEVEN)):
            widget.show(source)
            last = len(widget.pictures()) - 1
            widget.on_point(last, (20, 40))
            widget.on_click(last, (20, 40))
            for key in ("ArrowRight", "ArrowDown", "Enter", "Escape"):
                widget.on_key(last, key)
            assert ("Nothing to read" in widget.summary()) == (source is None) or not layer
    assert widget.state.problem == ""
    assert widget.picture().width == 1856


@pytest.mark.parametrize("kind", WIDGETS)
def test_it_follows_another_widget(kind):
    explorer = cx.Explorer(DIGITS, layers=[])
    widget = kind(explorer, data=FEW)
    before = widget.pictures()
    explorer.show(cx.Drawing(CAPITAL_A))
    assert widget.pad is None
    assert [view.picture for view in widget._views] == widget.pictures() != before


@pytest.mark.parametrize(
    ("kind", "choices"),
    [
        (cx.FeatureMaps, [("layer", "dense1"), ("maps", []), ("maps", [20]), ("maps", 3)]),
        (cx.FeatureMaps, [("overlaid", [1]), ("pinned", cx.Cell("conv1", (24, 0, 0)))]),
        (cx.PoolingComparison, [("size", 1), ("right", 5), ("noise", np.nan), ("maps", "ab")]),
        (cx.FilterGallery, [("filter", -1), ("off", {"conv3": [0]}), ("off", {"conv1": [20]})]),
    ],
)
def test_impossible_choices_are_refused(kind, choices):
    widget = kind(DIGITS, data=FEW)
    for trait, value in choices:
        before = getattr(widget, trait)
        with pytest.raises(cx.InputError):
            setattr(widget, trait, value)
        assert getattr(widget, trait) == before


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
        assert f"n = {number(np.abs(maps[..., 7]).max())}" in words(widget)


def test_pointing_outlines_the_input_behind_a_deep_cell_and_repaints_no_map():
    widget = cx.FeatureMaps(DIGITS, layer="conv2")
    before, cell = widget.pictures(), cx.Cell("relu2", (1, 3, widget.maps[2]))
    widget.on_point(3, middle(widget._sheets[3].rect(Region.of(cell))))
    after = widget.pictures()
    assert widget.pointed == cell
    assert (28 + 8 * 6, 26 + 8 * 2, 8 * 14, 8 * 14) in [line.rect for line in after[0].outlines]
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


def test_pooling_starts_from_the_networks_own_window_and_shows_its_numbers():
    widget = cx.PoolingComparison(scrambled(TINY))
    assert (widget.layer, widget.size) == ("relu1", 4)
    widget.pinned = cx.Cell("relu1", (4, 8, channel := widget.maps[1]))
    widget.on_key(2, "ArrowRight")
    value = widget.reading.layers["pool1"][1, 3, channel]
    assert f"block at row 1, column 3: max {number(value)}" in widget.summary()


def test_the_picture_holds_each_version_and_a_dot_on_the_winner():
    widget = cx.PoolingComparison(DIGITS)
    widget.size, channel = 3, widget.maps[0]
    maps = loops.forward(DIGITS, widget.reading.image)[1][..., channel, None]
    row, column, _ = np.unravel_index(maps.argmax(), maps.shape)
    painted, cell = render(widget.pictures()[2]._replace(outlines=[])), 7.5

    def colour(version, across=0.5):
        x, y = 194 * version + (column + across) * cell, 26 + (row + 0.5) * cell
        return painted.getpixel((int(2 * x), int(2 * y)))

    average = loops.pool(maps, 3, np.mean)[row // 3, column // 3]
    assert colour(0) == ImageColor.getrgb(INK)
    assert colour(0, across=0.2) == colour(1) == ImageColor.getrgb(ORANGE)
    np.testing.assert_allclose(colour(2), PALETTE[signed_shades(average, maps.max())][0], atol=10)


def test_the_changes_are_those_of_the_shifted_image():
    widget = cx.PoolingComparison(DIGITS)
    widget.size, widget.right = 3, 0
    assert set(widget.changes.values()) == {0}
    widget.on_key(0, "ArrowUp")
    image = widget.reading.image
    moved = np.vstack([image[1:], np.zeros((1, 28))])
    maps = [loops.forward(DIGITS, each)[1] for each in (image, moved)]
    for name, size, rule in (
        ("no pooling", 1, np.max),
        ("max", 3, np.max),
        ("average", 3, np.mean),
    ):
        before, after = (loops.pool(each, size, rule) for each in maps)
        share = abs(after - before).sum() / before.sum()
        assert widget.changes[name] == pytest.approx(share, abs=1e-4)
        assert f"{share:.0%}" in words(widget)


def test_the_gallery_shows_every_kernel_untrained_and_trained():
    gallery = cx.FilterGallery(DIGITS, layer="conv2", data=FEW)
    drawn = [cells for cells in marks(gallery.pictures()[2], Cells) if cells.columns == 29]
    networks = cx.Network(DIGITS.layers, DIGITS.classes), DIGITS
    kernels = np.concatenate([each.weights["conv2"]["kernel"] for each in networks], axis=-1)
    for cells, weights in zip(drawn, np.moveaxis(kernels, -1, 0), strict=True):
        shades = np.frombuffer(cells.shades, np.uint8).reshape(23, 29)
        expected = signed_shades(weights[..., 19], float(np.abs(weights).max()))
        np.testing.assert_array_equal(shades[-5:, -5:], expected)


def test_switching_off_changes_the_answer_and_accuracy_but_not_the_shared_network():
    explorer = cx.Explorer(network := cx.pretrained("digits"), layers=[])
    reading, gallery = explorer.reading, cx.FilterGallery(explorer, data=FEW)
    assert gallery.accuracy == network.evaluate(FEW).accuracy
    gallery.off = {"conv1": range(20)}
    blind = cx.Network(
        network.layers,
        network.classes,
        weights=network.weights
        | {"conv1": {k: 0 * a for k, a in network.weights["conv1"].items()}},
    )
    guess = loops.forward(blind, reading.image)[-1]
    assert gallery.accuracy == np.mean(FEW.labels == guess.argmax())
    assert f"20 filters off. Read as {guess.argmax()}, {guess.max():.1%}" in gallery.summary()
    assert (explorer.network, explorer.reading) == (network, reading)
    assert same_weights(network, DIGITS)


def test_a_first_tap_chooses_a_filter_and_a_second_switches_it():
    gallery = cx.FilterGallery(DIGITS, data=FEW)
    gallery.filter = 0
    for expected in ({}, {"conv1": (9,)}, {}):
        gallery.on_click(2, middle(gallery._gallery.rect(9)))
        assert (gallery.filter, gallery.off) == (9, expected)


def test_slow_work_shows_progress_and_never_a_stale_accuracy():
    async def use():
        gallery = cx.FilterGallery(DIGITS, data=FEW)
        assert "searching the images…" in words(gallery)
        await gallery.jobs.wait()
        assert "50 given images" in words(gallery)
        gallery.off = {"conv1": [0]}
        gallery.off = {"conv1": range(18)}
        assert gallery.accuracy is None
        assert "measuring…" in words(gallery)
        await gallery.jobs.wait()
        assert gallery.accuracy == gallery.changed_network.evaluate(FEW).accuracy

    asyncio.run(use())


def test_without_images_of_its_classes_the_gallery_says_what_it_needs():
    gallery = cx.FilterGallery(scrambled(TINY, "abcdefghij"))
    assert "give images as data= to see" in words(gallery)
    assert gallery.accuracy is None
