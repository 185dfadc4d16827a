"""The Timeline: a slider over the moments of the run on show, and a button that replays them."""

import asyncio
from bisect import bisect_left
from collections.abc import Awaitable, Callable

import ipywidgets

from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.trainer.navigator import Navigator

_REPLAY_SECONDS, _SLOWEST_FRAME, _FASTEST_FRAME = 6, 0.4, 0.125


class TimelineSlider(ipywidgets.HBox):
    def __init__(
        self, navigator: Navigator, state: State, delivered: Callable[[], Awaitable[None]]
    ) -> None:
        self._navigator, self._state, self._delivered = navigator, state, delivered
        self._replaying: asyncio.Task[None] | None = None
        self.slider = ipywidgets.IntSlider(description="Timeline", max=0, readout=False)
        self._step, self.replay = ipywidgets.Label(), ipywidgets.Button(description="Replay")
        listen(self.slider, state.reported(self._choose))
        self.replay.on_click(state.reported(lambda _: self._toggle_replay()))
        super().__init__([self.replay, self.slider, self._step])
        self.add_class("cx-row").add_class("cx-timeline")

    def show(self) -> None:
        moments, background = self._navigator.shown.timeline.moments, self._navigator.background
        fill(self.slider, max=len(moments) - 1, value=self._place())
        running = background is not None and background.status == "running"
        self.slider.disabled = self.replay.disabled = running or len(moments) < 2
        self._step.value = f"step {self._navigator.moment.step:,}"

    def go_to_epoch(self, epoch: float) -> None:
        run = self._navigator.shown
        gaps = [abs(run.epoch(moment.step) - epoch) for moment in run.timeline.moments]
        self._choose(gaps.index(min(gaps)))

    def press(self, key: str) -> None:
        if key in ARROWS:
            self._choose(self._place() + ARROWS[key][0])

    def end_replay(self) -> None:
        if self._replaying:
            self._replaying.cancel()
        self._replaying, self.replay.description = None, "Replay"

    def _place(self) -> int:
        steps = [moment.step for moment in self._navigator.shown.timeline.moments]
        return bisect_left(steps, self._navigator.moment.step)  # which may have been thinned out

    def _choose(self, place: int) -> None:
        self.end_replay()
        self._go_to(place)

    def _go_to(self, place: int) -> None:
        run = self._navigator.shown
        moments = run.timeline.moments
        self._navigator.go_to(run, moments[min(max(place, 0), len(moments) - 1)])

    def _toggle_replay(self) -> None:
        if self._replaying:
            return self.end_replay()
        self._replaying = asyncio.get_running_loop().create_task(self._play())
        self.replay.description = "Hold"
        return None

    async def _play(self) -> None:
        """From the moment on show or, at the end, from the start."""
        run, loop = self._navigator.shown, asyncio.get_running_loop()
        count = len(run.timeline.moments)
        seconds = min(max(_REPLAY_SECONDS / count, _FASTEST_FRAME), _SLOWEST_FRAME)
        with self._state.reporting():
            for place in range((self._place() + 1) % count, count):
                if self._navigator.shown is not run or self.comm is None:
                    break
                began = loop.time()
                self._go_to(place)
                await asyncio.sleep(seconds - (loop.time() - began))
                await self._delivered()
        self._replaying, self.replay.description = None, "Replay"
