"""Networks for colour and other sizes, from training to every widget."""

import asyncio

import numpy as np
import pytest
from pointing import words
from samples import SEVEN, any_network

import cnn_explorable as cx
from cnn_explorable.training.augment import NOISE_SIZE, augment

RNG = np.random.default_rng(0)
LABELS = np.arange(90) % 3
IMAGES = RNG.integers(0, 120, (90, 12, 12, 3)) + 130 * np.eye(3, dtype=int)[LABELS, None, None]
DATA = cx.load_dataset(IMAGES, LABELS, classes=["red", "green", "blue"])
LAYERS = [cx.Conv(4, 3), cx.Tanh(), cx.GlobalAvgPool(), cx.Flatten(), cx.Dense(3)]
RECIPE = cx.Recipe(learning_rate=0.05, epochs=12, augmentation=1)
FOLLOWERS = [
    *(cx.Explorer, cx.Backprop, cx.Adversary, cx.Embedding, cx.Pad, cx.PixelGrid, cx.Convolution),
    *(cx.FeatureMaps, cx.PoolingComparison, cx.FilterGallery, cx.DenseLayers, cx.Softmax),
    *(cx.Saliency, cx.Mistakes, cx.Teach),
]


def fresh():
    return cx.Network(LAYERS, DATA.classes, input_shape=(12, 12, 3))


@pytest.fixture(scope="module")
def network():
    return cx.train(fresh(), DATA.train, RECIPE, progress=False).network


def test_it_learns_colours_and_its_file_keeps_its_shape(network, tmp_path):
    network.save(tmp_path / "a.safetensors")
    again = cx.load_network(tmp_path / "a.safetensors")
    assert again.evaluate(DATA.test).accuracy == 1
    assert again.read(np.full((50, 70, 3), (40, 180, 50), np.uint8)).label == "green"


def test_another_shape_is_refused_with_both_cures():
    with pytest.raises(cx.InputError, match=r"shape=\(28, 28, 1\).*input_shape=\(12, 12, 3\)"):
        cx.Trainer(cx.Network(LAYERS, DATA.classes), DATA)


def test_augmentation_bends_the_three_colours_alike_and_adds_no_border():
    grey, noise = RNG.uniform(0.5, 1, (4, 40, 40)), RNG.normal(size=(4, NOISE_SIZE))
    bent = np.asarray(augment(np.stack([grey] * 3, axis=3), noise, photographs=True))
    np.testing.assert_allclose(bent[..., 2], augment(grey, noise, photographs=True), atol=1e-6)
    assert bent.min() > 0.3


def test_a_drawing_has_the_same_framing_at_any_size():
    small, large = (any_network(name).read(cx.Drawing(SEVEN)).image for name in ("digits", "large"))
    assert large.mean() == pytest.approx(small.mean(), rel=0.03)


def test_the_explorer_shows_a_photograph_and_the_sum_across_its_colours(network):
    explorer = cx.Explorer(network, data=DATA)
    assert "cx-photographs" in explorer.pad._dom_classes
    assert "training image" in explorer.state.caption
    explorer.pinned = cx.Cell("conv1", (2, 3, 1))
    patch = explorer.reading.image[2:5, 3:6]
    parts = (patch * np.asarray(network.weights["conv1"]["kernel"])[..., 1]).sum(axis=(0, 1))
    for name, part in zip(("red", "green", "blue"), parts, strict=True):
        shown = words(explorer).split(f"{name}: ")[-1].split()[0]
        assert float(shown.replace("−", "-")) == pytest.approx(part, abs=0.011)
    assert "made-up" in cx.Explorer(network).state.caption


def test_the_three_colours_of_a_filter_add_up_to_its_map(network):
    window, maps = cx.Convolution(network, filter=2, data=DATA), []
    for window.channel in range(3):
        maps.append(window.map - window.bias)
    expected = window.reading.layers["conv1"][..., 2] - network.weights["conv1"]["bias"][2]
    np.testing.assert_allclose(sum(maps), expected, atol=1e-5)


def test_every_widget_follows_from_one_shape_to_another_and_back(network):
    first = cx.Pad(network, data=DATA)
    widgets = [kind(first) for kind in FOLLOWERS]
    for each in (network, any_network("large"), network):
        first.state.network = each
        for widget in widgets:
            for number, view in enumerate(widget._views):
                if "cx-still" not in view._dom_classes and view.picture.height > 1:
                    widget.on_click(number, (0.3 * view.picture.width, 0.8 * view.picture.height))
                    widget.on_key(number, "ArrowRight")
            assert widget.summary()
        assert first.state.problem == ""
    assert {widget.picture().width for widget in widgets} == {1856}


def test_teach_and_the_trainers_code(network):
    teach = cx.Teach(network, data=DATA)
    teach.show(np.full((12, 12, 3), (200, 200, 0), np.uint8))
    teach.teach("green")
    assert teach.reading.label == "green"
    trainer = cx.Trainer(fresh(), DATA, RECIPE)
    asyncio.run(trainer.run())
    exec(trainer.code, names := {})
    np.testing.assert_array_equal(
        *(each.predict(IMAGES) for each in (names["network"], trainer.network))
    )
