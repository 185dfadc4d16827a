"""Train in a cell, with controls, live curves, and a list of runs to compare."""

import asyncio
import html
from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython.display import display
from PIL import Image

from cnn_explorable.data.examples import Dataset
from cnn_explorable.errors import InputError
from cnn_explorable.networks.default_data import fitted
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import SHARPNESS, Picture, Text
from cnn_explorable.pictures.png import stacked
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.training.history import History
from cnn_explorable.training.recipes import Recipe, with_enough_epochs
from cnn_explorable.widgets.core.card import Card, Problem
from cnn_explorable.widgets.core.controls import Fold
from cnn_explorable.widgets.core.kernel_patches import widget_messages_let_through
from cnn_explorable.widgets.core.listening import listen
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import View
from cnn_explorable.widgets.trainer.background_run import BackgroundRun
from cnn_explorable.widgets.trainer.curves_picture import Curve, Marker
from cnn_explorable.widgets.trainer.curves_view import CurvesView
from cnn_explorable.widgets.trainer.filters_picture import filters_picture
from cnn_explorable.widgets.trainer.kept_run import KeptRun
from cnn_explorable.widgets.trainer.navigator import Navigator
from cnn_explorable.widgets.trainer.network_files import NetworkFiles
from cnn_explorable.widgets.trainer.pace import PACES
from cnn_explorable.widgets.trainer.preparation import Preparation
from cnn_explorable.widgets.trainer.run_list import RunList
from cnn_explorable.widgets.trainer.settings import ARCHITECTURE, Settings
from cnn_explorable.widgets.trainer.timeline_slider import TimelineSlider
from cnn_explorable.widgets.trainer.words import status_words


