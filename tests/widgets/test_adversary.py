import asyncio

import numpy as np
import pytest
from pointing import draw, words
from samples import EVERY_NETWORK, SEVEN, any_network

import cnn_explorable as cx
from cnn_explorable.explain.filters import ideal_patch, measure_filters


@pytest.fixture
def adversary():
    return cx.Adversary(cx.pretrained("digits"))


def test_on_a_linear_network_it_finds_the_smallest_change_that_there_is():
    kernel = np.zeros((784, 2))
    kernel[:, 1] = np.random.default_rng(0).normal(size=784)
    lead = 0.1 * np.abs(kernel).sum()  # which a change of 0.1 in every pixel just makes up
    bias = np.array([lead + kernel.sum() / 2, 0])
    weights = {"dense1": {"kernel": kernel, "bias": bias}}
    adversary = cx.Adversary(cx.Network([cx.Flatten(), cx.Dense(2)], "ab", weights=weights))
    adversary.show(np.full((28, 28), 0.5), frame=False)
    found = adversary.attack
    assert (found.original.label, found.result.label, found.noisy.label) == ("a", "b", "a")
    assert found.size == pytest.approx(0.1, abs=0.005)
    np.testing.assert_array_equal(np.sign(found.change).ravel(), np.sign(kernel[:, 1]))


@pytest.mark.parametrize("target", "038")
def test_it_gets_the_answer_within_the_budget_where_noise_does_not(adversary, target):
    adversary.target = target
    found = adversary.attack
    assert (found.result.label, found.noisy.label) == (target, "7")
    for changed in (found.result.image, found.noisy.image):
        assert np.abs(changed - found.original.image).max() == pytest.approx(found.size, abs=1e-6)
    adversary.budget = 0.02
    assert (adversary.attack.size, adversary.attack.fooled) == (0.02, False)
    assert "raise the budget" in words(adversary)


def test_the_result_reaches_other_widgets_unframed_and_the_original_stays_on_show(adversary):
    explorer, before = cx.Explorer(adversary), adversary.attack
    adversary.on_key(0, "Enter")
    np.testing.assert_array_equal(explorer.reading.image, before.result.image)
    assert explorer.reading.label == before.target
    assert adversary.attack is before
    adversary.target = "4"
    adversary.send_result()
    assert (explorer.reading.label, adversary.attack.original.label) == ("4", "7")
    draw(explorer, [[(0.5, 0.1), (0.5, 0.9)]])
    assert adversary.attack.original.label == "1"


def test_from_blank_paper_it_grows_something_like_the_class(adversary):
    train, adversary.start = cx.local_dataset("digits").train, "blank"
    means = np.array([train.images[train.labels == n].mean(axis=0).ravel() for n in range(10)])
    assert adversary.attack.target == "7"
    likeness = []
    for number in range(10):
        adversary.target = str(number)
        found = adversary.attack
        assert found.fooled
        assert not found.original.image.any()
        likeness.append(np.corrcoef(found.result.image.ravel(), means)[0, 1:])
    assert (np.argmax(likeness, axis=1) == np.arange(10)).sum() >= 5  # by chance, 1


def test_in_a_notebook_the_change_grows_and_only_the_last_drawing_counts():
    async def watch():
        adversary, sizes = cx.Adversary(cx.pretrained("digits")), []
        await asyncio.sleep(0.1)
        draw(adversary, SEVEN)
        while not adversary._shown.finished:
            sizes.append(adversary._shown.size)
            await asyncio.sleep(0.01)
        return adversary, sizes

    adversary, sizes = asyncio.run(watch())
    assert sizes == sorted(sizes)
    assert len(set(sizes)) > 2
    np.testing.assert_array_equal(adversary.attack.original.image, adversary.reading.image)


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_any_network_and_an_empty_pad(name):
    adversary = cx.Adversary(any_network(name))
    adversary.on_key(0, "ArrowRight")
    assert adversary.attack.target == adversary.target != ""
    adversary.show(None)
    assert "wants to see" in words(adversary)


def test_a_filters_ideal_excites_it_more_than_any_real_image():
    network, data = cx.pretrained("digits"), cx.local_dataset("digits")
    responses = measure_filters(network, data)
    for channel in range(1, 12):
        (best,) = responses.patches("conv2", channel, 1)
        assert ideal_patch(network, "conv2", channel).value > best.value
    weights, (image, (_, (top, left, _), _), _, _) = (
        network.weights["conv1"]["kernel"][..., 0, 3],
        ideal_patch(network, "conv1", 3),
    )
    patch = image[top : top + 5, left : left + 5]
    assert (patch[weights > 0.05] > 0.9).all()
    assert (patch[weights < 0] == 0).all()
