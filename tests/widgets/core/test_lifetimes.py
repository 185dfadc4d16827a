import asyncio
import gc
import weakref
from types import SimpleNamespace

import ipywidgets
import psutil
import pytest
from pointing import draw
from samples import CAPITAL_A, DIGITS, SEVEN, TINY, scrambled

import cnn_explorable as cx
from cnn_explorable.widgets.core import kernel_patches

FOLLOWERS = [
    *(cx.Pad, cx.Explorer, cx.PixelGrid, cx.Convolution, cx.FilterGallery, cx.FeatureMaps),
    *(cx.PoolingComparison, cx.DenseLayers, cx.Softmax, cx.Saliency, cx.Mistakes, cx.Teach),
    *(cx.Backprop, cx.Adversary, cx.Embedding),
]
OTHERS = {
    "Builder": lambda folder: cx.Builder(),
    "Collector": lambda folder: cx.Collector(folder / "drawings.json"),
    "LineReader": lambda folder: cx.LineReader(source=cx.write_lines("1\n2")),
    "Trainer": lambda folder: cx.Trainer(scrambled(TINY), cx.load_dataset("digits-starter")),
}
REGISTRY = getattr(ipywidgets.widgets.widget, "_instances", vars(ipywidgets.Widget).get("widgets"))


@pytest.fixture(scope="module")
def pad():
    return cx.Pad(scrambled(TINY))


def leaves_nothing(make):
    before = set(REGISTRY)
    widget = weakref.ref(make())
    gc.collect()
    return widget() is None and set(REGISTRY) <= before


@pytest.mark.parametrize("kind", FOLLOWERS)
def test_a_follower_that_nothing_refers_to_is_freed_with_its_parts(kind, pad):
    assert leaves_nothing(lambda: kind(pad))


@pytest.mark.parametrize("name", OTHERS)
def test_so_is_any_other_widget(name, tmp_path):
    assert leaves_nothing(lambda: OTHERS[name](tmp_path))


@pytest.mark.parametrize("kind", FOLLOWERS)
def test_a_closed_follower_stops_and_one_that_is_referred_to_goes_on(kind, pad):
    draw(pad, SEVEN)
    closed, kept = kind(pad), kind(pad)
    closed.close()
    before = [view.picture for view in closed._views]
    gc.collect()
    draw(pad, CAPITAL_A)
    assert [view.picture for view in closed._views] == before
    assert [view.picture for view in kept._views] != before


def test_closing_ends_a_lesson_and_a_run():
    async def scene():
        trainer = cx.Trainer(cx.Network(TINY, DIGITS), cx.load_dataset("digits-starter"))
        network, teach = trainer.network, cx.Teach(trainer)
        teach.teach("3")
        trainer.start()
        teach.close()
        trainer.close()
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
        assert (trainer.network, trainer.status, teach.lessons) == (network, "ended", [])

    asyncio.run(scene())


def test_200_strokes_for_all_followers_leave_memory_flat(pad):
    followers, used = [kind(pad) for kind in FOLLOWERS], []
    for turn in range(220):
        draw(pad, [[(x + turn / 2000, y) for x, y in line] for line in CAPITAL_A])
        if turn in (19, 219):
            used.append(psutil.Process().memory_info().rss)
    assert {each.reading for each in followers} == {pad.reading}
    assert used[1] - used[0] < 50e6


@pytest.mark.parametrize("name", ["dispatch_shell", "_publish_status"])
def test_a_kernel_with_other_insides_is_left_alone(name, monkeypatch):
    kernel = SimpleNamespace(dispatch_shell=print, _publish_status=print)
    delattr(kernel, name)
    monkeypatch.setattr(kernel_patches, "get_ipython", lambda: SimpleNamespace(kernel=kernel))
    kernel_patches.acknowledge_every_widget_message.__wrapped__()
    assert list(vars(kernel).values()) == [print]


def test_without_ipywidgets_registry_a_widget_still_works(monkeypatch):
    elsewhere = SimpleNamespace(widgets=SimpleNamespace(widget=None), Widget=object)
    monkeypatch.setattr(kernel_patches, "ipywidgets", elsewhere)
    pad = cx.Pad(cx.pretrained("digits"))
    draw(pad, SEVEN)
    assert pad.reading.label == "7"
    pad.close()
