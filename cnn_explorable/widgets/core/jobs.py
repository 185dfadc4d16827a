"""Work that is too slow for a callback, done beside Jupyter's event loop."""

import asyncio
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

import ipywidgets

from cnn_explorable.errors import InputError
from cnn_explorable.widgets.core.state import State


class Jobs:
    """One job of each name runs at a time, and only the newest of those that wait."""

    def __init__(self, state: State) -> None:
        self._state, self._closed = state, False
        self._waiting: dict[str, tuple[Callable[[], Any], Callable[[Any], None]]] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self, name: str, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """Call `work` in a thread, and then, unless a newer job waits, `done` with its result.

        `work` must touch no widget. Outside a notebook there is no loop, and both happen at once.
        """
        if self._closed:
            return
        if (loop := running_loop()) is None:
            done(work())
            return
        self._waiting[name] = (work, done)
        if name not in self._tasks:
            self._tasks[name] = loop.create_task(self._run(name))

    def attempt(
        self,
        name: str,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        refused: Callable[[InputError], None],
    ) -> None:
        """Like `start`, but if `work` raises an InputError, `refused` gets it on the event loop."""

        def next_call() -> Callable[[], None]:
            try:
                return partial(done, work())
            except InputError as error:
                return partial(refused, error)

        self.start(name, next_call, lambda call: call())

    def close(self) -> None:
        """Start no more, and drop the results of those under way."""
        self._closed = True

    def busy(self, name: str) -> bool:
        return name in self._tasks

    async def wait(self) -> None:
        while self._tasks:
            await asyncio.wait(list(self._tasks.values()))

    async def _run(self, name: str) -> None:
        work, done = self._waiting.pop(name)
        with self._state.reporting():
            try:
                result = await asyncio.to_thread(work)
            finally:
                del self._tasks[name]
                if name in self._waiting and not self._closed:
                    self._tasks[name] = asyncio.create_task(self._run(name))
            if not (self._closed or self.busy(name)):
                done(result)


def call_later(seconds: float, action: Callable[[], None]) -> None:
    """At once where there is no event loop."""
    if loop := running_loop():
        loop.call_later(seconds, action)
    else:
        action()


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Progress(ipywidgets.FloatProgress):
    """Runs a generator that yields the share done, one job a step. New work replaces the old."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(max=1)
        self.add_class("cx-progress")
        self._jobs, self._latest = jobs, object()

    def run(self, steps: Generator[float, None, Any], done: Callable[[Any], None]) -> None:
        """`done` gets what `steps` returns."""
        self._latest = steps

        def step() -> float | Exception:
            try:
                return next(steps)
            except Exception as end:  # to be dealt with on the event loop, where the bar is
                return end

        def stepped(outcome: float | Exception) -> None:
            if steps is not self._latest:
                return
            if not isinstance(outcome, Exception):
                self.value = outcome
                return self._jobs.start("steps", step, stepped)
            self.stop()
            if not isinstance(outcome, StopIteration):
                raise outcome
            done(outcome.value)

        stepped(0.02)

    def stop(self) -> None:
        self._latest, self.value = object(), 0

    @property
    def running(self) -> bool:
        return self.value > 0


def to_the_end(steps: Generator[float, None, Any]) -> Any:
    """What `steps` returns, without a pause."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
