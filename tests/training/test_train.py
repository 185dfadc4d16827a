import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from samples import DIGITS, TINY, UNUSUAL, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.training.augment import NOISE_SIZE, augment
from cnn_explorable.training.run import Run
from cnn_explorable.training.timeline import Timeline

DATA = cx.load_dataset("digits-starter")
LINEAR = UNUSUAL["no convolution"]


def train(network, examples, **settings):
    return cx.train(network, examples, cx.Recipe(**settings), progress=False)


@pytest.mark.parametrize(
    ("optimizer", "cost"),
    [("sgd", "cross-entropy"), ("momentum", "quadratic"), ("adam", "cross-entropy")],
)
def test_steps_equal_the_formulas_with_a_short_last_batch(optimizer, cost):
    network, examples, rate, decay = scrambled(LINEAR), DATA.train[:11], 0.01, 0.5
    learned = [np.array(network.weights["dense1"][name], float) for name in ("kernel", "bias")]
    speeds, squares, losses = [0, 0], [0, 0], []
    order = np.random.default_rng([0, 0]).permutation(11)
    for step, rows in enumerate((order[:4], order[4:8], order[8:]), 1):
        pixels, truth = (
            examples.images[rows].reshape(-1, 784) / 255,
            np.eye(10)[examples.labels[rows]],
        )
        powers = np.exp(pixels @ learned[0] + learned[1])
        shares = powers / powers.sum(axis=1, keepdims=True)
        error = shares - truth
        if cost == "quadratic":
            losses.append((error**2).sum() / 2 / len(rows))
            error = shares * (error - (error * shares).sum(axis=1, keepdims=True))
        else:
            losses.append(-np.log(shares[truth == 1]).mean())
        for part, gradient in enumerate((pixels.T @ error / len(rows), error.mean(axis=0))):
            speeds[part] = 0.9 * speeds[part] + gradient
            squares[part] = 0.999 * squares[part] + 0.001 * gradient**2
            size = np.sqrt(squares[part] / (1 - 0.999**step)) + 1e-8
            adam = 0.1 * speeds[part] / (1 - 0.9**step) / size
            direction = {"sgd": gradient, "momentum": speeds[part], "adam": adam}[optimizer]
            learned[part] -= rate * (direction + decay * learned[part] * (part == 0))

    settings = {"learning_rate": rate, "batch_size": 4, "weight_decay": decay}
    result = train(network, examples, optimizer=optimizer, cost=cost, **settings)
    np.testing.assert_allclose(result.network.weights["dense1"]["kernel"], learned[0], atol=1e-5)
    np.testing.assert_allclose(result.network.weights["dense1"]["bias"], learned[1], atol=1e-5)
    np.testing.assert_allclose(result.history.loss, losses, rtol=1e-5)


@pytest.mark.parametrize("name", UNUSUAL)
def test_any_network_learns_and_the_argument_is_unchanged(name):
    network = cx.Network(UNUSUAL[name], DIGITS)
    recipe = cx.Recipe(learning_rate=0.02, epochs=2)
    result = cx.train(network, DATA.train, recipe, validation=DATA.validation, progress=False)
    assert list(result.history.validation_epoch) == [1, 2]
    assert result.history.validation_accuracy[-1] > 0.4
    assert same_weights(network, cx.Network(UNUSUAL[name], DIGITS))


def test_the_seed_alone_decides_the_run_whatever_the_pace():
    network, examples = cx.Network(UNUSUAL["every kind"], DIGITS), DATA.train[:200]
    recipe = cx.Recipe(epochs=2, augmentation=1)
    run = Run(network, examples, recipe)
    while not run.finished:
        run.advance(1)
    step_by_step = run.snapshot
    assert same_weights(
        step_by_step.network, train(network, examples, epochs=2, augmentation=1).network
    )
    other = train(network, examples, epochs=2, augmentation=1, seed=1)
    assert not same_weights(step_by_step.network, other.network)


def test_new_numbers_and_new_networks_of_one_shape_do_not_compile(monkeypatch):
    train(cx.Network(TINY, DIGITS), DATA.train[:64])
    monkeypatch.setattr("cnn_explorable.training.steps.train_step", None)  # tracing would fail
    other = cx.Network(TINY, DIGITS, seed=1)
    assert train(other, DATA.train[:99], learning_rate=0.01, weight_decay=0.1).problem is None


