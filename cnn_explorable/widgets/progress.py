"""Long work in short steps, with a bar that shows how far it is."""

from collections.abc import Callable, Generator
from typing import Any

import ipywidgets

from .jobs import Jobs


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
