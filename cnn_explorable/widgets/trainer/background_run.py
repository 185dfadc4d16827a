"""Runs training beside Jupyter's event loop, so that buttons answer while it goes on.

Steps are taken in a worker thread. Widgets are touched only from the event loop.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar, Literal

from cnn_explorable.data.examples import Examples
from cnn_explorable.ipython.memory import release_freed_memory
from cnn_explorable.training.run import Run
from cnn_explorable.training.timeline import Timeline

PACE = 0.4  # seconds between snapshots; Pause and Stop drop the steps under way, so need not wait
Status = Literal["running", "paused", "ended"]


class _Throttle:
    """Something done now and then, that may take only `share` of the time."""

    def __init__(self, share: float) -> None:
        self._share, self._next = share, 0.0

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    @contextmanager
    def doing(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._next = began + min(max((time.monotonic() - began) / self._share, PACE), 5)


class BackgroundRun:
    """Calls `on_change` when there is news to show. `snapshot` is what should be shown."""

    active: ClassVar["BackgroundRun | None"] = None

    def __init__(self, run: Run, validation: Examples, on_change: Callable[[], None]) -> None:
        self.run, self.snapshot, self.rate = run, run.snapshot, run.rate
        self.timeline = Timeline(run.start)
        self._next_milestone = 4  # early steps change most, so they are validated more often
        self.status: Status = "paused"
        self.error: Exception | None = None
        self.seconds_a_step: float | None = None
        self._validation, self._on_change = validation, on_change
        self._snapshots = iter(run)
        self._single_steps = 0
        self._task: asyncio.Task[None] | None = None
        self._validating, self._showing = _Throttle(0.02), _Throttle(0.02)

    @classmethod
    def pause_active(cls) -> None:
        if cls.active is not None:
            cls.active.pause()

    def resume(self) -> None:
        self._wake()
        self.status = "running"

    def step(self) -> None:
        self._wake()
        self.status = "paused"
        self._single_steps += 1

    def pause(self) -> None:
        if self.status == "running":
            self.status = "paused"
            self._on_change()

    def stop(self) -> None:
        """End at once, at the last snapshot. Steps still under way are dropped."""
        self.status, self._single_steps = "ended", 0

    async def wait(self) -> None:
        """Until the run ends, pauses or stops. Cancelling the wait leaves the run alone."""
        if self._task is not None:
            await asyncio.shield(self._task)

    def _wake(self) -> None:
        if BackgroundRun.active is not self:
            BackgroundRun.pause_active()
        if self._task is None or self._task.done():
            self._task = asyncio.get_running_loop().create_task(self._train())
        BackgroundRun.active = self

    async def _train(self) -> None:
        try:
            while self.status == "running" or self._single_steps:
                single = self.status != "running"
                self._single_steps = self._single_steps - 1 if single else 0
                optimizer_state = self.run.optimizer_state
                await asyncio.to_thread(self._work, single)
                if self.status == "ended":
                    return
                if self.status == "paused" and not single:  # back to where Pause was pressed
                    self.run.snapshot, self.run.optimizer_state = self.snapshot, optimizer_state
                    await asyncio.to_thread(self.run.validate, self._validation)
                    if self.status == "ended":
                        return
                self.snapshot = self.run.snapshot
                self.timeline.add(self.run.step, self.snapshot.network)
                if self.run.finished:
                    self.stop()
                if self.status != "running" or self._showing.due:
                    with self._showing.doing():
                        self._on_change()
        except Exception as error:  # in a task that nobody awaits, it would vanish
            self.error = error
            self.stop()
            self._on_change()
        finally:
            if BackgroundRun.active is self:
                BackgroundRun.active = None

    def _work(self, single: bool) -> None:
        run, before, began = self.run, self.run.step, time.monotonic()
        if not before:
            with self._validating.doing():
                run.validate(self._validation)
        run.change_rate(self.rate)
        if single:
            run.advance(1)
        else:
            next(self._snapshots)
        if not before or run.finished:  # no more often: taking the memory again is slow
            release_freed_memory()
        if before and run.step > before and not single:  # the first step waits for the compiler
            latest = (time.monotonic() - began) / (run.step - before)
            self.seconds_a_step = 0.8 * (self.seconds_a_step or latest) + 0.2 * latest
        if single or run.finished or self._validating.due or run.step >= self._next_milestone:
            self._next_milestone = max(2 * run.step, self._next_milestone)
            with self._validating.doing():
                run.validate(self._validation)
