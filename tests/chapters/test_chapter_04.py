import numpy as np
import pytest
from book import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("04")


def test_pool_gives_the_numbers_in_the_prose_and_the_networks(chapter):
    assert chapter.pool(chapter.tiny).tolist() == [[8, 5], [6, 0]]
    assert chapter.pool(chapter.tiny, np.mean).tolist() == [[2, 5], [3, 0]]
    assert np.allclose(chapter.pooled, chapter.reading.layers["pool1"])
    assert chapter.maps.size == 4 * chapter.pooled.size


def test_the_two_maps_still_differ_after_pooling(chapter):
    one, other = (chapter.pooled[:, :, n].ravel() for n in chapter.comparison.maps)
    assert np.corrcoef(one, other)[0, 1] < 0.8


def test_the_measure_of_change_is_the_widgets(chapter, monkeypatch):
    images = chapter.comparison.reading.image[None]
    monkeypatch.setattr(chapter, "images", images)
    ours = chapter.changes([chapter.shifted(images, 1)])
    widgets = list(chapter.comparison.changes.values())
    assert np.ravel(list(ours.values())) == pytest.approx(widgets, abs=1e-3)


def test_pooling_forgives_only_a_small_shift(chapter):
    unpooled, largest, average = map(np.array, chapter.by_shift.values())
    assert 0.25 < largest[0] < average[0] < 0.85 * unpooled[0]
    assert min(largest[3], average[3]) > 0.8 * unpooled[3]
    assert chapter.letters.training[-1]["recipe"]["augmentation"] > 0


def test_max_pooling_does_not_remove_noise_and_average_pooling_helps(chapter):
    unpooled, largest, average = map(np.array, chapter.by_noise.values())
    assert (largest >= unpooled).all()
    assert (average < 0.9 * unpooled).all()


def test_max_pooling_makes_bare_paper_worse(chapter):
    assert np.mean(chapter.images < 0.1) > 0.5
    specks = chapter.versions([chapter.noisy(np.zeros((28, 28)), 0.2)])
    assert specks["max"].mean() > 1.5 * specks["no pooling"].mean()
    assert specks["average"].std() < specks["no pooling"].std()


def test_the_answers(chapter):
    pool, maps, raw = chapter.pool, chapter.maps, chapter.reading.layers["conv1"]
    assert (pool(maps, size=3).shape, pool(pool(maps)).shape) == ((8, 8, 32), (6, 6, 32))

    assert np.array_equal(pool(raw.clip(0)), pool(raw).clip(0))
    assert not np.allclose(pool(raw.clip(0), np.mean), pool(raw, np.mean).clip(0))
    block = np.array([[4, -4], [0, 0]])
    assert (pool(block.clip(0), np.mean).item(), pool(block, np.mean).clip(0).item()) == (1, 0)

    assert np.array_equal(pool(np.roll(maps, 2, axis=1)), np.roll(chapter.pooled, 1, axis=1))