class Interrupted(asyncio.CancelledError):
    """Ends Run All, as any interrupt does, but with one line in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return ["Training was interrupted. The Trainer has kept the weights."]


class Trainer(Card):
    """Trains a copy of `network`, or of a Builder's, on `data`. `recipe` sets the controls.

    `trainer.network` has the weights on show, and `cx.Explorer(trainer)` follows them.
    """

    def __init__(self, network: Any, data: Dataset, recipe: Recipe | None = None) -> None:
        self._source = getattr(network, "state", None) or State(network)  # what Reset goes back to
        if not isinstance(data, Dataset):
            raise InputError(f'Give a data set, such as cx.local_dataset("digits"), not {data!r}.')
        network = self._source.network
        network.check_examples((fitted(data, network) if data.train.origin else data).train)
        BackgroundRun.pause_active()  # a re-run cell would leave its old Trainer going, unseen
        super().__init__(State(network, data))
        self.settings = Settings(data, recipe or with_enough_epochs(Recipe(), len(data.train)))
        self.settings.match(network, data.name)
        self._navigator, self._data_name = Navigator(network, self.settings, self._show), data.name
        self._preparation = Preparation(self.jobs, lambda: self.status == "ready")
        self.fill(self._build())
        self.add_class("cx-trainer").add_class("cx-reflows")
        self.observe(lambda change: None if change.new else self.pause(), "_view_count")
        self.state.watch(self._network_changed, "network")
        self._source.watch(self._source_changed, ["network", "stale"])
        self._show()

    @property
    def network(self) -> Network:
        self.state.check_current()
        return self.state.network

    @property
    def history(self) -> History:
        """The curves of the run on show or, if there is none, of the latest."""
        shown = self._navigator.shown
        trained = [run for run in (*self.runs, shown) if run.recipe]
        return trained[-1].history if trained else History()

    @property
    def runs(self) -> list[KeptRun]:
        """Each has a `name`, `recipe`, `history`, `accuracy`, `network` and `code`."""
        return list(self._navigator.runs)

    @property
    def status(self) -> str:
        """ "ready", "running", "paused" or "ended"."""
        navigator = self._navigator
        if navigator.background:
            return navigator.background.status
        return "ended" if navigator.shown.recipe else "ready"

    @property
    def code(self) -> str:
        """The Python that gives the weights on show."""
        self.state.check_current()
        return self._navigator.shown.code_at(self._navigator.moment.step)

    async def run(self) -> None:
        """Show the widget, and train at full speed until the run ends, pauses or stops."""
        shown = display(self, display_id=True)
        background, pace = self._run_to_go_on_with(), self.pace.value
        self.pace.value = "full"
        self.start()
        try:
            with widget_messages_let_through():
                await background.wait()
        except asyncio.CancelledError:  # the notebook's interrupt
            self.stop()
            raise Interrupted from None
        finally:
            if self.pace.value == "full":
                self.pace.value = pace
            if shown is not None and self.comm is not None:
                shown.update(self)  # so that the stored picture shows the end
        if background.error:
            raise background.error

    def start(self) -> None:
        """Resume, or begin a run from the weights on show."""
        self._run_to_go_on_with().resume()
        self._steer()

    def step(self) -> None:
        """Learn from one batch."""
        self._run_to_go_on_with().step()
        self._steer()

    def pause(self) -> None:
        if self._navigator.background:
            self._navigator.background.pause()

    def stop(self) -> None:
        """End the run, and keep its weights."""
        self._navigator.stop()

    def reset(self) -> None:
        """Go back to the network that was passed in. The runs stay."""
        self._take_source("Back to the network that you passed in.")

    def bring_back(self, run: KeptRun) -> None:
        """Show the final weights of one of `runs`, with its settings."""
        if run not in self.runs or run.network is None:
            raise InputError("Give one of trainer.runs whose weights are still kept.")
        self._navigator.go_to(run, run.timeline.moments[-1])

    def close(self) -> None:
        if self.comm is not None:
            self.stop()
        super().close()

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        words = self._source.stale or self._words_of_status()
        status = Picture.of(WIDTH, 30, [Text(0, 16, words).within(WIDTH)])
        curves, filters = self._curves.still(), self._filters_picture(WIDTH)
        return stacked([status, curves, filters, self._list.picture()], note, scale)

    def _build(self) -> list[ipywidgets.Widget]:
        reported = self.state.reported
        actions = {"Start": self._toggle, "Step": self.step, "Stop": self.stop, "Reset": self.reset}
        self._buttons = {name: ipywidgets.Button(description=name) for name in actions}
        for name, action in actions.items():
            self._buttons[name].on_click(self._callback(action))
        self._buttons["Start"].add_class("cx-main")
        for name, control in self.settings.controls.items():
            listen(control, self._callback(self._rebuild if name in ARCHITECTURE else self._steer))
        self.pace = ipywidgets.Dropdown(description="pace", options=list(PACES), value="steady")
        listen(self.pace, self._callback(self._steer))
        rate, epochs, *folded = self.settings.controls.values()
        self._bar, self._words = ipywidgets.FloatProgress(max=1), ipywidgets.HTML()
        self._time = TimelineSlider(self._navigator, self.state, lambda: self._curves.delivered())
        self._curves = CurvesView(reported(self._time.go_to_epoch), reported(self._time.press))
        self._curves.on_room = self._show_pictures
        label = "The first filters, their change, and a few validation images."
        self._filters = View(label).add_class("cx-still")
        self._files = NetworkFiles(self.state, self._uploaded)
        on_runs = {"Bring back": self.bring_back, "Hide": self._hide, "Remove": self._remove}
        self._list = RunList({name: reported(action) for name, action in on_runs.items()})
        self._code = ipywidgets.HTML()
        more = Fold("More settings", ipywidgets.Box(folded).add_class("cx-row"))
        self._code_fold = Fold("The Python that gives these weights", self._code)
        listen(self._code_fold.opened, lambda _: self._show_code())
        return [
            ipywidgets.HBox([*self._buttons.values(), rate, epochs, self.pace]).add_class("cx-row"),
            *(self._bar, self._words.add_class("cx-status"), Problem(self.state), self._curves),
            ipywidgets.HBox([self._time, self._curves.log_scale, self._files]).add_class("cx-row"),
            *(self._filters, self._list, more, self._code_fold),
        ]

    def _callback(self, action: Callable[[], None]) -> Callable[[Any], None]:
        return self.state.reported(lambda _: action())

    def _toggle(self) -> None:
        self.pause() if self.status == "running" else self.start()

    def _run_to_go_on_with(self) -> BackgroundRun:
        if not self._navigator.resumable:
            self._source.check_current()
        self._time.end_replay()
        return self._navigator.run_to_go_on_with()

    def _steer(self) -> None:
        if background := self._navigator.background:
            background.rate = self.settings.recipe.learning_rate
            background.pace.frame_seconds = PACES[self.pace.value]
            background.delivered = self._curves.delivered
        self._show()

    def _rebuild(self) -> None:
        base, examples = self._navigator.base, self.settings.data.train
        network = base.with_layers(self.settings.layers(base), examples.classes)
        network.framing = examples.framing or base.framing
        self._navigator.start_from(network, "The network was rebuilt with fresh weights.")

    def _uploaded(self, name: str, network: Network) -> None:
        self._navigator.take(
            network,
            f"{network.finding} Start would train the uploaded network.".strip(),
            f"from {name}",
        )

    def _take_source(self, notice: str) -> None:
        self.settings.match(self._source.network, self._data_name)
        self._navigator.take(self._source.network, notice)

    def _source_changed(self, change: Any) -> None:
        with self.state.reporting():
            if change.name == "network":
                self._take_source("The layers changed, so the weights are fresh.")
            else:
                self._show()

    def _network_changed(self, change: Any) -> None:
        if change.new is not self._navigator.moment.network:
            with self.state.reporting():
                self._navigator.follow(change.new)

    def _hide(self, run: KeptRun) -> None:
        run.hidden = not run.hidden
        self._show()

    def _remove(self, run: KeptRun) -> None:
        run.removed = not run.removed
        self.reset() if run.removed and run is self._navigator.shown else self._show()

    def _words_of_status(self) -> str:
        navigator = self._navigator
        images = len(navigator.shown.data.train[: self.settings.recipe.examples])
        return status_words(navigator.shown, navigator.moment, navigator.background, images)

    def _show(self) -> None:
        """Everything follows from the navigator's moment."""
        navigator, state = self._navigator, self.state
        run, moment = navigator.shown, navigator.moment
        run.score(moment)  # now, so that the run's row and its curves have it
        navigator.runs.name_all()
        navigator.runs.fit_in_memory(run, moment)
        with state.hold_trait_notifications():  # followers must never mix old and new
            state.network, state.data = moment.network, run.data
        # A finished run stays what it is. Untrained weights stand for the Builder's layers.
        state.stale = "" if run.number else self._source.stale
        if run.problem:
            state.problem = run.problem
        self._show_controls()
        self._show_pictures()
        self._preparation.ask(moment.network, run.data, self.settings.recipe)

    def _show_controls(self) -> None:
        navigator, state = self._navigator, self.state
        run, resumable = navigator.shown, navigator.resumable
        names = {"running": "Pause", "paused": "Resume"}
        self._buttons["Start"].description = names[resumable.status] if resumable else "Start"
        blocked = bool(self._source.stale) and not resumable
        self._buttons["Start"].disabled = self._buttons["Step"].disabled = blocked
        self._buttons["Stop"].disabled = navigator.background is None
        self.settings.lock(resumable is not None)
        self._bar.value = navigator.moment.step / max(run.total_steps, 1)
        words = "Waiting for layers that fit." if state.stale else self._words_of_status()
        notice = (
            "Mend the Builder’s layers to train them." if self._source.stale else navigator.notice
        )
        self._words.value = f"{html.escape(words)} <b>{html.escape(notice)}</b>"
        if self.status != "running":  # a screen reader would never finish reading
            self.describe(state.stale or f"{words} {notice}")
        self._time.show()
        self._list.show(navigator.runs.rows, run)
        self._show_code()

    def _show_pictures(self) -> None:
        run, moment = self._navigator.shown, self._navigator.moment
        score = run.score(moment)
        drawn = [each for each in self.runs if each.recipe and not each.hidden]
        marker = (
            Marker(run.epoch(moment.step), score.loss, score.accuracy) if run in drawn else None
        )
        self._curves.plot([*map(self._curve, drawn)], len(run.data.classes), marker)
        self._filters.show(self._filters_picture(self._curves.room))
        self._curves.ask_for_receipt()

    def _filters_picture(self, width: float) -> Picture:
        run, moment = self._navigator.shown, self._navigator.moment
        assert run.origin is not None  # the weights on show are never let go
        guesses = run.score(moment).guesses
        return filters_picture(moment.network, run.origin.network, run.watched, guesses, width)

    def _curve(self, run: KeptRun) -> Curve:
        going = self._navigator.background and run is self._navigator.shown
        steps = run.total_steps if going else run.steps
        return Curve(run.number, run.history, run.offset, run.steps_per_epoch, steps)

    def _show_code(self) -> None:
        """Only in an open fold, since it may have to save a file."""
        if self._code_fold.opened.value:
            with self.state.reporting():
                self._code.value = (
                    "" if self.state.stale else f"<pre>{html.escape(self.code)}</pre>"
                )
