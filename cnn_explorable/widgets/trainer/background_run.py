"""Runs training beside Jupyter's event loop, so that buttons answer while it goes on.

Steps are taken in a worker thread. Widgets are touched only from the event loop.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import ClassVar, Literal

from cnn_explorable.ipython.memory import release_freed_memory
from cnn_explorable.networks.results import Evaluation
from cnn_explorable.training.run import Run
from cnn_explorable.widgets.core.kernel_patches import on_interrupt_between_cells
from cnn_explorable.widgets.trainer.kept_run import KeptRun
from cnn_explorable.widgets.trainer.pace import Pace

Status = Literal["running", "paused", "ended"]


class BackgroundRun:
    """Adds the snapshots of `run` to `kept`, and calls `on_change` when there is news to show."""

    active: ClassVar["BackgroundRun | None"] = None

    def __init__(self, run: Run, kept: KeptRun, on_change: Callable[[], None]) -> None:
        self.run, self.kept, self.rate, self.pace = run, kept, run.rate, Pace()
        self.status: Status = "paused"
        self.error: Exception | None = None
        self.delivered: Callable[[], Awaitable[None]] | None = None  # the last frame, to the page
        self._on_change, self._single_steps = on_change, 0
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def pause_active(cls) -> None:
        if cls.active is not None:
            cls.active.pause()

    @classmethod
    def _stop_active(cls) -> None:
        if cls.active is not None:
            cls.active.stop()

    def resume(self) -> None:
        self._wake()
        self.status = "running"

    def step(self) -> None:
        self._wake()
        self.status = "paused"
        self._single_steps += 1

    def pause(self) -> None:
        """Like `stop`, it need not wait: the steps under way are dropped."""
        if self.status == "running":
            self.status = "paused"
            self._on_change()

    def stop(self) -> None:
        if self.status != "ended":
            self.status, self._single_steps = "ended", 0
            self._on_change()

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
                on_interrupt_between_cells(BackgroundRun._stop_active)
                await self._one_frame()
        except Exception as error:  # in a task that nobody awaits, it would vanish
            self.error, self.kept.problem, self.status = error, repr(error), "ended"
            self._on_change()
        finally:
            if BackgroundRun.active is self:
                BackgroundRun.active = None

    async def _one_frame(self) -> None:
        run, single, began = self.run, self.status != "running", time.monotonic()
        self._single_steps = self._single_steps - 1 if single else 0
        before = run.snapshot, run.optimizer_state
        evaluation = await asyncio.to_thread(self._work, single)
        if self.delivered and self.pace.frame_seconds and not single:
            await self.delivered()
        if self.status == "ended" or (self.status == "paused" and not single):
            run.snapshot, run.optimizer_state = before
            return
        self.kept.add(run)
        if evaluation:
            self.kept.record(run.step, evaluation)
        if run.finished:
            self.stop()
        elif single:
            self._on_change()
        else:
            if evaluation and self.pace.should_show():
                with self.pace.showing():
                    self._on_change()
            await asyncio.sleep(self.pace.frame_seconds - (time.monotonic() - began))

    def _work(self, single: bool) -> Evaluation | None:
        run, pace, first = self.run, self.pace, self.run.step
        run.change_rate(self.rate)
        with pace.training(run):
            run.advance(1 if single else pace.steps_from(first))
        if not first or run.finished:  # no more often: taking the memory again is slow
            release_freed_memory()
        if single or run.finished or pace.should_validate(run.step):
            with pace.validating(run.step):
                return run.snapshot.network.evaluate(self.kept.validation)
        return None
