"""What the kernel spends: on importing, on a frame, on a Trainer's views, and in memory.

    python benchmarks/kernel.py

Memory is measured on all of EMNIST if it is on disk, and otherwise on the starter set.
"""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

import comm
import numpy as np
import psutil
from report import head, row

import cnn_explorable as cx
from cnn_explorable.ink.glyphs import handwrite

WIDGETS = (
    *("PixelGrid", "Convolution", "FilterGallery", "FeatureMaps", "PoolingComparison"),
    *("DenseLayers", "Softmax", "Saliency", "Mistakes", "Teach"),
    *("Explorer", "Backprop", "Adversary", "Embedding"),
)


class Wire(comm.DummyComm):
    """Counts what widgets send, with about what Jupyter's envelope adds to each message."""

    sent = 0

    def publish_msg(self, msg_type, data=None, metadata=None, buffers=None, **keys):
        Wire.sent += 700 + len(json.dumps(data, default=str)) + sum(map(len, buffers or []))


def seconds(code: str, before: str = "pass", rounds: int = 5) -> float:
    timed = f"{before}; from time import perf_counter as t; began = t(); {code}; print(t() - began)"
    command = [sys.executable, "-c", timed]
    return median(float(subprocess.check_output(command)) for _ in range(rounds))


def start_up() -> None:
    row("`import cnn_explorable`", f"{seconds('import cnn_explorable'):.3f} s", "0.3 s")
    bare = seconds("import jax, flax.nnx")
    for name in ("digits", "letters"):
        code = (
            f"import cnn_explorable as cx; cx.Explorer(cx.pretrained({name!r}))._repr_mimebundle_()"
        )
        extra = seconds(code) - bare
        row(
            f"first {name} Explorer, beyond importing JAX and Flax ({bare:.2f} s)",
            f"{extra:.2f} s",
            "0.7 s",
        )


def frames(name: str) -> None:
    explorer, rng, costs = cx.Explorer(cx.pretrained(name)), np.random.default_rng(0), []
    for character in explorer.network.classes:
        strokes = [
            np.rint(line * 1000).astype(int).tolist() for line in handwrite(character, rng).strokes
        ]
        for share in np.linspace(0.1, 1, 10):
            page = {
                "strokes": [line[: int(len(line) * share) + 1] for line in strokes],
                "sample": False,
            }
            Wire.sent, began = 0, time.perf_counter()
            explorer.pad.paper.set_state({"page": page})
            costs.append((1000 * (time.perf_counter() - began), Wire.sent / 1000))
    (ms, kb), (slow, large) = np.percentile(costs, [50, 95], axis=0)
    row(
        f"one {name} frame",
        f"{ms:.1f} ms, {kb:.0f} kB (95th percentile: {slow:.1f} ms, {large:.0f} kB)",
        "15 ms, 20 kB",
    )


async def widgets() -> None:
    """Time until the kernel is free again. Slower work goes on in the background."""
    rng, pad = np.random.default_rng(0), cx.Pad()

    async def slowest(action: Callable[[], None], lenses: list) -> float:
        costs = []
        for _ in range(30):
            began = time.perf_counter()
            action()
            costs.append(1000 * (time.perf_counter() - began))
            for widget in lenses:
                await widget.jobs.wait()
        return np.percentile(costs, 90)

    for name in WIDGETS:
        widget = getattr(cx, name)()
        await widget.jobs.wait()
        views = [view for view in widget._views if "cx-still" not in view._dom_classes] or [None]

        def point(widget=widget, views=views) -> None:
            if view := views[rng.integers(len(views))]:
                view.pointer.point = rng.random(2).tolist()

        stroke = await slowest(lambda widget=widget: widget.show(handwrite("A", rng)), [widget])
        pointing = await slowest(point, [widget])
        row(
            f"`{name}`: a new drawing, and pointing", f"{stroke:.0f} ms, {pointing:.0f} ms", "50 ms"
        )
    followers = [getattr(cx, name)(pad) for name in WIDGETS[:10]]
    together = await slowest(lambda: pad.show(handwrite("A", rng)), followers)
    row("a new drawing, with the first ten following one pad", f"{together:.0f} ms", "")


