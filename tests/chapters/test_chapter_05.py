import numpy as np
import pytest
from book import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("05")


def test_every_step_gives_the_networks_numbers(chapter):
    ours = {"flatten": chapter.flat, "norm1": chapter.normed, "dense3": chapter.scores}
    for layer, values in (ours | {"softmax": chapter.softmax(chapter.scores)}).items():
        assert np.allclose(values, chapter.reading.layers[layer], atol=1e-3)
    shapes = [chapter.weights[f"dense{n}"]["kernel"].shape for n in (1, 2, 3)]
    assert shapes == [(5408, 512), (512, 128), (128, 26)]
    assert chapter.reading.label == "A"


def test_the_middle_is_usually_busier_than_the_corners(chapter):
    usual = chapter.norm["mean"].reshape(13, 13, 32).sum(axis=2)
    assert usual[6, 6] > 3 * usual[::12, ::12].max()


def test_a_neuron_is_a_balance_of_small_votes(chapter):
    value = chapter.products.sum() + chapter.its_bias
    assert value == pytest.approx(chapter.reading.layers["dense1"].max(), abs=1e-3)
    assert abs(chapter.products).max() < value / 10


def test_random_weights_guess_and_trained_ones_read(chapter):
    assert chapter.accuracies["random"] < 0.1
    assert chapter.accuracies["trained"] > 0.88


def test_a_lead_multiplies_a_share(chapter):
    last, second, first = chapter.softmax(np.array([0, 1, 5]))
    assert round(second / last, 2) == 2.72
    assert 145 < first / last < 150


def test_confidence_is_useful_on_letters_and_not_on_scribbles(chapter):
    wrong, sure = ~chapter.right, chapter.sure
    assert wrong[~sure].mean() > 3 * wrong[sure].mean()
    assert min(each.confidence for each in chapter.surest) > 0.9


def test_the_answers(chapter):
    shares, raised, tenth = map(
        chapter.softmax, (chapter.scores, chapter.scores + 100, chapter.scores / 10)
    )
    assert np.allclose(raised, shares, atol=1e-5)
    assert tenth.argmax() == shares.argmax()
    assert tenth.max() < shares.max() - 0.2

    blank = chapter.letters.read(np.zeros((28, 28)), frame=False)
    assert blank.confidence > 3 / 26
    assert blank.layers["norm1"].reshape(13, 13, 32)[3:10, 3:10].mean() < 0

    order = np.random.default_rng(0).permutation(5408)
    shuffled = chapter.normed[order] @ chapter.its_weights[order]
    assert shuffled == pytest.approx(chapter.products.sum(), abs=1e-3)
