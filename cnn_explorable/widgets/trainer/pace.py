"""How many steps lie between a run's snapshots, and how often they are validated and shown.

A network changes fast at first, so the steps between snapshots grow with the steps behind them.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cnn_explorable.training.run import Run

PACES = {"slow": 0.5, "steady": 0.125, "full": 0}  # the least seconds from frame to frame
_GROWTH, _GROWTH_AT_FULL = 0.05, 0.5
_EARLY_STEPS = 1000
# The most seconds of training between two snapshots: early, later, and at full pace
_EARLY_SECONDS, _LATER_SECONDS, _SECONDS_AT_FULL = 0.06, 0.4, 1
_SHARE_AT_FULL = 0.01  # of the time, for validating and again for showing


class Pace:
    def __init__(self) -> None:
        self.frame_seconds: float = 0
        self._seconds_a_step = 0.0  # unknown until the second step, since the first compiles
        self._validated = 0
        self._next_validation = self._next_frame = 0.0

    def steps_from(self, step: int) -> int:
        growth, seconds = _GROWTH, _EARLY_SECONDS if step < _EARLY_STEPS else _LATER_SECONDS
        if not self.frame_seconds:
            growth, seconds = _GROWTH_AT_FULL, _SECONDS_AT_FULL
        return max(1, round(min(growth * step, seconds / (self._seconds_a_step or seconds))))

    def should_validate(self, step: int) -> bool:
        doubled = step >= max(2 * self._validated, 4)
        return bool(self.frame_seconds) or doubled or time.monotonic() >= self._next_validation

    def should_show(self) -> bool:
        return bool(self.frame_seconds) or time.monotonic() >= self._next_frame

    def seconds_left(self, step: int, total: int) -> float | None:
        if not self._seconds_a_step:
            return None
        frames = math.log((total + 1 / _GROWTH) / (step + 1 / _GROWTH)) / _GROWTH
        return max((total - step) * self._seconds_a_step, frames * self.frame_seconds)

    @contextmanager
    def training(self, run: Run) -> Iterator[None]:
        before, began = run.step, time.monotonic()
        yield
        if before and run.step > before:
            latest = (time.monotonic() - began) / (run.step - before)
            self._seconds_a_step = (self._seconds_a_step or latest) / 2 + latest / 2

    @contextmanager
    def validating(self, step: int) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._validated, self._next_validation = step, _next_turn(began)

    @contextmanager
    def showing(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._next_frame = _next_turn(began)


def _next_turn(began: float) -> float:
    return began + min((time.monotonic() - began) / _SHARE_AT_FULL, 5)
