import asyncio
import base64
import functools
import re
from itertools import pairwise

import numpy as np
import pytest
from pointing import marks
from samples import DIGITS, SEVEN, TINY, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.networks.storage import encode_network
from cnn_explorable.pictures.marks import Line, Text
from cnn_explorable.training.run import Run
from cnn_explorable.widgets.core import view
from cnn_explorable.widgets.trainer import runs, timeline_slider
from cnn_explorable.widgets.trainer.pace import PACES

DATA = cx.load_dataset("digits-starter")


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 120))

    return run


@pytest.fixture
def trainer():
    return cx.Trainer(cx.Network(TINY, DIGITS), DATA, cx.Recipe(learning_rate=0.01))


def choose(trainer, **settings):
    for name, value in settings.items():
        trainer.settings.controls[name].value = value


async def settled(trainer):
    await trainer._navigator.background.wait()


async def past_step(trainer, step):
    while len(trainer.history.loss) <= step:
        await asyncio.sleep(0.005)


def row_of(trainer, number):
    return next(row for row in trainer._list.children if row.run.number == number)


def press(holder, label):
    next(each for each in holder.children if getattr(each, "description", "") == label).click()


def upload(trainer, content):
    part = {"name": "a.safetensors", "size": len(content), "start": 0, "last": True}
    trainer._files.upload._receive(None, part, [memoryview(content)])


def is_true(trainer):
    """Whether the accuracy, the marker and the code are those of the weights on show."""
    found = trainer.network.evaluate(trainer.state.data.validation)
    marker = trainer._curves._marker
    return (
        f" {found.accuracy:.1%} right" in trainer._words.value
        and (marker is None or (marker.loss, marker.accuracy) == (found.loss(), found.accuracy))
        and same_weights(repeated(trainer), trainer.network)
        and repeated(trainer).framing == trainer.network.framing
    )


def repeated(holder):
    names = {}
    exec(holder.code, names)
    return names["network"]


@in_a_loop
async def test_a_run_equals_cx_train_and_an_explorer_follows(trainer):
    explorer = cx.Explorer(trainer.state)
    explorer.show(cx.Drawing(SEVEN))
    await trainer.run()
    expected = cx.train(cx.Network(TINY, DIGITS), DATA.train, cx.Recipe(learning_rate=0.01))
    assert same_weights(trainer.network, expected.network)
    assert trainer.history.validation_accuracy[-1] > 0.85
    assert len(trainer.history.validation_accuracy) > 5
    assert explorer.reading.label == "7"


@in_a_loop
async def test_the_code_repeats_a_steered_stopped_and_continued_run(trainer):
    choose(trainer, epochs=1000, dropout=0.25, activation="tanh")
    trainer.pace.value = "full"
    trainer.start()
    await past_step(trainer, 5)
    choose(trainer, learning_rate=0.003)
    await past_step(trainer, 300)
    trainer.stop()
    steps = len(trainer.history.loss)
    assert is_true(trainer)
    choose(trainer, epochs=0.1, optimizer="sgd")
    await trainer.run()
    assert same_weights(repeated(trainer), trainer.network)
    assert [run.name for run in trainer.runs] == [
        "1: Adam, rate 0.01, then rate 0.003",
        f"2: rate 0.003, epochs 0.1, optimiser SGD, from step {steps:,} of run 1",
    ]


@in_a_loop
async def test_step_takes_one_batch_and_the_timeline_goes_back(trainer):
    start = trainer.network
    for _ in range(3):
        trainer.step()
    await settled(trainer)
    assert (trainer.status, len(trainer.history.loss)) == ("paused", 3)
    trainer._time.slider.value = 1
    assert same_weights(trainer.network, repeated(trainer))
    assert trainer.network.training[-1]["steps"] == 1
    trainer._time.slider.value = 0
    assert trainer.network is start
    assert "cx.train" not in trainer.code
    assert is_true(trainer)


