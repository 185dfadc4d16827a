"""Train in a cell, with controls and live curves."""

import asyncio
import html
from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
from IPython.display import display
from PIL import Image

from ..data.examples import Dataset
from ..errors import InputError
from ..networks.network import Network
from ..pictures.curves import curves_picture
from ..pictures.learning import WATCHED, learning
from ..pictures.marks import Picture, Text
from ..pictures.png import stacked
from ..pictures.sections import WIDTH
from ..training.history import History
from ..training.recipes import Recipe
from ..training.timeline import Moment
from .card import Card, Problem
from .chart import Chart
from .driver import Driver
from .experiment import Experiment
from .settings import ARCHITECTURE, Settings
from .state import State
from .transfer import Transfer
from .view import View


class Trainer(Card):
    """Trains a copy of `network` on `data`. `recipe` sets the controls.

    `trainer.network` has the weights on show, and `cx.Explorer(trainer.state)` follows them.
    """

    def __init__(self, network: Network, data: Dataset, recipe: Recipe | None = None) -> None:
        self.state = State(network)
        if not isinstance(data, Dataset):
            raise InputError(f'Give a data set, such as cx.local_dataset("digits"), not {data!r}.')
        network.check_examples(data.train)
        Driver.pause_active()  # a re-run cell would leave its old Trainer going, unseen
        self._given = self._base = network  # the controls vary the base: given or uploaded
        # A small set needs many epochs to make a hundred steps.
        epochs = 1 if len(data.train) > 20_000 else max(3, min(3200 // len(data.train), 100))
        self.settings = Settings(data, recipe or Recipe(epochs=epochs))
        self._chart, self._first_labels = Chart(), dict[str, str]()
        self._quiet = False
        super().__init__(self._build())
        self.add_class("cx-trainer")
        self._view_count = 0  # from now on the browser counts the cells that show this widget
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
        return self._experiment.status

    @property
    def code(self) -> str:
        """The Python that gives the weights on show."""
        return self._experiment.code(self._moments[self._time.value].step)

    async def run(self) -> None:
        """Show the widget, and train until the run ends, pauses or stops. Errors are raised."""
        shown = display(self, display_id=True)
        driver = self._driver()
        self.start()
        try:
            await driver.wait()
        except asyncio.CancelledError:  # the notebook's interrupt
            self.stop()
            raise
        finally:
            if shown is not None:
                shown.update(self)  # so that the stored picture shows the end
        if driver.error:
            raise driver.error

    def start(self) -> None:
        """Resume, or begin a run from the weights reached so far."""
        self._driver().resume()
        self._show()

    def step(self) -> None:
        """Learn from one batch."""
        self._driver().step()
        self._show()

    def pause(self) -> None:
        if self._experiment.driver:
            self._experiment.driver.pause()

    def stop(self) -> None:
        """End the run, and keep its weights."""
        if self._experiment.driver:
            self._experiment.driver.stop()
            self._show()

    def reset(self) -> None:
        """Go back to the network that was passed in. The curves stay."""
        self.stop()
        self._adopt(self._given, "Back to the network that you passed in.")

    def picture(self, note: str = "") -> Image.Image:
        status = Picture.of(WIDTH, 30, [Text(0, 16, self._experiment.progress()[1]).within(WIDTH)])
        return stacked([status, curves_picture(self._chart.curves), self._view.picture], note)

    def _build(self) -> list[ipywidgets.Widget]:
        actions = {"Start": self._toggle, "Step": self.step, "Stop": self.stop, "Reset": self.reset}
        self._buttons = {name: ipywidgets.Button(description=name) for name in actions}
        for name, action in actions.items():
            self._buttons[name].on_click(self._callback(action))
        self._buttons["Start"].add_class("cx-main")
        for name, control in self.settings.controls.items():
            control.observe(
                self._callback(self._rebuild if name in ARCHITECTURE else self._steer), "value"
            )
        rate, epochs, *folded = self.settings.controls.values()
        self._bar, self._words = ipywidgets.FloatProgress(max=1), ipywidgets.HTML()
        self._view = View(
            "The first filters, and a few validation images.", on_shown=self._chart.send_plotly
        ).add_class("cx-still")
        self._view.pointer.observe(lambda change: self._chart.fit(change.new), "width")
        self._time = ipywidgets.IntSlider(description="Timeline", max=0, readout=False)
        self._time.observe(self._callback(self._show_network), "value")
        self._moment, self._code = ipywidgets.Label(), ipywidgets.HTML()
        self._transfer = Transfer(self.state, self._uploaded)
        folds = [ipywidgets.Box(folded).add_class("cx-row"), self._code]
        return [
            ipywidgets.HBox([*self._buttons.values(), rate, epochs]).add_class("cx-row"),
            self._bar,
            self._words,
            Problem(self.state),
            ipywidgets.VBox([self._chart.figure]).add_class("cx-curves"),
            self._view,
            ipywidgets.HBox([self._time, self._moment, self._transfer]).add_class("cx-row"),
            ipywidgets.Accordion(folds, titles=("More settings", "The Python that repeats this")),
        ]

    def _callback(self, action: Callable[[], None]) -> Callable[[Any], None]:
        def call(_: Any) -> None:
            if not self._quiet:
                with self.state.reporting():
                    action()

        return call

    def _toggle(self) -> None:
        self.pause() if self.status == "running" else self.start()

    def _steer(self) -> None:
        if driver := self._experiment.driver:
            driver.rate = self.settings.recipe.learning_rate
        self._show_words()
        self._show_network()

    def _driver(self) -> Driver:
        experiment = self._experiment
        if experiment.driver is None or not experiment.under_way:
            self._first_labels = self._first_labels or self.settings.labels()
            driver = experiment.begin_run(len(self._chart.curves) + 1, self._first_labels)
            self._chart.add(experiment.curve())
            self._notice = self.state.problem = ""
            return driver
        return experiment.driver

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
        self._base, self._quiet = network, True
        self.settings.match(network)
        self._quiet = False
        self._begin(network, notice)

    def _begin(self, network: Network, notice: str) -> None:
        self._experiment, self._notice = Experiment(network, self.settings, self._show), notice
        sample = self._experiment.validation[:128]
        wrong_first = np.argsort(network.evaluate(sample).right, kind="stable")
        self._watched = sample[wrong_first[:WATCHED]]
        self.state.problem = ""
        self._show(afresh=True)

    def _show(self, afresh: bool = False) -> None:
        experiment, driver = self._experiment, self._experiment.driver
        self._buttons["Start"].description = {"running": "Pause", "paused": "Resume"}.get(
            self.status, "Start"
        )
        self._buttons["Stop"].disabled = not experiment.under_way
        self.settings.lock(experiment.under_way)
        self._show_words()
        if driver:
            self.state.problem = driver.snapshot.problem or (
                repr(driver.error) if driver.error else ""
            )
            self._chart.update_last(experiment.curve())
        self._moments = list(driver.timeline.moments) if driver else [Moment(0, experiment.start)]
        self._quiet, last = True, len(self._moments) - 1
        self._time.max, self._time.value = last, last
        self._time.disabled = self.status == "running" or not last
        self._quiet = False
        self._show_network(afresh)

    def _show_words(self) -> None:
        self._bar.value, words = self._experiment.progress()
        self._words.value = f"{html.escape(words)} <b>{self._notice}</b>"
        if self.status != "running":  # a screen reader would never finish reading
            self.describe(f"{words} {self._notice}")

    def _show_network(self, afresh: bool = False) -> None:
        step, network = self._moments[self._time.value]
        self._moment.value = f"step {step:,}"
        self._code.value = f"<pre>{html.escape(self.code)}</pre>"
        if afresh or network is not self.state.network:
            self.state.network = network
            guesses = network.predict(self._watched.images).argmax(axis=1)
            self._view.show(learning(network, self._watched, guesses))