def test_batch_norm_measures_only_real_images_and_never_one_alone():
    network = cx.Network([cx.Flatten(), cx.BatchNorm(), cx.Dense(10)], DIGITS)
    with pytest.raises(cx.InputError, match="batch_size of 2"):
        train(network, DATA.train, batch_size=1)
    pixels = DATA.train.images[np.random.default_rng([0, 0]).permutation(5)].reshape(5, -1) / 255
    mean = 0.09 * pixels[:4].mean(axis=0) + 0.1 * pixels[[4, 0]].mean(axis=0)
    result = train(network, DATA.train[:5], batch_size=4)
    np.testing.assert_allclose(result.network.weights["norm1"]["mean"], mean, atol=1e-6)


def test_after_distorted_training_batch_norm_fits_undistorted_images():
    network = cx.Network([cx.Flatten(), cx.BatchNorm(), cx.Dense(10)], DIGITS)
    result = train(network, DATA.train[:32], augmentation=3)
    mean = DATA.train.images[:32].mean(axis=0).ravel() / 255
    np.testing.assert_allclose(result.network.weights["norm1"]["mean"], mean, atol=2e-3)


def test_a_network_takes_the_framing_of_what_it_learns_from():
    letters = cx.load_dataset("letters-starter").train
    network = cx.Network([cx.Flatten(), cx.Dense(26)], letters.classes)
    assert train(network, letters[:32]).network.framing == cx.letter_network().framing


def test_a_diverging_run_stops_says_why_and_keeps_good_weights():
    network = cx.Network(TINY, DIGITS)
    with pytest.warns(RuntimeWarning, match="diverged"):
        result = train(network, DATA.train, optimizer="sgd", learning_rate=30, weight_decay=1)
    assert "rate below 30" in result.problem
    assert 0 < len(result.history.loss) < 125
    assert np.isfinite(result.network.predict(DATA.test.images[:5])).all()


@pytest.mark.parametrize(
    ("layers", "settings"),
    [
        (LINEAR, {"optimizer": "sgd", "learning_rate": 1000}),
        (TINY, {"optimizer": "sgd", "learning_rate": 1000}),
        (TINY, {"optimizer": "sgd", "learning_rate": 1000, "cost": "quadratic"}),
        (TINY, {"learning_rate": 10, "steps": 4}),
    ],
)
def test_a_loss_that_blows_up_but_stays_finite_is_a_problem_too(layers, settings):
    with pytest.warns(RuntimeWarning, match="diverged"):
        assert "rate below 10" in train(cx.Network(layers, DIGITS), DATA.train, **settings).problem


@pytest.mark.parametrize(
    "settings",
    [
        {"learning_rate": 1e-9},
        {"learning_rate": 1e-9, "batch_size": 1, "steps": 9},
        {"learning_rate": 1e-9, "cost": "quadratic", "label_smoothing": 0.5},
        {"optimizer": "sgd", "learning_rate": 2},  # wild at first, and then it learns
    ],
)
def test_a_run_that_is_merely_slow_or_rough_is_no_problem(settings):
    assert train(cx.Network(LINEAR, DIGITS), DATA.train, **settings).problem is None


def test_the_csv_weighs_each_image_alike():
    network, examples = cx.pretrained("digits"), DATA.train[:33]
    examples = cx.Examples(examples.images, np.roll(examples.labels, 1), DIGITS)
    recipe = cx.Recipe(optimizer="sgd", learning_rate=1e-12, cost="quadratic")
    examples.labels[::2] = DATA.train.labels[:33:2]
    history = cx.train(network, examples, recipe, validation=examples, progress=False).history
    _, loss, accuracy, *_ = np.loadtxt(history.to_csv().splitlines(), delimiter=",", skiprows=1)
    expected = network.evaluate(examples)
    assert (loss, accuracy) == pytest.approx((expected.loss("quadratic"), 17 / 33), rel=1e-3)


def test_a_checkpoint_of_other_names_framing_or_validation_is_refused(tmp_path):
    def resume(classes=("one", "zero"), framing=None, validated=10):
        examples = cx.Examples(DATA.train.images[:40], DATA.train.labels[:40] % 2, classes, framing)
        network = cx.Network([cx.Flatten(), cx.Dense(2)], classes)
        options = {"validation": examples[:validated], "checkpoint": tmp_path / "run"}
        return cx.train(network, examples, cx.Recipe(), **options).network

    first = resume()
    for change, cause in [
        ({"classes": ("zero", "one")}, "classes are one zero, not zero one"),
        ({"framing": cx.Framing(10, "box", 1)}, "framed in another way"),
        ({"validated": 20}, "other validation images"),
    ]:
        with pytest.raises(cx.InputError, match=cause):
            resume(**change)
    assert same_weights(resume(), first)


def test_an_interrupt_keeps_the_weights_so_far(monkeypatch):
    advance, network = Run.advance, cx.Network(TINY, DIGITS)
    expected = train(network, DATA.train, steps=3).network

    def interrupted(run, _):
        advance(run, 3)
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "advance", interrupted)
    with pytest.warns(RuntimeWarning, match="interrupted"):
        assert same_weights(train(network, DATA.train).network, expected)


