import numpy as np
import pytest
from book import run_chapter
from scipy.stats import binom

import cnn_explorable as cx


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("09")


def test_the_matrix_is_the_widgets_and_most_pairs_are_seldom_confused(chapter):
    assert np.array_equal(chapter.matrix, chapter.mistakes.confusions.matrix)
    assert sum(chapter.pairs.values()) == (~chapter.right).sum() > 0
    counts = chapter.both_ways[np.triu_indices(26, 1)]
    assert len(counts) == 325
    assert np.median(counts) <= 1


def test_a_bare_stroke_leaves_a_share_for_both_i_and_l(chapter):
    shares = [chapter.stroke.probabilities[chapter.names.index(letter)] for letter in "IL"]
    assert min(shares) > 0.01
    assert sum(shares) > 0.95
    assert all(chapter.letters.predict(row).argmax(axis=1)[0] in (8, 11) for row in chapter.rows)


def test_confidence_is_lower_when_wrong_and_finds_most_mistakes(chapter):
    confidence, right = chapter.confidence, chapter.right
    assert np.median(confidence[~right]) < np.median(confidence[right]) - 0.1
    passed_on = np.argsort(confidence)[: len(right) // 10]
    assert (~right[passed_on]).sum() > (~right).sum() / 2


def test_the_quiz_is_hard_and_ten_questions_are_few(chapter):
    assert chapter.right[chapter.doubtful].mean() < chapter.right.mean() - 0.1
    points = np.arange(11)
    chances = np.outer(*[binom.pmf(points, 10, 0.7)] * 2)
    assert 0.45 < chances[np.abs(points[:, None] - points) >= 2].sum() < 0.5


def test_the_bottom_bar_speaks_for_e_and_against_f(chapter):
    assert np.log([0.999 / 0.001, 0.99999 / 0.00001]).round().tolist() == [7, 12]
    assert np.allclose(chapter.lost, chapter.saliency.evidence.lost, atol=0.001)
    row = np.flatnonzero(chapter.image[:, 15] > 0.9)[-1]
    assert chapter.lost[row, 12:18].max() > 0.4 * chapter.lost.max() > 1
    whole, covered = chapter.log_odds(np.array([chapter.image, chapter.covered[row, 15]]), "F")
    assert whole < covered - 1


def test_leaving_bars_out_gives_f_and_l(chapter):
    for strokes, letter in [([chapter.top, chapter.middle], "F"), ([chapter.bottom], "L")]:
        assert chapter.letters.read(cx.Drawing([chapter.spine, *strokes])).label == letter


def test_cramming_forgets_and_rehearsal_does_not(chapter):
    networks = (chapter.letters, chapter.crammed, chapter.teach.network)
    assert [network.read(chapter.sigma).label == "S" for network in networks] == [False, True, True]
    before, crammed, taught = (network.evaluate(chapter.others) for network in networks)
    assert crammed.accuracy < before.accuracy - 0.1
    assert taught.accuracy > before.accuracy - 0.02


def test_the_lesson_carries_over_to_another_sigma(chapter):
    another = cx.Drawing([[(9, 0), (1, 1), (6, 7), (0, 14), (9, 13)]])
    before, after = (
        network.read(another).probabilities[chapter.names.index("S")]
        for network in (chapter.letters, chapter.teach.network)
    )
    assert after > 10 * before
