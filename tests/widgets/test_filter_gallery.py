import asyncio

import loops
import numpy as np
from pointing import marks, middle, texts
from samples import TINY, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.pictures.colours import signed_shades
from cnn_explorable.pictures.marks import Cells

FEW = cx.load_dataset("digits-starter").validation[::20]
DIGITS = cx.pretrained("digits")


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
        assert "searching the images…" in texts(gallery)
        await gallery.jobs.wait()
        assert "Your images" in texts(gallery)
        gallery.off = {"conv1": [0]}
        gallery.off = {"conv1": range(18)}
        assert gallery.accuracy is None
        assert "measuring…" in texts(gallery)
        await gallery.jobs.wait()
        assert gallery.accuracy == gallery.changed_network.evaluate(FEW).accuracy

    asyncio.run(use())


def test_without_images_of_its_classes_the_gallery_says_what_it_needs():
    gallery = cx.FilterGallery(scrambled(TINY, "abcdefghij"))
    assert "give images as data= to see" in texts(gallery)
    assert gallery.accuracy is None