@in_a_loop
async def test_run_returns_on_pause_and_an_interrupt_keeps_the_weights(trainer):
    choose(trainer, epochs=1000)
    cell = asyncio.create_task(trainer.run())
    await past_step(trainer, 5)
    trainer.pause()
    await cell
    assert trainer.status == "paused"
    cell = asyncio.create_task(trainer.run())
    await past_step(trainer, len(trainer.history.loss))
    cell.cancel()
    await asyncio.wait([cell])
    assert (trainer.status, cell.cancelled()) == ("ended", True)
    assert trainer.network.training[-1]["steps"] == len(trainer.history.loss) > 5


@in_a_loop
async def test_only_one_run_is_active_and_none_goes_on_unseen(trainer):
    choose(trainer, epochs=1000)
    trainer.start()
    other = cx.Trainer(cx.Network(TINY, DIGITS), DATA)
    assert trainer.status == "paused"
    other.start()
    trainer.start()
    assert (trainer.status, other.status) == ("running", "paused")
    trainer._view_count = 1
    trainer._view_count = 0
    assert trainer.status == "paused"


def test_a_new_architecture_says_so_and_reset_restores_the_given_network(trainer):
    given = trainer.network
    choose(trainer, activation="sigmoid", dropout=0.5, data="letters")
    assert trainer.network.layers == (
        *(cx.Conv(4, 5), cx.Sigmoid(), cx.MaxPool(4), cx.Flatten(), cx.Dropout(0.5), cx.Dense(26)),
    )
    assert "fresh weights" in trainer._words.value
    assert "Synthetic" in trainer._words.value
    trainer.reset()
    assert trainer.network is given
    assert trainer.settings.layers(given) == TINY


