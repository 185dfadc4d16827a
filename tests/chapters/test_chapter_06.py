import math
from pathlib import Path

import numpy as np
import pytest
from book import run_chapter

import cnn_explorable as cx

GUESS = math.log(26)


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("06")


def test_the_flax_model_is_the_letter_network(chapter):
    assert chapter.untrained.layers == cx.letter_network().layers
    assert chapter.untrained.parameters == 2_849_562


def test_the_loss_is_minus_log_p_and_starts_a_little_above_a_guess(chapter):
    one_in_a_thousand = np.log([[0.001, 0.999]])
    for scores, expected in [(np.zeros((1, 26)), 3.26), (one_in_a_thousand, 6.91)]:
        assert chapter.loss_of(lambda given: given, scores, [0]) == pytest.approx(
            expected, abs=0.005
        )
    assert GUESS < chapter.loss < GUESS + 0.6


def test_a_nudge_gives_the_slope(chapter):
    assert abs(chapter.slopes[0]) > 0.002
    assert chapter.slope_by_nudging == pytest.approx(chapter.slopes[0], abs=0.001)


def test_adams_first_move_is_the_rate_against_the_slope(chapter):
    assert np.allclose(chapter.moves, -0.0001 * np.sign(chapter.slopes), atol=1e-6)


def test_the_written_step_gives_the_packages_falling_losses(chapter):
    assert np.allclose(chapter.ours, chapter.theirs, atol=0.005)
    assert (np.diff(chapter.ours) < -0.2).all()


def test_512_images_are_overfitted_and_5120_read_better(chapter):
    assert (np.diff(chapter.epoch_losses) < 0).all()
    assert 0.3 < chapter.unseen < chapter.seen - 0.2
    assert chapter.trainer.status == "ended"
    assert chapter.trainer.history.validation_accuracy[-1] > chapter.unseen + 0.05


def test_the_reference_run_overfits_and_validates_above_the_report():
    run = cx.reference_history("letters")
    assert (np.diff(run.loss) < 0).all()
    assert run.validation_loss.argmin() < 5
    assert run.validation_loss[-1] > 1.1 * run.validation_loss.min()
    assert np.ptp(run.validation_accuracy[3:]) < 0.01
    assert run.validation_accuracy[-1] > 0.9174


def test_the_table_has_the_measured_figures():
    results = (Path(__file__).parents[2] / "docs/results.md").read_text("utf-8")
    assert "91.91%; 90.86% on its first 14,800 rows" in results


def test_the_shipped_network_trained_for_longer_on_bent_images():
    recipe = cx.Recipe(**cx.pretrained("letters").training[0]["recipe"])
    assert recipe.epochs > 10
    assert recipe.augmentation > 0
    assert recipe.schedule == "triangle"


def test_the_reference_recipe_takes_27750_steps():
    recipe = cx.recipe("letters", "reference")
    assert recipe == cx.Recipe(learning_rate=0.0001, batch_size=32, epochs=10, examples=88_799)
    assert divmod(recipe.examples + 1, recipe.batch_size) == (2775, 0)


def test_a_rate_of_1_never_learns(chapter):
    recipe = cx.Recipe(learning_rate=1, examples=1280)
    with pytest.warns(RuntimeWarning, match="diverged"):
        result = cx.train(chapter.untrained, chapter.data.train, recipe, progress=False)
    assert result.history.loss.max() > 10 * GUESS
    assert result.network.evaluate(chapter.data.validation[:500]).accuracy < 0.15


def test_random_labels_are_learned_by_heart(chapter):
    few = chapter.few
    nonsense = cx.Examples(few.images, chapter.shuffler.permutation(few.labels), few.classes)
    parrot = cx.train(chapter.untrained, nonsense, cx.Recipe(epochs=8), progress=False).network
    assert parrot.evaluate(nonsense).accuracy > 0.9
    assert parrot.evaluate(chapter.data.validation[:1000]).accuracy < 0.08
