"""Train in a cell, with controls and live curves."""

import asyncio
import html
from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
from IPython.display import display
from PIL import Image

from cnn_explorable.data.examples import Dataset
from cnn_explorable.data.sampling import sample
from cnn_explorable.errors import InputError
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import Picture, Text
from cnn_explorable.pictures.png import stacked
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.training.history import History
from cnn_explorable.training.recipes import Recipe, with_enough_epochs
from cnn_explorable.training.timeline import Moment
from cnn_explorable.widgets.core.card import Card, Problem
from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import View
from cnn_explorable.widgets.trainer.background_run import BackgroundRun
from cnn_explorable.widgets.trainer.curves_picture import curves_picture
from cnn_explorable.widgets.trainer.filters_picture import WATCHED, filters_picture
from cnn_explorable.widgets.trainer.live_chart import LiveChart
from cnn_explorable.widgets.trainer.network_files import NetworkFiles
from cnn_explorable.widgets.trainer.runs import Runs
from cnn_explorable.widgets.trainer.settings import ARCHITECTURE, Settings


class Trainer(Card):
    """Trains a copy of `network` on `data`. `recipe` sets the controls.

    `trainer.network` has the weights on show, and `cx.Explorer(trainer.state)` follows them.
    """

    def __init__(self, network: Network, data: Dataset, recipe: Recipe | None = None) -> None:
        state = State(network)
        if not isinstance(data, Dataset):
            raise InputError(f'Give a data set, such as cx.local_dataset("digits"), not {data!r}.')
        network.check_examples(data.train)
        super().__init__(state)
        BackgroundRun.pause_active()  # a re-run cell would leave its old Trainer going, unseen
        self._given = self._base = network  # the controls vary the base: given or uploaded
        self.settings = Settings(data, recipe or with_enough_epochs(Recipe(), len(data.train)))
        self._chart, self._first_labels = LiveChart(), dict[str, str]()
        self.fill(self._build())
        self.add_class("cx-trainer")
        self.observe(lambda change: None if change.new else self.pause(), "_view_count")
        self._adopt(network, "")

    @property
    def network(self) -> Network:
        return self.state.network

    @property
    def history(self) -> History:
        """The curves of the latest run."""
        return self._chart.curves[-1].history if self._chart.curves else History()

    @property
    def status(self) -> str:
        """ "ready", "running", "paused" or "ended"."""
        return self._runs.status

    @property
    def code(self) -> str:
        """The Python that gives the weights on show."""
        return self._runs.code(self._moments[self._time.value].step)

    async def run(self) -> None:
        """Show the widget, and train until the run ends, pauses or stops. Errors are raised."""
        shown = display(self, display_id=True)
        current = self._current_run()
        self.start()
        try:
            await current.wait()
        except asyncio.CancelledError:  # the notebook's interrupt
            self.stop()
            raise
        finally:
            if shown is not None:
                shown.update(self)  # so that the stored picture shows the end
        if current.error:
            raise current.error

    def start(self) -> None:
        """Resume, or begin a run from the weights reached so far."""
        self._current_run().resume()
        self._show()

    def step(self) -> None:
        """Learn from one batch."""
        self._current_run().step()
        self._show()

    def pause(self) -> None:
        if self._runs.current:
            self._runs.current.pause()

    def stop(self) -> None:
        """End the run, and keep its weights."""
        if self._runs.current:
            self._runs.current.stop()
            self._show()

    def reset(self) -> None:
        """Go back to the network that was passed in. The curves stay."""
        self.stop()
        self._adopt(self._given, "Back to the network that you passed in.")

    def close(self) -> None:
        if self.comm is not None:
            self.stop()
        super().close()

    def picture(self, note: str = "") -> Image.Image:
        status = Picture.of(WIDTH, 30, [Text(0, 16, self._runs.progress()[1]).within(WIDTH)])
        return stacked([status, curves_picture(self._chart.curves), self._view.picture], note)

    def _build(self) -> list[ipywidgets.Widget]:
        actions = {"Start": self._toggle, "Step": self.step, "Stop": self.stop, "Reset": self.reset}
        self._buttons = {name: ipywidgets.Button(description=name) for name in actions}
        for name, action in actions.items():
            self._buttons[name].on_click(self._callback(action))
        self._buttons["Start"].add_class("cx-main")
        for name, control in self.settings.controls.items():
            listen(control, self._callback(self._rebuild if name in ARCHITECTURE else self._steer))
        rate, epochs, *folded = self.settings.controls.values()
        self._bar, self._words = ipywidgets.FloatProgress(max=1), ipywidgets.HTML()
        self._view = View(
            "The first filters, and a few validation images.", on_shown=self._chart.send_plotly
        ).add_class("cx-still")
        self._view.pointer.observe(lambda change: self._chart.fit(change.new), "width")
        self._time = ipywidgets.IntSlider(description="Timeline", max=0, readout=False)
        listen(self._time, self._callback(self._show_network))
        self._moment, self._code = ipywidgets.Label(), ipywidgets.HTML()
        self._files = NetworkFiles(self.state, self._uploaded)
        folds = [ipywidgets.Box(folded).add_class("cx-row"), self._code]
        return [
            ipywidgets.HBox([*self._buttons.values(), rate, epochs]).add_class("cx-row"),
            self._bar,
            self._words,
            Problem(self.state),
            ipywidgets.VBox([self._chart.figure]).add_class("cx-curves"),
            self._view,
            ipywidgets.HBox([self._time, self._moment, self._files]).add_class("cx-row"),
            ipywidgets.Accordion(folds, titles=("More settings", "The Python that repeats this")),
        ]

    def _callback(self, action: Callable[[], None]) -> Callable[[Any], None]:
        return self.state.reported(lambda _: action())

    def _toggle(self) -> None:
        self.pause() if self.status == "running" else self.start()

    def _steer(self) -> None:
        if current := self._runs.current:
            current.rate = self.settings.recipe.learning_rate
        self._show_words()
        self._show_network()

    def _current_run(self) -> BackgroundRun:
        runs = self._runs
        if runs.current is None or not runs.under_way:
            self._first_labels = self._first_labels or self.settings.labels()
            current = runs.begin_run(len(self._chart.curves) + 1, self._first_labels)
            self._chart.add(runs.curve())
            self._notice = self.state.problem = ""
            return current
        return runs.current

    def _rebuild(self) -> None:
        examples = self.settings.data.train
        framing = examples.framing or self._base.framing
        network = Network(self.settings.layers(self._base), examples.classes, framing=framing)
        self._begin(network, "That changes the network, so it was rebuilt with fresh weights.")

    def _uploaded(self, network: Network) -> None:
        if self.settings.data_for(network) is None:
            raise InputError(
                "No data set here has that network's classes. Make a Trainer with one."
            )
        self.stop()
        self._adopt(network, "Training now goes on from the uploaded network.")

    def _adopt(self, network: Network, notice: str) -> None:
        self._base = network
        self.settings.match(network)
        self._begin(network, notice)

    def _begin(self, network: Network, notice: str) -> None:
        self._runs, self._notice = Runs(network, self.settings, self._show), notice
        some = sample(self._runs.validation, 128)
        wrong_first = np.argsort(network.evaluate(some).right, kind="stable")
        self._watched = some[wrong_first[:WATCHED]]
        self.state.problem = ""
        self._show(afresh=True)

    def _show(self, afresh: bool = False) -> None:
        runs, current = self._runs, self._runs.current
        self._buttons["Start"].description = {"running": "Pause", "paused": "Resume"}.get(
            self.status, "Start"
        )
        self._buttons["Stop"].disabled = not runs.under_way
        self.settings.lock(runs.under_way)
        self._show_words()
        if current:
            self.state.problem = current.snapshot.problem or (
                repr(current.error) if current.error else ""
            )
            self._chart.update_last(runs.curve())
        self._moments = list(current.timeline.moments) if current else [Moment(0, runs.start)]
        last = len(self._moments) - 1
        fill(self._time, max=last, value=last)
        self._time.disabled = self.status == "running" or not last
        self._show_network(afresh)

    def _show_words(self) -> None:
        self._bar.value, words = self._runs.progress()
        self._words.value = f"{html.escape(words)} <b>{self._notice}</b>"
        if self.status != "running":  # a screen reader would never finish reading
            self.describe(f"{words} {self._notice}")

    def _show_network(self, afresh: bool = False) -> None:
        step, network = self._moments[self._time.value]
        self._moment.value = f"step {step:,}"
        self._code.value = f"<pre>{html.escape(self.code)}</pre>"
        if afresh or network is not self.state.network:
            with self.state.hold_trait_notifications():  # followers must never mix old and new
                self.state.network, self.state.data = network, self._runs.data
            guesses = network.evaluate(self._watched).probabilities.argmax(axis=1)
            self._view.show(filters_picture(network, self._watched, guesses))
