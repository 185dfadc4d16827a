import numpy as np
import pytest
from loops import forward
from samples import SEVEN, TINY, UNUSUAL, scrambled

import cnn_explorable as cx
from cnn_explorable.explain.confusions import Confusions, Quiz, score
from cnn_explorable.explain.neurons import cells_holding_value, neuron_of, with_random_dense
from cnn_explorable.explain.saliency import covered_scores, gradient, log_odds
from cnn_explorable.explain.teaching import MOST_CHECKED, splits
from cnn_explorable.training.fine_tuning import mixed
from cnn_explorable.widgets.core.jobs import to_the_end

NETWORK = scrambled(UNUSUAL["every kind"])
READING = NETWORK.read(cx.Drawing(SEVEN))
DATA = cx.load_dataset("digits-starter")


def odds_by_loops(network, image, target):
    share = forward(network, image)[-1][target]
    return np.log(share / (1 - share))


@pytest.mark.parametrize(("layer", "shape"), [("dense1", (2, 2, 5)), ("dense2", (7,))])
def test_a_neurons_products_and_bias_add_up_to_its_value(layer, shape):
    neuron = neuron_of(NETWORK, READING, cx.Cell(layer, (3,)))
    expected = dict(zip(READING.layers, forward(NETWORK, READING.image), strict=True))[layer][3]
    total = neuron.products.sum() + NETWORK.weights[layer]["bias"][3]
    assert float(total) == pytest.approx(expected, abs=1e-4)
    assert neuron.shape == shape


def test_a_value_is_followed_from_its_map_through_batch_norm_and_back():
    place = (1 * 2 + 0) * 5 + 3
    way = [("dropout1", (1, 0, 3)), ("flatten", (place,)), ("norm2", (place,))]
    assert [cells_holding_value(NETWORK, cx.Cell(*cell)) for cell in way] == [way] * 3
    assert READING.layers["dropout1"][1, 0, 3] == READING.layers["flatten"][place]
    assert cells_holding_value(NETWORK, cx.Cell("relu1", (2,))) == [
        ("dense1", (2,)),
        ("relu1", (2,)),
    ]


def test_random_weights_replace_only_the_dense_layers():
    random = with_random_dense(NETWORK)
    changed = {
        layer
        for layer, arrays in NETWORK.weights.items()
        if not np.array_equal(arrays["bias"], random.weights[layer]["bias"])
    }
    assert changed == {"dense1", "dense2"}


def test_the_gradient_equals_finite_differences():
    image = np.random.default_rng(0).uniform(0.1, 0.9, (28, 28)).astype(np.float32)  # no ties
    network = scrambled(TINY)
    slopes = gradient(network, image, 4)
    for flat in np.argsort(-np.abs(slopes).ravel())[[0, 10, 100, 783]]:
        nudge = 1e-6 * (np.arange(784) == flat).reshape(28, 28)
        rise = odds_by_loops(network, image + nudge, 4) - odds_by_loops(network, image - nudge, 4)
        assert slopes.ravel()[flat] == pytest.approx(rise / 2e-6, abs=1e-4)


def test_covering_equals_reading_the_covered_image():
    network, image = scrambled(TINY), READING.image
    scores = forward(network, image)[-2] + covered_scores(network, image, 5)
    for row, column in [(0, 0), (8, 12), (14, 16), (27, 11)]:
        covered = image.copy()
        covered[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = 0
        expected = odds_by_loops(network, covered, 7)
        assert log_odds(scores[row, column], 7) == pytest.approx(expected, abs=1e-4)
    assert np.ptp(log_odds(scores, 7)) > 0.1


def test_confusions_worked_out_on_paper():
    shares = np.array([[0.9, 0.1, 0], [0.4, 0.6, 0], [0.2, 0.8, 0], [0.7, 0.3, 0], [0, 1, 0]])
    examples = cx.Examples(np.zeros((5, 28, 28)), [0, 0, 0, 1, 1], "abc")
    confusions = Confusions(shares, examples.labels, examples, "")
    assert confusions.matrix.tolist() == [[1, 2, 0], [1, 1, 0], [0, 0, 0]]
    np.testing.assert_allclose(confusions.by_class, [1 / 3, 1 / 2, np.nan])
    assert confusions.rows().tolist() == [2, 3, 1]
    assert confusions.rows((0, 1)).tolist() == [2, 1]
    assert Quiz(confusions, np.array([0, 1, 3]), [0, 0]).scores == (2, 1)


def test_scoring_in_steps_equals_scoring_at_once():
    examples = DATA.train[:1100]
    scored = to_the_end(score(NETWORK, examples, ""))
    np.testing.assert_allclose(scored.probabilities, NETWORK.predict(examples.images), atol=1e-6)


def test_a_lesson_rehearses_training_images_and_is_checked_on_others():
    assert splits(DATA) == (DATA.train, DATA.validation, f"{DATA.title}, validation images")
    count = 5 * MOST_CHECKED + 20
    images = np.full((count, 28, 28), 255, np.uint8)
    images[:, 0, 0], images[:, 0, 1] = np.divmod(np.arange(count), 256)  # each is different
    numbered = cx.Examples(images, np.arange(count) % 5, "abcde")
    rehearsed, checked, title = splits(numbered)
    assert set(rehearsed.labels) == set(checked.labels) == {0, 1, 2, 3, 4}
    assert not {each.tobytes() for each in rehearsed.images} & {e.tobytes() for e in checked.images}
    assert f"({MOST_CHECKED:,} of {count - len(rehearsed):,})" in title
    copies = (mixed(checked[0], rehearsed).images == checked.images[0]).all(axis=(1, 2))
    assert 0.01 < copies.mean() < 0.2