def first_pictures() -> None:
    """Each in a new process, with the network loaded and read once."""
    before = "import cnn_explorable as cx; network = cx.pretrained({!r}); cx.Explorer(network)"
    calls = {
        name: f"cx.{name}(network).picture()" for name in ("Backprop", "Adversary", "Embedding")
    }
    calls["gradients"] = "network.gradients(cx.Drawing([[(0, 0), (4, 9)]]), network.classes[0])"
    for name, call in calls.items():
        digits, letters = (seconds(call, before.format(each), 3) for each in ("digits", "letters"))
        row(f"the first `{name}`: digits, letters", f"{digits:.2f} s, {letters:.2f} s", "")


async def first_step() -> None:
    for filters, wait in ((11, 0), (12, 5)):  # two shapes that nothing has compiled
        block = [cx.BatchNorm(), cx.ReLU(), cx.MaxPool(2)]
        layers = [cx.Conv(filters, 3), *block, cx.Conv(32, 3), *block, cx.Flatten(), cx.Dense(10)]
        trainer = cx.Trainer(cx.Network(layers, "0123456789"), cx.load_dataset("digits-starter"))
        await asyncio.sleep(wait)
        began = time.perf_counter()
        trainer.start()
        while not len(trainer.history.loss):
            await asyncio.sleep(0.005)
        took = time.perf_counter() - began
        row(f"Start to a new shape's first step, pressed after {wait} s", f"{took:.2f} s", "1.5 s")
        trainer.stop()
        await asyncio.sleep(1)


async def trainer_cost(name: str, network: cx.Network, epochs: float, rounds: int = 3) -> None:
    data, recipe, ratios = cx.local_dataset(name), cx.Recipe(epochs=epochs), []
    cx.train(network, data.train[:64], recipe, validation=data.validation[:1], progress=False)
    for _ in range(rounds):
        trainer, began = cx.Trainer(network, data, recipe), time.perf_counter()
        trainer.pace.value = "full"
        trainer.start()
        while trainer.status == "running":
            await asyncio.sleep(0.05)
        middle = time.perf_counter()
        cx.train(network, data.train, recipe, progress=False)
        ratios.append((middle - began) / (time.perf_counter() - middle))
    row(
        f"`Trainer` at full pace against `cx.train`, {data.title}, epochs={epochs:g}",
        f"{median(ratios) - 1:+.0%}",
        "+10%",
    )


async def trainer_frames(name: str, network: cx.Network) -> None:
    trainer, times = cx.Trainer(network, cx.local_dataset(name), cx.Recipe(epochs=9, steps=375)), []
    explorer = cx.Explorer(trainer)
    explorer.state.observe(lambda _: times.append(time.perf_counter()), "network")
    trainer.start()
    while trainer.status == "running":
        await asyncio.sleep(0.05)
    gaps = np.diff(times)
    row(
        f"`Trainer` at steady pace with an Explorer, 375 steps of {name}",
        f"{1 / gaps.mean():.1f} frames a second for {gaps.sum():.0f} s",
        "5 a second",
    )


async def memory() -> None:
    data, used = cx.local_dataset("letters"), []
    trainer = cx.Trainer(
        cx.letter_network(), data, cx.Recipe(epochs=2, batch_size=128, augmentation=1)
    )
    explorer = cx.Explorer(trainer)
    trainer.start()
    while trainer.status == "running":
        await asyncio.sleep(0.05)
        used.append(psutil.Process().memory_info().rss / 1e6)
    explorer.close()
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(used, 4))
    row(
        f"peak memory in each quarter of a run on {data.title}, Trainer and Explorer open",
        f"{peaks} MB",
        "1,200 MB",
    )


if __name__ == "__main__":
    comm.create_comm = Wire
    head("what", "measured", "target")
    asyncio.run(memory())  # first, while the process is fresh
    start_up()
    first_pictures()
    frames("digits")
    frames("letters")
    asyncio.run(widgets())
    asyncio.run(first_step())
    asyncio.run(trainer_frames("digits", cx.digit_network()))
    asyncio.run(trainer_frames("letters", cx.letter_network()))
    asyncio.run(trainer_cost("digits", cx.digit_network(), 2))
    asyncio.run(trainer_cost("letters", cx.letter_network(), 1))
