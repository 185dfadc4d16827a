import asyncio
import base64
import functools
import re

import pytest
from samples import DIGITS, SEVEN, TINY, same_weights

import cnn_explorable as cx
from cnn_explorable.training.run import Run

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
    await trainer._runs.current.wait()


async def past_step(trainer, step):
    while trainer._runs.step <= step:
        await asyncio.sleep(0.005)


def repeated(trainer):
    names = {}
    exec(trainer.code, names)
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
    trainer.start()
    await past_step(trainer, 5)
    choose(trainer, learning_rate=0.003)
    await past_step(trainer, 300)
    trainer.stop()
    choose(trainer, epochs=0.1, optimizer="sgd")
    await trainer.run()
    assert same_weights(repeated(trainer), trainer.network)
    assert [curve.name for curve in trainer._chart.curves] == [
        "1: Adam, rate 0.01, then rate 0.003",
        "2: rate 0.003, epochs 0.1, optimiser SGD, continued",
    ]


@in_a_loop
async def test_step_takes_one_batch_and_the_timeline_goes_back(trainer):
    start = trainer.network
    for _ in range(3):
        trainer.step()
    await settled(trainer)
    assert (trainer.status, len(trainer.history.loss)) == ("paused", 3)
    trainer._time.value = 1
    assert same_weights(trainer.network, repeated(trainer))
    assert trainer.network.training[-1]["steps"] == 1
    trainer._time.value = 0
    assert trainer.network is start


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
    def upload(target, content):
        part = {"name": "a.safetensors", "size": len(content), "start": 0, "last": True}
        target._files.upload._receive(None, part, [memoryview(content)])

    download, link, _ = trainer._files.children
    download.click()
    content = base64.b64decode(re.search('base64,([^"]*)', link.value)[1])
    other = cx.Trainer(cx.Network(TINY, DIGITS, seed=5), DATA)
    upload(other, content)
    upload(other, content[:-1])
    assert "a.safetensors is cut short" in other.state.problem
    assert same_weights(other.network, trainer.network)