@in_a_loop
async def test_divergence_and_errors_appear_in_the_widget(trainer, monkeypatch):
    choose(trainer, optimizer="sgd", learning_rate=10, weight_decay=1)
    await trainer.run()
    assert "diverged" in trainer.state.problem
    trainer.reset()
    monkeypatch.setattr(Run, "advance", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await trainer.run()
    assert "ZeroDivisionError" in trainer.state.problem


def test_a_download_can_be_uploaded_and_a_bad_upload_loses_nothing(trainer):
    download, link, _ = trainer._files.children
    download.click()
    content = base64.b64decode(re.search('base64,([^"]*)', link.value)[1])
    other = cx.Trainer(cx.Network(TINY, DIGITS, seed=5), DATA)
    upload(other, content)
    upload(other, content[:-1])
    assert "a.safetensors is cut short" in other.state.problem
    assert same_weights(other.network, trainer.network)


@in_a_loop
async def test_start_shows_the_steep_part_step_by_step(trainer, monkeypatch):
    monkeypatch.setitem(PACES, "steady", 1e-6)
    shown = []
    trainer.state.observe(lambda change: shown.append(change.new.training[-1]["steps"]), "network")
    trainer.start()
    await settled(trainer)
    assert shown[:25] == list(range(1, 26))
    assert all(later <= 1.1 * earlier + 1 for earlier, later in pairwise(shown))
    assert list(np.rint(trainer.history.validation_epoch * 125)) == [0, *shown]
    assert len(trainer.history.to_csv().splitlines()) == 1 + len(shown)


@in_a_loop
async def test_a_run_at_full_speed_can_be_replayed(trainer, monkeypatch):
    await trainer.run()
    monkeypatch.setattr(timeline_slider, "_SLOWEST_FRAME", 0)
    shown = []
    trainer.state.observe(lambda change: shown.append(trainer._navigator.moment.step), "network")
    trainer._time.replay.click()
    await trainer._time._replaying
    assert (shown[:4], shown[-1], trainer.pace.value) == ([0, 1, 2, 3], 125, "steady")
    assert all(later <= 1.6 * earlier + 1 for earlier, later in pairwise(shown))


@in_a_loop
async def test_step_goes_on_from_the_timelines_moment_as_a_new_run(trainer):
    await trainer.run()
    final = trainer.network
    trainer._time.slider.value = 3
    assert is_true(trainer)
    trainer.step()
    await settled(trainer)
    assert [run["steps"] for run in trainer.network.training] == [3, 1]
    assert is_true(trainer)
    trainer._time.slider.value = 0  # of a run that is paused
    trainer.step()
    await settled(trainer)
    assert [(run.steps, run.network is final) for run in trainer.runs] == [
        *((125, True), (1, False), (1, False))
    ]


@in_a_loop
async def test_no_control_costs_a_result(trainer):
    await trainer.run()
    first, code = trainer.network, trainer.code
    choose(trainer, activation="tanh", data="letters", learning_rate=0.003)
    await trainer.run()
    press(row_of(trainer, 1), "Bring back")
    assert (trainer.network, trainer.code, trainer.state.data) == (first, code, DATA)
    assert (trainer.settings.recipe.learning_rate, trainer.settings.layers(first)) == (0.01, TINY)
    assert same_weights(repeated(trainer.runs[1]), trainer.runs[1].network)

    press(row_of(trainer, 2), "Hide")
    assert [curve.number for curve in trainer._curves.charts.curves] == [1]
    press(row_of(trainer, 1), "Remove")
    assert ([run.number for run in trainer.runs], trainer.status) == ([2], "ready")
    press(row_of(trainer, 1), "Put back")
    assert trainer.runs[0].network is first


@in_a_loop
async def test_memory_is_bounded_and_timelines_give_way_before_results(trainer, monkeypatch):
    size = 4 * trainer.network.parameters
    monkeypatch.setattr(runs, "MAX_BYTES", 5 * size)
    finals = []
    for _ in range(6):
        trainer.reset()
        await trainer.run()
        finals.append(trainer.network)
        held = {moment.network for run in trainer.runs for moment in run.timeline.moments}
        assert len(held) <= 5
    assert [run.network for run in trainer.runs] == [None, None, *finals[2:]]
    assert same_weights(repeated(trainer.runs[0]), finals[0])
    assert "cx.train" in row_of(trainer, 1)._words.value


@pytest.mark.parametrize("start", ["pretrained", "from Flax", "edited", "seeded", "uploaded"])
@in_a_loop
async def test_the_code_runs_by_itself_whatever_the_network_and_the_data(start):
    examples = DATA.train[:100]
    own = cx.split(cx.Examples(examples.images, examples.labels, DIGITS, cx.Framing(9, "box", 1)))
    network = cx.pretrained("digits") if start == "pretrained" else cx.Network(TINY, DIGITS, seed=3)
    if start == "from Flax":
        network = cx.Network(network.model, DIGITS)
    elif start == "edited":
        network.weights["conv1"]["bias"] += 1
    trainer = cx.Trainer(network, DATA if start == "pretrained" else own, cx.Recipe(steps=3))
    if start == "uploaded":
        upload(trainer, encode_network(scrambled(TINY)))
    assert is_true(trainer)
    await trainer.run()
    assert is_true(trainer)
    assert ("load_network" in trainer.code) == (start not in ("pretrained", "seeded"))


@in_a_loop
async def test_a_lesson_outlasts_the_controls_and_training_goes_on_from_it(trainer):
    await trainer.run()
    trained, teach = trainer.network, cx.Teach(trainer)
    teach.teach("3")
    await teach.jobs.wait()
    choose(trainer, learning_rate=0.003, epochs=0.01)
    assert trainer.network is teach.lessons[0].network
    assert is_true(trainer)
    teach.undo()
    assert (trainer.network, trainer.status) == (trained, "ended")
    trainer.bring_back(trainer.runs[1])
    await trainer.run()
    assert len(trainer.network.training) == 3


@in_a_loop
async def test_a_lesson_on_a_paused_run_is_kept_and_so_is_the_run(trainer):
    trainer.step()
    await settled(trainer)
    teach = cx.Teach(trainer)
    teach.teach("3")
    await teach.jobs.wait()
    assert trainer.network is teach.lessons[0].network
    assert [run.steps for run in trainer.runs] == [1, 0]


@in_a_loop
async def test_a_paced_run_waits_for_a_slow_page_but_not_for_a_closed_one(trainer, monkeypatch):
    monkeypatch.setitem(PACES, "steady", 1e-6)
    monkeypatch.setattr(view, "_PATIENCE_SECONDS", 60)
    page = trainer._curves
    page._receive({"shown": True})
    trainer.start()
    for steps in range(3):
        await asyncio.sleep(0.1)
        assert len(trainer.history.loss) == steps
        page._receive({"received": page._asked})
        monkeypatch.setattr(view, "_PATIENCE_SECONDS", 60 if steps < 2 else 0)
        await past_step(trainer, steps)
    while trainer.status == "running":
        await asyncio.sleep(0.01)
    assert len(trainer.history.loss) == 125


@in_a_loop
async def test_a_refused_start_leaves_no_trace():
    trainer = cx.Trainer(cx.Network([cx.Flatten(), cx.BatchNorm(), cx.Dense(10)], DIGITS), DATA)
    choose(trainer, batch_size=1, epochs=0.1)
    trainer._buttons["Start"].click()
    assert "batch_size of 2" in trainer.state.problem
    choose(trainer, batch_size=32)
    assert trainer.state.problem == ""
    for _ in range(2):
        trainer.reset()
        await trainer.run()
    assert [run.name for run in trainer.runs] == ["1: Adam, rate 0.001", "2: as run 1"]


@in_a_loop
async def test_it_follows_a_builder_and_waits_while_the_stack_is_impossible():
    builder = cx.Builder(cx.Network(TINY, DIGITS))
    trainer = cx.Trainer(builder, DATA, cx.Recipe(steps=2))
    await trainer.run()
    filters, size, *_ = builder._rows.children[0]._numbers.children
    filters.value = 0
    assert trainer.network is trainer.runs[0].network
    with pytest.raises(cx.InputError, match="Layer 1"):
        trainer.start()
    filters.value = 6
    assert trainer.network is builder.network
    explorer, size.value = cx.Explorer(trainer), 40
    for use in (trainer.start, lambda: trainer.network, lambda: trainer.code):
        with pytest.raises(cx.InputError, match="Layer 1"):
            use()
    assert "Layer 1" in explorer._summary.value
    size.value = 3
    await trainer.run()
    assert [run.network.layers[0] for run in trainer.runs] == [cx.Conv(4, 5), cx.Conv(6, 3)]
    assert "cx-stale" not in explorer._dom_classes


@pytest.mark.filterwarnings("ignore:Training diverged")
@in_a_loop
async def test_a_wild_run_leaves_the_others_their_room_and_the_pointer_reads_both(trainer):
    await trainer.run()
    trainer.reset()
    choose(trainer, learning_rate=10)
    await trainer.run()
    assert trainer.history.loss.max() > 100
    for trainer._curves.log_scale.value, least in ((False, 80), (True, 15)):
        lines = [line for line in marks(trainer._curves.picture, Line) if line.width > 2]
        assert np.ptp([y for _, y in lines[0].points]) > least
        assert all(
            0 <= y <= trainer._curves.picture.height for line in lines for _, y in line.points
        )
    trainer._curves._point((425, 100))
    said = " ".join(text.text for text in marks(trainer._curves.picture, Text))
    first = trainer.runs[0].history
    loss, accuracy = first.validation_loss[-1], first.validation_accuracy[-1]
    assert f"1: step 125 · loss {loss:.3f} · {accuracy:.1%} right 2: step 125" in said


@in_a_loop
async def test_the_filters_change_is_shown_on_its_own_scale(trainer):
    before = trainer.network.weights["conv1"]["kernel"]
    choose(trainer, learning_rate=0.0001)
    await trainer.run()
    largest = np.abs(trainer.network.weights["conv1"]["kernel"] - before).max()
    assert f"{largest:.3f}" in [text.text for text in marks(trainer._filters.picture, Text)]


@in_a_loop
async def test_an_idle_trainer_compiles_so_that_start_need_not(monkeypatch):
    network = cx.Network([cx.Flatten(), cx.Dense(13), cx.Dense(10)], DIGITS)  # of no other test
    trainer = cx.Trainer(network, DATA, cx.Recipe(steps=3))
    while not trainer.jobs.busy("prepare"):
        await asyncio.sleep(0.001)
    await trainer.jobs.wait()
    assert trainer.status == "ready"
    assert same_weights(trainer.network, network)
    monkeypatch.setattr("cnn_explorable.training.steps.train_step", None)  # tracing would fail
    await trainer.run()
    assert len(trainer.history.loss) == 3
