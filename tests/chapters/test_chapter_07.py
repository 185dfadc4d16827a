from pathlib import Path

import jax
import numpy as np
import pytest
from book import run_chapter

import cnn_explorable as cx


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("07")


def test_the_network_is_small_and_reads_over_99_percent(chapter):
    assert chapter.digits.parameters == 85_670
    assert round(cx.letter_network().parameters / 85_670) == 33
    assert chapter.digits.evaluate(chapter.data.test).accuracy > 0.99


@pytest.mark.parametrize(
    ("kernel", "sides", "parameters"),
    [
        (3, [24, 12, 10, 5], 85_670 - 12_800 + 36_000),
        (4, [24, 12, 9, 4], 78_470),
        (5, [24, 12, 8, 4], 85_670),
    ],
)
def test_the_sides_of_the_maps(chapter, kernel, sides, parameters):
    network = cx.digit_network(second_kernel=kernel)
    real = {stage.name: stage.shape[0] for stage in network.stages}
    assert [real[name] for name in ("conv1", "pool1", "conv2", "pool2")] == sides
    assert chapter.sides(kernel) == sides
    assert network.parameters == parameters


def test_a_second_filter_by_hand_gives_the_networks_map(chapter):
    assert chapter.reading.label == "2"
    assert chapter.kernels.size == 500
    assert np.allclose(chapter.by_hand, chapter.in_network, atol=1e-4)


def test_a_second_filter_sees_14_pixels_across(chapter):
    def first_cell(inked_column):
        image = np.zeros((28, 28))
        image[:, inked_column] = 1
        return chapter.fresh.read(image, frame=False).layers["conv2"][0, 0]

    assert [column for column in range(28) if first_cell(column).any()] == list(range(14))


def test_the_written_step_is_the_packages(chapter):
    before, after = (n.weights["conv2"]["kernel"] for n in (chapter.fresh, chapter.stepped))
    assert np.abs(np.subtract(after, before)).max() > 1e-4
    assert chapter.same


def test_the_reference_recipe_and_its_measured_result():
    recipe = cx.recipe("digits", "reference")
    assert (recipe.optimizer, recipe.learning_rate, recipe.batch_size) == ("sgd", 0.03, 10)
    assert recipe.epochs == 60
    results = (Path(__file__).parents[2] / "docs/results.md").read_text("utf-8")
    assert "| 99.21% | 99.23% on the test set" in results


def test_the_trials_end_as_the_prose_says(chapter):
    scores = chapter.scores
    assert scores["plain"] > 0.8
    assert scores["tanh"] == pytest.approx(scores["plain"], abs=0.05)
    for slow in ("quadratic cost", "rate 0.001"):
        assert 0.2 < scores[slow] < scores["plain"] - 0.1
    for stuck in ("sigmoid", "rate 1"):
        assert scores[stuck] < 0.15


def test_the_quadratic_cost_hardly_pushes_when_badly_wrong():
    def right_share(score):
        return 1 / (1 + np.exp(-score))

    scores = np.array([-7.001, -6.999])  # of two classes, the right one has about 0.1%
    quadratic, cross_entropy = (1 - right_share(scores)) ** 2, -np.log(right_share(scores))
    assert np.diff(quadratic) / np.diff(cross_entropy) == pytest.approx(2 * right_share(-7), 0.01)


def test_a_higher_rate_makes_up_for_the_quadratic_cost(chapter):
    accuracy = chapter.trial(cost="quadratic", learning_rate=0.15)
    assert accuracy == pytest.approx(chapter.scores["plain"], abs=0.07)


def test_from_zeros_only_the_last_biases_move(chapter):
    fresh, data = chapter.fresh, chapter.data
    weights = jax.tree.map(np.zeros_like, fresh.weights)
    zeros = cx.Network(fresh.layers, fresh.classes, weights=weights)
    after = cx.train(zeros, data.train[:2000], chapter.plain, progress=False).network
    moved = [(k, name) for k, own in after.weights.items() for name in own if np.any(own[name])]
    assert moved == [("dense2", "bias")]
    assert after.evaluate(data.validation[:1000]).accuracy == pytest.approx(0.1, abs=0.03)
