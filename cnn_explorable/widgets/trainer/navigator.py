"""What a Trainer does, apart from how it looks: which weights are on show, and runs from them."""

from collections.abc import Callable

from cnn_explorable.networks.network import Network
from cnn_explorable.training.run import Run
from cnn_explorable.training.timeline import Moment
from cnn_explorable.widgets.trainer.background_run import BackgroundRun
from cnn_explorable.widgets.trainer.kept_run import KeptRun
from cnn_explorable.widgets.trainer.runs import Runs
from cnn_explorable.widgets.trainer.settings import Settings


class Navigator:
    """`moment`, of the run `shown`, is on show. Calls `on_change` when either changes."""

    def __init__(self, network: Network, settings: Settings, on_change: Callable[[], None]) -> None:
        self.settings, self._on_change = settings, on_change
        self.runs = Runs()
        self.background: BackgroundRun | None = None  # of `shown`, while that is running or paused
        self.base = network  # what the activation, dropout and data controls vary
        self.notice = ""
        self.shown = self._fresh = self._kept(network, "")  # `_fresh` is in no row of the list
        self.moment = self.shown.timeline.moments[0]

    @property
    def resumable(self) -> BackgroundRun | None:
        """The run under way, unless the Timeline has gone back."""
        going = self.background
        at_end = self.moment.step == self.shown.steps
        return going if going and (at_end or going.status == "running") else None

    def run_to_go_on_with(self) -> BackgroundRun:
        if resumable := self.resumable:
            return resumable
        shown, moment = self.shown, self.moment
        run = Run(moment.network, shown.data.train, self.settings.recipe)  # may refuse: so, first
        self._end_quietly()
        kept = shown.continued(moment, run)
        kept.settings = self.settings.values()
        kept.labels = self.settings.labels() | {"parameters": f"{moment.network.parameters:,}"}
        self.runs.add(kept)
        self.background = BackgroundRun(run, kept, self._catch_up)
        self.shown, self.moment, self.notice = kept, kept.timeline.moments[0], ""
        kept.score(self.moment)
        return self.background

    def stop(self) -> None:
        if self.background:
            self.background.stop()

    def go_to(self, run: KeptRun, moment: Moment) -> None:
        """A run that is training pauses, or ends if another takes its place."""
        if run is not self.shown:
            self._end_quietly()
            self.base = moment.network
            self.settings.restore(run.settings, moment.network)
        elif self.background:
            self.background.pause()
        self.shown, self.moment, self.notice = run, moment, ""
        self._on_change()

    def start_from(self, network: Network, notice: str, note: str = "") -> None:
        """Weights with a `note` came from elsewhere, so they get a row that can bring them back."""
        kept = self._kept(network, note)
        self._end_quietly()
        if note:
            self.runs.add(kept)
        else:
            self._fresh = kept
        self.shown, self.moment, self.notice = kept, kept.timeline.moments[0], notice
        self._on_change()

    def take(self, network: Network, notice: str, note: str = "") -> None:
        """Like `start_from`, with the controls set to what `network` is."""
        data = self.settings.data_for(network)
        self.base = network
        self.settings.match(network, data)
        self.start_from(network, notice, note)

    def follow(self, network: Network) -> None:
        """Another widget has put `network` on show, as Teach does with a lesson and its undoing."""
        if found := self.runs.find(network):
            self.go_to(*found)
        elif network is self._fresh.network:
            self.go_to(self._fresh, self._fresh.timeline.moments[0])
        else:
            self.take(network, "", note="changed by another widget")

    def _end_quietly(self) -> None:
        """Other weights are about to be shown, so the run's last must not be."""
        background, self.background = self.background, None
        if background:
            background.stop()
            background.kept.score(background.kept.timeline.moments[-1])

    def _kept(self, network: Network, note: str) -> KeptRun:
        kept = KeptRun(network, self.settings.data, note)
        kept.settings = self.settings.values()
        return kept

    def _catch_up(self) -> None:
        if (background := self.background) is None:
            return
        self.moment = background.kept.timeline.moments[-1]
        if background.status == "ended":
            self.background = None
        self._on_change()
