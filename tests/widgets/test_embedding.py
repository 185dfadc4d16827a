import asyncio
from itertools import pairwise

import numpy as np
import pytest
from pointing import draw, words
from samples import DIGITS, EVERY_NETWORK, SEVEN, TINY, any_network

import cnn_explorable as cx
from cnn_explorable.explain.projection import Projection
from cnn_explorable.widgets.embedding.picture import on_page

IMAGES = cx.local_dataset("digits").validation
FEW = IMAGES[np.arange(0, 1000, 7)]


@pytest.fixture
def embedding():
    return cx.Embedding(cx.pretrained("digits"))


@pytest.mark.parametrize("layer", ["pool2", "dense2"])
def test_the_axes_are_the_first_two_principal_components(layer):
    network = cx.pretrained("digits")
    values = np.array(
        [network.read(each, frame=False).layers[layer].ravel() for each in FEW.images]
    )
    variances, axes = np.linalg.eigh(np.cov(values.T))
    projection = Projection(network, FEW, layer)
    for found, axis in zip(projection.points.T, axes.T[::-1], strict=False):
        assert abs(np.corrcoef(found, values @ axis)[0, 1]) > 0.999
    assert projection.kept == pytest.approx(variances[-2:].sum() / variances.sum(), abs=1e-3)
    assert projection.place(FEW.images[5]) == pytest.approx(projection.points[5], abs=1e-3)


def assert_no_flip(before, after):
    """No turn by a right angle and no mirroring would bring the dots nearer to where they were."""
    moved = np.square(after - after.mean(axis=0) - before).sum()
    for signs in ((1, -1), (-1, 1), (-1, -1)):
        assert moved < np.square((after - after.mean(axis=0)) * signs - before).sum()


def neighbours_agree(embedding):
    points, labels = embedding.projection.points, embedding.examples.labels
    gaps = np.linalg.norm(points[:, None] - points, axis=-1) + 9 * np.eye(len(points))
    return (labels[gaps.argmin(axis=1)] == labels).mean()


def test_the_classes_pull_apart_through_the_layers_with_no_flip(embedding):
    embedding.layer = "input"
    frames, at_first = [embedding.projection.points], neighbours_agree(embedding)
    while embedding.layer != "dense2":
        embedding._later.click()
        frames.append(embedding.projection.points)
    for before, after in pairwise(frames):
        assert_no_flip(before, after)
    assert neighbours_agree(embedding) > at_first + 0.2


def test_it_follows_training_with_no_flip_and_ends_on_the_last_network():
    async def follow():
        trainer = cx.Trainer(
            cx.Network(TINY, DIGITS), cx.local_dataset("digits"), cx.Recipe(epochs=2)
        )
        embedding, frames = cx.Embedding(trainer), []
        trainer.state.observe(lambda _: frames.append(embedding._points), "network")
        await embedding.jobs.wait()
        wrong = embedding.projection.wrong.mean()
        await trainer.run()
        await embedding.jobs.wait()
        assert embedding._projection.network is trainer.network
        assert embedding.projection.wrong.mean() < wrong / 2
        return [*frames, embedding._points]

    for before, after in pairwise(asyncio.run(follow())):
        assert_no_flip(before, after)


def test_pointing_shows_an_image_and_a_click_opens_it_in_followers(embedding):
    explorer, projection = cx.Explorer(embedding), embedding.projection
    row = int(np.flatnonzero(projection.wrong)[0])
    place = tuple(on_page(projection.points[row]))
    embedding.on_point(0, place)
    answer = embedding.network.read(IMAGES.images[row], frame=False).label
    assert f"labelled {IMAGES.labels[row]}, read as {answer}" in embedding.summary()
    assert answer != str(IMAGES.labels[row])
    embedding.on_click(0, place)
    np.testing.assert_allclose(explorer.reading.image, IMAGES.images[row] / 255, atol=1e-6)
    embedding.on_key(0, "ArrowLeft")
    assert projection.points[embedding.pointed, 0] < projection.points[row, 0]


def test_a_drawing_lands_among_its_class_and_repaints_no_dots(embedding):
    plane = embedding.pictures()[0].panels[0]
    for strokes, label in (([[(0.5, 0.1), (0.5, 0.9)]], 1), (SEVEN, 7)):
        draw(embedding, strokes)
        (picture,) = embedding.pictures()
        gaps = np.hypot(*(on_page(embedding.projection.points) - picture.overlay[0].points[0]).T)
        assert label in IMAGES.labels[np.argsort(gaps)[:5]]
        assert picture.panels[0] is plane


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_any_layer_of_any_network(name):
    network = any_network(name)
    embedding = cx.Embedding(network, data=cx.Examples(FEW.images, FEW.labels, network.classes))
    for layer in embedding._names():
        embedding.layer = layer
        assert np.isfinite(embedding.projection.points).all()


def test_no_images_one_image_and_identical_images():
    network = cx.Network([cx.Flatten(), cx.Dense(2)], ["cat", "dog"])
    assert "data=" in words(cx.Embedding(network))
    for count in (1, 60):
        data = cx.Examples(np.zeros((count, 28, 28), np.uint8), [0] * count, network.classes)
        assert not cx.Embedding(network, data=data).projection.points.any()