KILLED = """
import sys, time
import cnn_explorable as cx
from cnn_explorable.training import checkpoints, train
from samples import DIGITS, UNUSUAL

def save_and_stall(checkpoint, save=checkpoints.Checkpoint.save):
    save(checkpoint)
    if checkpoint.run.step > 10:
        print("saved", flush=True)
        time.sleep(100)

train.CHECKPOINT_SECONDS, checkpoints.Checkpoint.save = 0, save_and_stall
data, network = cx.load_dataset("digits-starter"), cx.Network(UNUSUAL["every kind"], DIGITS)
recipe = cx.Recipe(epochs=2, augmentation=1, schedule="triangle")
cx.train(network, data.train, recipe, validation=data.validation, checkpoint=sys.argv[1])
"""


def test_a_killed_run_resumes_to_the_same_result(tmp_path):
    path, tests = tmp_path / "run.safetensors", Path(__file__).parents[1]
    with subprocess.Popen(
        [sys.executable, "-c", KILLED, path], stdout=subprocess.PIPE, cwd=tests
    ) as child:
        assert child.stdout.readline().strip() == b"saved"
        child.kill()
    assert 10 < cx.load_network(path).training[-1]["steps"] < 250

    network = cx.Network(UNUSUAL["every kind"], DIGITS)
    recipe = cx.Recipe(epochs=2, augmentation=1, schedule="triangle")
    options = {"validation": DATA.validation, "progress": False}
    resumed = cx.train(network, DATA.train, recipe, checkpoint=path, **options)
    straight = cx.train(network, DATA.train, recipe, **options)
    assert same_weights(resumed.network, straight.network)
    assert resumed.history.to_csv() == straight.history.to_csv()

    saved = path.read_bytes()
    for other in ((DATA.train, replace(recipe, seed=1)), (DATA.train[1:], recipe)):
        with pytest.raises(cx.InputError, match="not a checkpoint of this"):
            cx.train(network, *other, checkpoint=path)
    assert path.read_bytes() == saved


def test_distortion_moves_ink_as_asked():
    images, noise = DATA.train.images[:2] / np.float32(255), np.zeros((2, NOISE_SIZE), np.float32)
    noise[1, 0] = 1 / 0.7  # each pixel is read from one row further down
    still, moved = augment(images, noise)
    np.testing.assert_allclose(still, images[0], atol=1e-5)
    np.testing.assert_allclose(moved[:-1], images[1, 1:], atol=1e-5)


def test_rates_follow_the_schedule_and_the_changes():
    steps = np.arange(10)
    changed = cx.Recipe(learning_rate=1, rate_changes=[(8, 3), (2, 2)])
    assert list(changed.rates(steps, 10)) == [1, 1, 2, 2, 2, 2, 2, 2, 3, 3]
    triangle = cx.Recipe(learning_rate=18, schedule="triangle").rates(steps, 10)
    np.testing.assert_allclose(triangle, [9, 17, 15, 13, 11, 9, 7, 5, 3, 1], rtol=1e-6)


@pytest.mark.parametrize(
    "setting",
    [
        {"optimizer": "Adam"},
        {"learning_rate": np.nan},
        {"batch_size": 2.5},
        {"epochs": 0},
        {"seed": -1},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(cx.InputError, match=next(iter(setting))):
        cx.Recipe(**setting)


def test_a_recipe_prints_as_the_python_that_makes_it():
    recipe = replace(cx.recipe("letters", "best"), rate_changes=[(3, 0.1)], steps=np.int64(9))
    assert eval(f"cx.{recipe!r}") == recipe


def test_a_thinned_timeline_spans_the_run_and_is_closest_at_the_start():
    network = cx.Network(TINY, DIGITS)
    timeline = Timeline(network)
    for step in range(1, 1001):
        timeline.add(step, network)
    assert [moment.step for moment in timeline.moments[:4]] == [0, 1, 2, 3]
    while len(timeline.moments) > 9:
        timeline.thin()
    steps = [moment.step for moment in timeline.moments]
    assert (steps[0], steps[-1]) == (0, 1000)
    assert steps[2] < 50
    assert np.diff(steps).max() < 500


@pytest.mark.parametrize("name", ["digits", "letters"])
def test_the_reference_curves_have_a_point_for_every_epoch(name):
    history = cx.reference_history(name)
    assert list(history.validation_epoch) == list(range(1, cx.recipe(name, "reference").epochs + 1))
    assert history.loss[-1] < history.loss[0] / 2
